import io
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recordio import FormatError, UsageError
from recordio.dictionary import Entry
from support.dictionary_models import SMALL_CHAR_DEF, Model, export, small_model


def costs_of(weights, sets, **fields):
    words = [("a", "X")] * len(sets)
    index = list(range(1, len(weights) + 1))
    model = Model(words=words, weights=weights, unigram_index=index, sets=[(ids, [], []) for ids in sets])
    return [word.cost for word in replace(model, **fields).load().words()]


def test_the_small_model_gives_its_worked_out_dictionary(tmp_path):
    files = export(small_model().load(), tmp_path / "out", bigram=True)
    assert "bos-feature = BOS/EOS" in files.pop("dicrc")
    assert files == {
        # Weights 5.5, 1.5, 2, -1 and 0, times -4095.875, cut toward zero.
        "lex.csv": (
            "猫,1,1,-22527,名詞,猫\n犬,1,1,-6143,名詞,犬\nが,2,2,-8191,助詞,が\n走る,3,3,4095,動詞,走る\n"
            '",",4,4,0,記号,","\n'
        ),
        "unk.def": (
            "DEFAULT,4,4,0,記号,*\nSPACE,4,4,0,記号,*\nKANJI,1,1,-6143,名詞,*\nNUMERAL,1,1,-4095,名詞,*\n"
        ),
        "matrix.def": (
            "5 5\n0 1 -4095\n0 2 32767\n1 2 -8191\n2 0 -1023\n2 2 4095\n2 3 -4095\n3 0 -16383\n4 4 4095\n"
        ),
        "user.csv": "",
        "char.def": SMALL_CHAR_DEF,
        "bigram.left": '1\tR:名詞,*\n2\tR:助詞,"RW:助詞,が"\n3\tR:動詞,*\n4\tR:記号,*\n',
        "bigram.right": '1\tL:名詞,*\n2\tL:助詞,"LW:助詞,が"\n3\tL:動詞,*\n4\tL:記号,*\n',
        "bigram.cost": (
            "/R:名詞\t-4095\n/R:助詞\t32767\nL:名詞/R:助詞\t-8191\nL:助詞/R:動詞\t-4095\nL:動詞/\t-16383\n"
            "L:記号/R:記号\t4095\nLW:助詞,が/\t-1023\nLW:助詞,が/RW:助詞,が\t4095\n"
        ),
    }


def test_entries_and_info_describe_the_model():
    model = small_model().load()
    assert list(model.words())[-1] == Entry(",", 4, 4, 0, '記号,","')
    assert list(model.unknown_words())[2] == Entry("KANJI", 1, 1, -6143, "名詞,*")
    assert model.info()[:6] == (5, 4, 0, 5, 5, 7)


def test_weights_are_added_one_at_a_time_in_stored_order():
    assert costs_of([1e16, 1.0, -1e16], [[1, 2, 3], [1, 3, 2]]) == [0, -32767]


def test_a_repeated_feature_counts_again_and_one_without_a_weight_not_at_all():
    assert costs_of([1.0], [[1, 1], [1, 2, 99]], unigram_index=[1, None]) == [-32767, -16383]


def test_rounding_may_leave_the_largest_cost_one_short():
    largest = 14.909062849155877
    assert largest * (32767 / largest) < 32767
    assert costs_of([-largest], [[1]]) == [32766]


def test_a_model_of_zeros_has_costs_of_zero_and_no_cells(tmp_path):
    files = export(replace(small_model(), weights=[0.0] * 7).load(), tmp_path, bigram=True)
    assert files["matrix.def"] == "5 5\n"
    assert {line.split(",")[3] for line in files["unk.def"].splitlines()} == {"0"}
    assert {line.split("\t")[1] for line in files["bigram.cost"].splitlines()} == {"0"}


def test_sums_that_overflow_cost_nothing():
    assert costs_of([1e308], [[1, 1], [1]]) == [0, 0]


def test_a_single_bigram_cost_may_pass_16_bits_and_stops_at_32(tmp_path):
    model = Model(
        names={"left": ["a"], "right": ["b", "c"]},
        weights=[1.0, 2.0, -1e9],
        unigram_index=[1],
        bigram_index=[[], [(2, 2), (1, 1)]],
        sets=[([1], [], [])],
    )
    assert export(model.load(), tmp_path, bigram=True)["bigram.cost"] == "a/b\t-65534\na/c\t2147483647\n"


