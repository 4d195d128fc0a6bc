"""The column formats other than CoNLL-U."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recordio
from recordio import Sentence, Token
from support import Trickle, run
from support.corpora import CONLL2003, CONLL2009, CONLLU, CONLLUP, CONLLX, MECAB, NER, rows
from support.records import converted, frame
from support.sentences import cells, read, written


def column(sentences, field):
    return [[getattr(token, field) for token in sentence.token] for sentence in sentences]


def test_conllup_keeps_extra_columns_by_name():
    first, second = read(CONLLUP, "conllup")
    assert (first.docid, first.text) == ("a", "Café shut down")
    assert [token.columns["PARSEME:MWE"] for token in (*first.token, *second.token)] == [
        "*",
        "1:VPC",
        "1",
        "_",
    ]
    assert column([first], "category") == [["NOUN", "VERB", "ADP"]]


def test_conllup_reports_a_column_whose_name_is_not_utf8(caplog):
    payload = Sentence(token=[Token(word="a", columns={"MY:ID": "7"})]).SerializeToString()
    records, out = io.BytesIO(frame(payload.replace(b"MY:ID", b"MY\xffID"))), io.BytesIO()
    recordio.convert(records, out, to_format="conllup")
    assert out.getvalue().split(b"\n")[0].endswith(b"DEPS MISC")
    assert "left out: a column whose name is not UTF-8" in caplog.text


def test_conllup_declares_the_columns_of_sentences_from_elsewhere():
    text = written(
        Sentence(token=[Token(word="Oslo", ner="B-LOC", columns={"MY:ID": "7"})]), format="conllup"
    )
    assert text == (
        "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC RECORDIO:NER MY:ID\n"
        + rows("1 Oslo _ _ _ _ _ _ _ _ B-LOC 7\n\n")
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CONLLX, r"line 1: CoNLL-U Plus starts with `# global.columns"),
        ("# global.columns = ID FORM FORM\n", "line 1: .*name each once"),
        (CONLLUP + "# global.columns = ID FORM\n1\ta\n\n", "line 9: this names other columns"),
    ],
)
def test_conllup_refuses_a_missing_or_wrong_declaration(text, cause):
    with pytest.raises(recordio.FormatError, match=cause):
        read(text, "conllup")


def test_conllx_keeps_the_projective_columns():
    token = read(CONLLX, "conllx")[0].token[1]
    assert (token.lemma, token.category, token.tag, token.feats, token.head) == (
        "open",
        "V",
        "VBZ",
        "sg|3",
        -1,
    )
    assert dict(token.columns) == {"PHEAD": "0", "PDEPREL": "ROOT"}


def test_conll2009_keeps_the_predicted_and_predicate_columns():
    first, second = read(CONLL2009, "conll2009")
    token = first.token[0]
    assert (token.lemma, token.tag, token.head, token.label) == ("café", "NN", 1, "SBJ")
    assert [token.columns[name] for name in ("PLEMMA", "PPOS", "PDEPREL", "PRED")] == [
        "cafe",
        "NNP",
        "OBJ",
        "cafe.01",
    ]
    assert column([first, second], "argument") == [[["_", "A0"], ["A1", "_"]], [[]]]


@pytest.mark.parametrize("text", [CONLL2003, CONLL2003.replace(" ", "\t"), CONLL2003.replace(" ", "   ")])
def test_conll2003_takes_hashes_and_underscores_for_tokens(text):
    sentences = read(text, None)
    assert column(sentences, "word") == [["Zoë", "won"], ["#", "_"]]
    assert column(sentences, "tag") == [["NNP", "VBD"], ["#", "_"]]
    assert column(sentences, "chunk") == [["B-NP", "B-VP"], ["B-NP", "I-NP"]]
    assert column(sentences, "ner") == [["B-PER", "O"], ["O", "O"]]


def test_three_columns_that_end_in_chunks_are_conll2000():
    text = "He PRP B-NP\nran VBD B-VP\n. . O\n\n"
    assert column(read(text, None), "chunk") == [["B-NP", "B-VP", "O"]]
    assert converted(converted(text.encode()), to_format="conll2003").decode() == text


def test_docstart_is_a_boundary_and_no_sentence():
    first, second = read(NER, None)
    assert column([first, second], "ner") == [["O", "I-PER"], ["I-LOC"]]
    assert (first.boundary_before, first.boundary_after) == ([], [])
    assert (second.boundary_before, second.boundary_after) == (["-DOCSTART- O"], ["-DOCSTART- O"])


def test_a_line_of_one_tab_ends_a_sentence():
    assert column(read("a\tO\n\t\nb\tB-X\n", None), "word") == [["a"], ["b"]]


def test_a_word_with_a_space_makes_the_writer_use_tabs():
    sentence = Sentence(token=[Token(word="New York", tag="NNP", chunk="B-NP", ner="B-LOC")])
    assert written(sentence, format="conll2003") == "New York\tNNP\tB-NP\tB-LOC\n\n"


@pytest.mark.parametrize("text", [CONLLUP, CONLLX, CONLL2009, CONLL2003, NER, MECAB])
def test_the_default_output_keeps_every_cell(text):
    format = recordio.convert(io.BytesIO(text.encode()), io.BytesIO()).from_formats[0]
    default = converted(converted(text.encode()))
    assert converted(default, to_format=format).decode() == text


@pytest.mark.parametrize("text", [CONLLX, CONLL2009, CONLL2003, NER, NER.replace(" ", "\t")])
def test_spaces_at_the_ends_of_lines_are_no_part_of_a_cell(text):
    assert read(text.replace("\n", "  \n"), None) == read(text, None)


@pytest.mark.parametrize("text", [CONLL2009, CONLL2003.replace(" ", "\t"), NER.replace(" ", "\t")])
def test_rows_that_a_spreadsheet_has_padded_read_the_same(text):
    width = max(line.count("\t") for line in text.split("\n")) + 1
    padded = "".join(line + "\t" * (width - line.count("\t")) + "\r\n" for line in text.split("\n"))
    assert read(padded, None) == read(text, None)


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("conll2003", "a O\nb c O\n", "line 2: the row has 3 columns, and conll2003 has 2"),
        ("conll2003", "a\tO\nNew York\t\n", "line 2: column 2 is empty"),
        ("conll2003", "a O\n-DOCSTART- O\nb O\n", "line 2: a document boundary lies inside"),
        ("conll2003", "My corpus\na O\nb B-X\nc O\n", "line 1: .*header=true if it is a title"),
        ("conll2009", CONLLX, "line 1: the row has 10 columns, and conll2009 has 14"),
        ("conllx", CONLLX.replace("\t2\tSBJ\t2", "\t3\tSBJ\t2"), "line 1: HEAD is 3"),
        ("mecab", "a\tX\tY\nEOS\n", "line 1: the row has 3 columns"),
        (None, MECAB.replace("\n", " \n"), "line 3: the row has 1 column, and mecab has 2: 'EOS '"),
        (None, MECAB.replace("EOS\n", "EOS\t\n"), "line 3: a tab follows EOS"),
    ],
)
def test_a_bad_row_is_named(format, text, cause):
    with pytest.raises(recordio.FormatError, match=cause):
        read(text, format)


def test_mecab_joins_surfaces_and_keeps_tokens_after_the_last_eos():
    sentences = read(MECAB + "最後\t_\n", None)
    assert [sentence.text for sentence in sentences] == ["東京#", "EOSへ", "最後"]
    assert column(sentences, "feats") == [["名詞,地名", "記号"], ["名詞", "助詞"], ["_"]]
    assert column(sentences, "start") == [[0, 6], [0, 3], [0]]


def test_words_alone_are_written_with_nothing_to_report(caplog):
    assert written(Sentence(token=[{"word": "東"}, {"word": "へ"}]), format="mecab") == "東\t\nへ\t\nEOS\n"
    assert not caplog.text


def test_mecab_agrees_with_vibrato_where_that_loses_nothing(reference):
    differences = {
        "last EOS missing": "a\tX\nEOS\nb\tY\nEOS\n",
        "only empty surfaces": "\tX\nEOS\n",
        "byte order mark": "a\tX\nEOS\n",
        "blank line": "a\tX\nEOS\n",
        "blank line last": "a\tX\nEOS\n",
    }
    for case in json.loads((reference / "vibrato/corpus-cases.json").read_text()):
        try:
            found = converted(case["input"].encode(), from_format="mecab", to_format="mecab").decode()
        except recordio.FormatError:
            found = None
        assert found == differences.get(case["name"], case.get("rewritten")), case["name"]


def test_columns_names_any_layout():
    (sentence,) = read("Oslo x NNP 7 B-LOC\n", None, columns="FORM, _, pos, freq, ner")
    assert sentence.token[0] == Token(
        word="Oslo", start=0, end=3, tag="NNP", ner="B-LOC", columns={"freq": "7"}
    )


def test_columns_with_ids_follow_conllus_rules():
    (sentence,) = read("# sent_id = a\n1\t#\t_\t0\n", None, columns=["id", "word", "tag", "head"])
    assert (sentence.docid, list(sentence.token)) == ("a", [Token(word="#", start=0, end=0, head=-1)])


def test_the_columns_flag_describes_a_corpus_in_either_direction():
    text = b"New York\tNNP\tB-LOC\nwon\tVBD\tO\n\n"
    records = run("convert", "-", "--columns", "word,tag,ner", stdin=text)
    assert records.message == "columns to tfrecord: 1 record\n"
    assert run("convert", "-", "--columns", "word,tag,ner", stdin=records.stdout).stdout == text
    picked = run("convert", "-", "--columns", "ner,word", stdin=records.stdout)
    assert picked.stdout == b"B-LOC\tNew York\nO\twon\n\n"
    assert "left out: tag" in picked.message


@pytest.mark.parametrize("name", ["a.txt", "a.conllu", "a.iob2", "a.tsv", "a.conll"])
def test_records_go_back_to_their_layout_under_any_name_that_a_corpus_has(tmp_path, name):
    text = b"1\tOslo\tB-LOC\t-\n2\twon\tO\t-\n\n"
    recordio.convert(io.BytesIO(converted(text)), tmp_path / name, columns="id,word,ner,column4")
    assert (tmp_path / name).read_bytes() == text


@pytest.mark.parametrize("comment", ["## id_1\tthe text", "#Text=Oslo won", "# four"])
def test_a_comment_with_as_many_parts_as_a_row_is_no_row(comment):
    (sentence,) = read(f"{comment}\n##\tO\n#win\tO\n", None, columns="word,ner", comments=True)
    assert (sentence.comment, column([sentence], "word")) == ([comment], [["##", "#win"]])


def test_one_column_may_hold_spaces():
    assert column(read("New York\nwon\n", None, columns="word"), "word") == [["New York", "won"]]


@pytest.mark.parametrize(
    "options",
    [
        {"columns": "tag,ner"},
        {"columns": "word,word"},
        {"columns": "word,,tag"},
        {"columns": "word,argument,tag"},
        {"columns": "word" + ",_" * 256},
        {"columns": "word", "separator": "ab"},
    ],
)
def test_a_wrong_layout_is_a_usage_error(options):
    with pytest.raises(recordio.UsageError):
        read(CONLLU, "columns", **options)


awkward = st.one_of(
    cells, st.sampled_from(["#", "EOS", "-DOCSTART-", " ", "a ", "a\r", "a\tb", "\ufeff", "# a", *'",|/'])
)


@pytest.mark.parametrize(
    ("format", "fields", "options"),
    [
        ("conll2003", ["word", "ner"], {"columns": "word,ner"}),
        ("columns", ["word", "tag", "ner"], {"columns": "word,tag,ner", "separator": "space"}),
        ("columns", ["tag", "word"], {"columns": "tag,word"}),
        ("columns", ["word", "tag"], {"columns": "word,tag", "separator": ",", "quotes": "remove"}),
        ("columns", ["tag", "word", "ner"], {"columns": "tag,word,ner", "separator": "|"}),
        ("columns", ["word", "tag"], {"columns": "word,tag", "comments": True}),
        ("tagged-text", ["word", "tag"], {"columns": "word,tag", "separator": "/"}),
        ("conllx", ["word"], {}),
        ("mecab", ["word", "feats"], {}),
    ],
)
@settings(max_examples=60)
@given(data=st.data())
def test_what_is_written_reads_back_the_same(format, fields, options, data):
    tokens = data.draw(
        st.lists(st.fixed_dictionaries(dict.fromkeys(fields, awkward)), min_size=1, max_size=3)
    )
    sentence = Sentence(token=tokens)
    try:
        text = written(sentence, format=format, **options)
    except recordio.FormatError:
        return
    for field in fields:
        assert column(read(text, format, **options), field) == column([sentence], field)


def test_a_mecab_feature_that_conllu_takes_for_no_value_is_reported():
    text = "a\t_\nb\t\n\tX\nEOS\n"
    records = converted(text.encode())
    message = run("convert", "-", "--to", "conllu", stdin=records).message
    assert "left out: a literal _ in feats, empty values (now _)\n" in message
    assert converted(converted(records), to_format="mecab").decode() == text


@pytest.mark.parametrize(
    ("format", "token", "lost"),
    [
        *(
            (format, {"word": "a", field: "_"}, f"a literal _ in {field}")
            for format in ("conllu", "conllup", "conllx", "conll2009", "conll-sentence")
            for field in ("tag", "feats")
        ),
        ("conllup", {"word": "a", "ner": "_"}, "a literal _ in ner"),
        ("conllu", {"word": ""}, "empty values (now _)"),
        ("conll2003", {"word": "a", "ner": ""}, "empty values (now _)"),
        ("conllup", {"word": "a", "columns": {"MY:ID": ""}}, "empty values (now _)"),
        ("conll2009", {"word": "a", "argument": [""]}, "empty values (now _)"),
        ("conllu", {"word": "_", "lemma": "_a", "tag": ""}, None),
        ("conll2003", {"word": "_", "ner": "_"}, None),
        ("conll2009", {"word": "a", "argument": ["_"], "columns": {"PRED": "_"}}, None),
        ("mecab", {"word": "_", "feats": ""}, None),
    ],
)
def test_a_value_that_would_come_back_as_another_is_reported(caplog, format, token, lost):
    written(Sentence(token=[token]), format=format)
    assert [message.partition("left out: ")[2] for message in caplog.messages] == ([lost] if lost else [])


SHEET = 'Oslo\tB-LOC\n"\tO\n,\tO\n\nNew York\tB-LOC\n5"x\tO\n'
SHEET_WORDS = [["Oslo", '"', ","], ["New York", '5"x']]


@pytest.mark.parametrize("options", [{}, {"columns": "word,ner"}])
def test_spaces_around_a_cell_are_no_part_of_it(options):
    padded = " " + SHEET.replace("\t", "  \t ").replace("\n", " \n ")
    assert read(padded, None, **options) == read(SHEET, None, **options)


def test_a_space_is_a_token_and_a_padded_one_is_not_written():
    assert column(read("a\tO\n \tO\n", None, columns="word,ner"), "word") == [["a", " "]]
    with pytest.raises(recordio.FormatError, match=r"token\[1\] starts or ends with a space"):
        written(Sentence(token=[{"word": "a b"}, {"word": "c "}]), format="columns", columns="word,ner")


@pytest.mark.parametrize("options", [{}, {"columns": "word,ner"}])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_spreadsheets_quotes_are_removed_unless_they_are_to_be_kept(tmp_path, options, quoting):
    path = tmp_path / "sheet.tsv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        cells = [line.split("\t") if line else [] for line in SHEET.splitlines()]
        csv.writer(file, csv.excel_tab, quoting=quoting).writerows(cells)
    for reader in (recordio.TextReader, recordio.Dataset):
        sentences = list(reader(path, **options))
        assert column(sentences, "word") == SHEET_WORDS
        assert column(sentences, "ner") == [["B-LOC", "O", "O"], ["B-LOC", "O"]]
    assert column(recordio.TextReader(path, quotes="keep", **options), "word")[0][1] == '""""'


