import contextlib
import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recordio import FormatError, UsageError
from recordio.dictionary import Entry
from support.dictionary_models import Model, export, small_model

ROWS = "虎,0,0,0,名詞,虎\n東京,1,2,-3,固有名詞,東京\n"
WORDS = [Entry("虎", 1, 1, -6143, "名詞,虎"), Entry("東京", 1, 2, -3, "固有名詞,東京")]


def with_words(lexicon, model=None, **options):
    loaded = (model or small_model()).load()
    loaded.read_user_lexicon(io.BytesIO(lexicon.encode() if isinstance(lexicon, str) else lexicon), **options)
    return loaded


def words(lexicon, **options):
    return list(with_words(lexicon, **options).user_words())


@pytest.mark.parametrize(
    ("row", "numbers"),
    [
        ("虎,0,0,0,名詞,虎", (1, 1, -6143)),  # P:名詞 1 + T:2/名詞 0.5
        ("ねこ,0,0,0,名詞,猫", (1, 1, -20479)),  # P:名詞 1 + W:猫 4, and no kanji
        ("一,0,0,0,名詞", (1, 1, -4095)),  # a kanji too, but its base category is NUMERAL
        ("𠮷,0,0,0,名詞", (1, 1, -4095)),  # past U+FFFF, so DEFAULT
        ("京,+0,00,-0,固有名詞,京", (1, 1, -6143)),  # rewritten to 名詞
        ("を,0,0,0,助詞,を", (5, 5, -8191)),  # a new context
        ("虎,0,0,1,名詞,虎", (0, 0, 1)),
        ("虎,65535,002,-32768,名詞,虎", (65535, 2, -32768)),
    ],
)
def test_only_zeros_are_replaced_from_the_model(row, numbers):
    assert words(row)[0][1:4] == numbers


def test_a_heavy_row_rescales_every_cost_even_with_its_own_numbers():
    model = replace(small_model(), weights=[8.0, 0, 0, 4.0, 4.0, 0, 0], sets=[([1], [], [])] * 9)
    loaded = model.load()
    assert next(loaded.words()).cost == -32767
    loaded.read_user_lexicon(io.BytesIO("猫,1,1,1,名詞,猫".encode()))
    assert next(loaded.words()).cost == -16383


def test_lexicons_accumulate_and_share_new_ids():
    model = with_words("を,0,0,0,助詞,を")
    assert model.read_user_lexicon(io.BytesIO("に,0,0,0,助詞,に\nヲ,0,0,0,助詞,を".encode())) == 2
    assert [word.left_id for word in model.user_words()] == [5, 6, 5]


@pytest.mark.parametrize(
    ("feature", "names"),
    [
        ("N,proper,Ann", "name|Ann|*,name"),
        ("N,common,cat", "late|cat|*,late"),  # the third rule shares the first one's node, so it comes first
        ("V,common,be", "any|*|*,any"),
        ("N,common", "N|common|*,N"),  # `*` needs its column, so no rule applies
        ("P,loc,", "four|*|*,four"),  # a final comma makes two columns
        ('P,"a""b"', '"P|a""b|*",P'),
        ("P,*", "P|*|*,P"),
        ("*", "*|*|*,*"),
    ],
)
def test_columns_are_rewritten_and_then_fill_the_templates(tmp_path, feature, names):
    rules = ["N,proper,* name,$3", "*,common,* any,$9", "(N|M),x,* never", "N,*,* late,$3", "P,*,*,* four"]
    model = Model(rules={"right": rules}, templates={"right": ["%R[0]|%R[1]|%R[7]", "%R?[0]"]})
    files = export(with_words(f"a,0,0,0,{feature}", model), tmp_path, bigram=True)
    assert files["bigram.left"] == f"1\t{names}\n"


@pytest.mark.parametrize(
    "lexicon",
    [
        ROWS.replace("\n", "\r\n"),
        ROWS.replace("\n", "\r"),
        ROWS.rstrip(),
        "\ufeff" + ROWS,
        "\n" + ROWS.replace("\n", "\n\n"),
        ROWS + " \n,,,,,\r\n",
        ROWS.replace("虎,0,0", '"虎","0",0'),
    ],
)
def test_files_as_editors_save_them_read_like_clean_ones(lexicon, caplog):
    assert words(lexicon) == WORDS
    assert not caplog.text