def naive_matrix(model):
    """matrix.def, straight from its definition."""
    pairs = {(a, b): model.weights[place] for a, row in enumerate(model.bigram_index) for b, place in row}
    rows, columns = ([(0,) * 9, *dict.fromkeys(ids[side] for ids in model.sets)] for side in (1, 2))
    cells = {}
    for r, left in enumerate(rows):
        for c, right in enumerate(columns):
            total = 0.0
            for pair in zip(left, right, strict=False):
                total += pairs.get(pair, 0.0)
            if (r or c) and abs(total) >= 2**-52:
                cells[r, c] = total
    scale = 32767 / max(map(abs, cells.values()), default=1)
    lines = [f"{r} {c} {int(-total * scale)}\n" for (r, c), total in cells.items()]
    return f"{len(rows)} {len(columns)}\n" + "".join(lines)


contexts = st.lists(st.sampled_from([None, 1, 2, 3, 2**32 - 1]), max_size=4).map(tuple)
bigram_rows = st.lists(st.tuples(st.sampled_from([0, 1, 2, 3, 2**32 - 1]), st.integers(0, 3)), max_size=6)
weights = st.floats(-10, 10) | st.sampled_from([1e16, -1e16, 2**-52, 2**-53, 1e-6])


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.just([]), contexts, contexts), min_size=2, max_size=6),
    st.lists(bigram_rows, min_size=2, max_size=4),
    st.lists(weights, min_size=4, max_size=4),
)
def test_the_matrix_is_that_of_its_definition(tmp_path_factory, sets, bigram_index, weights):
    model = Model(sets=sets, bigram_index=bigram_index, weights=weights)
    assert export(model.load(), tmp_path_factory.mktemp("out"))["matrix.def"] == naive_matrix(model)


@pytest.mark.compiled_only
def test_files_of_many_blocks_are_whole_even_when_threads_share_the_model(tmp_path):
    ids = range(1, 301)
    model = Model(
        words=[(f"w{number}", "X" * 2000) for number in ids],
        weights=[number / 7 - 3 for number in range(50)],
        bigram_index=[[(b, a * b % 50) for b in ids] for a in (0, *ids)],
        sets=[([], (number,), (number,)) for number in ids],
    )
    loaded = model.load()
    with ThreadPoolExecutor() as threads:
        exports = list(threads.map(lambda name: export(loaded, tmp_path / name), "abcd"))
    lexicon = "".join(f"w{number},{number},{number},0,{'X' * 2000}\n" for number in ids)
    assert {(files["lex.csv"], files["matrix.def"]) for files in exports} == {(lexicon, naive_matrix(model))}


@pytest.mark.compiled_only
def test_more_connection_ids_than_16_bits_hold_are_refused(tmp_path):
    model = Model(sets=[([], [number], []) for number in range(1, 65537)]).load()
    with pytest.raises(FormatError, match="65536 connection ids"):
        model.write_dictionary(tmp_path / "out")


def test_a_failure_part_way_leaves_no_folder_and_no_files(tmp_path):
    model = replace(small_model(), names={}).load()
    with pytest.raises(FormatError, match="bigram feature 1, which has no name"):
        model.write_dictionary(tmp_path / "out", bigram=True)
    with pytest.raises(FormatError):
        model.write_bigram_details(tmp_path / "bigram")
    assert os.listdir(tmp_path) == []


def test_overwrite_removes_bigram_files_that_no_longer_fit_and_keeps_the_users_files(tmp_path):
    model = small_model().load()
    first = export(model, tmp_path, bigram=True)
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(UsageError, match="overwrite"):
        model.write_dictionary(tmp_path)
    second = export(model, tmp_path, overwrite=True)
    assert first.keys() ^ second.keys() == {"notes", "bigram.left", "bigram.right", "bigram.cost"}


def test_what_a_tokenizer_would_refuse_is_warned_of(tmp_path, caplog):
    export(small_model().load(), tmp_path / "sound", bigram=True)
    assert not caplog.text
    flawed = small_model()
    flawed.unknown.pop()
    flawed.names["left"][0] = "BOS/EOS"
    model = flawed.load()
    model.read_user_lexicon(io.BytesIO("虎,5,1,0,名詞".encode()))
    export(model, tmp_path / "flawed", bigram=True)
    assert "unk.def for NUMERAL" in caplog.text
    assert "'虎' has a connection id outside the matrix" in caplog.text
    assert "'BOS/EOS' holds a slash" in caplog.text