@pytest.mark.parametrize("words", [['""', '"Hi"'], ['"', '","', '""""']])
def test_quotes_that_no_spreadsheet_would_write_are_text(words):
    assert column(read("".join(f"{word}\tO\n" for word in words), None), "word") == [words]


@pytest.mark.parametrize("title", ["word\tfreq\tner", "Token\tFreq\tLabel", '"FORM"\t"freq"\t"Tag"'])
def test_a_title_row_is_not_taken_for_a_token(title):
    assert column(read(f"{title}\nOslo\t7\tB-LOC\n", None, columns="word,freq,ner"), "word") == [["Oslo"]]


def test_a_quoted_empty_row_ends_a_sentence():
    assert column(read('"a"\t"O"\n""\t""\n"b"\t"O"\n', None, columns="word,ner"), "word") == [["a"], ["b"]]


def test_a_cell_whose_quotes_stay_open_is_named():
    with pytest.raises(recordio.FormatError, match="line 2: a cell's quotes"):
        read('a,O\n"b,O\n', None, columns="word,ner", separator=",", quotes="remove")


@pytest.mark.parametrize("order", ["FORM ID UPOS", "UPOS FORM", "FORM UPOS", "UPOS ID FORM"])
def test_conllup_takes_its_columns_in_any_order(order):
    words = [{"ID": "1", "FORM": "#", "UPOS": "SYM"}, {"ID": "2", "FORM": "#win", "UPOS": "X"}]
    body = "".join("\t".join(word[name] for name in order.split()) + "\n" for word in words)
    text = f"# global.columns = {order}\n# text = # #win\n{body}\n{body}\n"
    assert column(read(text, None), "word") == [["#", "#win"]] * 2
    assert converted(converted(text.encode()), to_format="conllup").decode() == text