@pytest.mark.parametrize("encoding", ["cp932", "euc-jp", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(encoding):
    data = ("a,1,1,1,X\r\n" + ROWS).encode(encoding)
    with pytest.raises(FormatError, match=r"--encoding.*Shift-JIS, euc-jp") as caught:
        words(data)
    assert caught.value.line == (1 if encoding == "utf-16" else 2)
    assert words(data, encoding=encoding)[1:] == WORDS


def test_an_unknown_encoding_is_wrong_usage():
    with pytest.raises(UsageError, match="encoding is 'hex'"):
        words(ROWS, encoding="hex")


@pytest.mark.parametrize(
    ("lexicon", "message"),
    [
        ("表層形,左文脈ID,右文脈ID,コスト,品詞\n" + ROWS, "line 1: this looks like a header row"),
        (ROWS.replace(",", ";"), "line 1: the cells are separated by semicolons"),
        (ROWS.replace(",", "\t"), "line 1: the cells are separated by tabs"),
        ("sep=,\n" + ROWS, "line 1: this line is a spreadsheet's note"),
        ("a,1,1,x,b;c;d;e;f", "the cost must be"),
        (ROWS + "a,1,1,1", "line 3: a row needs five cells"),
        (ROWS + '"a,1,1,1,X\n', "line 3: a quote is never closed"),
        ('"a\nb",1,1,1,X\r\n\ra,-0,1,1,X', "line 4: the left id must be"),
        ("a,1,65536,1,X", "the right id must be a whole number from 0 to 65535, not '65536'"),
        ("a,1,1,32768,X", "the cost must be"),
        ("a,,,,X", "the left id must be"),
        ("a,1,1,１,X", "the cost must be"),
        ("a,1,1," + "9" * 5000 + ",X", "the cost must be"),
        ("a" * 4096 + ",1,1,1,X", "a cell has 4096 bytes"),
        ("\x1b[2J", r"'\\x1b\[2J'"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_row_is_named_with_its_line_and_cause(lexicon, message):
    with pytest.raises(FormatError, match=message):
        words(lexicon)


def test_a_bad_row_leaves_the_model_unchanged(tmp_path):
    (tmp_path / "user.csv").write_bytes("を,0,0,0,助詞,を\nbad\n".encode())
    model = small_model().load()
    with pytest.raises(FormatError, match=r"user\.csv: line 2"):
        model.read_user_lexicon(tmp_path / "user.csv")
    model.write(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == small_model().encode()


def test_rows_that_are_lost_are_warned_of(caplog):
    assert words(',1,1,1,X\na,1,1,1,"X\nb,1,1,1,Y') == [Entry("a", 1, 1, 1, '"X\nb,1,1,1,Y')]
    assert "line 1: skipped a row with an empty surface" in caplog.text
    assert "line 2: a quote is never closed" in caplog.text


cells = st.text('a猫 ,"\r\n\t\u2028', max_size=5)


@settings(max_examples=50)
@given(st.lists(st.tuples(cells.filter(bool), st.just("1"), st.just("2"), st.just("-3"), cells, cells)))
def test_what_the_csv_module_writes_it_reads_back_from_user_csv(tmp_path_factory, rows):
    lexicon = io.StringIO()
    csv.writer(lexicon).writerows(rows)
    exported = export(with_words(lexicon.getvalue()), tmp_path_factory.mktemp("out"))["user.csv"]
    assert list(map(tuple, csv.reader(io.StringIO(exported, newline="")))) == rows


@given(st.lists(st.sampled_from([b"a", b",", b",0,0,0,", b'"', b"\n", b"\r", b"\xff", b"\0", b"*"])))
def test_any_bytes_give_words_or_our_error(pieces):
    with contextlib.suppress(FormatError):
        assert all(word.surface for word in words(b"".join(pieces)))