def test_a_sentence_column_numbers_sentences_from_elsewhere_and_keeps_equal_numbers_apart():
    plain, seventh = (
        Sentence(token=[{"word": "a"}]),
        Sentence(token=[{"word": "b", "columns": {"sentence": "7"}}]),
    )
    text = written(plain, plain, seventh, seventh, format="columns", columns="sentence,word", separator=",")
    assert text == "1,a\n2,a\n7,b\n\n7,b\n"


def test_a_boundary_of_another_layout_becomes_the_formats_own(caplog):
    sentence = Sentence(
        token=[{"word": "a", "ner": "O"}], boundary_before=["#end document", "#begin document"]
    )
    assert written(sentence, format="conll2003") == "-DOCSTART-\n\na\tO\n\n"
    assert "the text of document boundaries" in caplog.text


def test_tagged_text_names_an_item_without_its_tag():
    with pytest.raises(recordio.FormatError, match="line 2: 'ran' is not word/tag"):
        read("Dogs/NNS bark/VBP\nShe/PRP ran far/RB\n", None)


@pytest.mark.parametrize("row", ["Words\tword", "tags\ttag", "Tokens\ttoken"])
def test_a_plural_beside_its_lemma_is_no_title(row):
    assert column(read(f"{row}\n", None, columns="word,lemma"), "lemma") == [[row.split()[1]]]


@pytest.mark.parametrize(
    ("row", "options"),
    [
        ('"1"\t"Oslo"', {"columns": "id,word", "quotes": "remove"}),
        *(
            ("1\ta\t_\tN\tNN\tCase=Nom\t0\troot\t_\t_", {"format": "conll-sentence", name: True})
            for name in ("join_category_to_pos", "add_pos_as_attribute", "serialize_morph_to_pos")
        ),
    ],
)
def test_options_hold_for_sentences_that_are_read_at_random(tmp_path, row, options):
    path = tmp_path / "corpus"
    path.write_text(f"{row}\n\n" * 5)
    data = recordio.Dataset(path, **options)
    assert list(data[[4, 0, 2]]) == [list(recordio.TextReader(path, **options))[at] for at in (4, 0, 2)]
    assert data.sample_counts().tolist() == [1] * 5


def test_a_slow_pipe_is_not_refused_for_quotes_that_a_file_may_have():
    pipe = Trickle(b'","\tO\n\n"\tO\n')
    assert column(recordio.TextReader(pipe, columns="word,ner"), "word") == [['","'], ['"']]
