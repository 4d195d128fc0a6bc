"""SyntaxNet's six formats."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from recordio import Sentence, Token
from support import run
from support.corpora import CONLLU, SEGMENTS, rows
from support.records import converted
from support.sentences import read, row, written

ROWS = (
    "# text = ignored\n"
    + row("1-2", "We've", "_")
    + row(1, "We", "3", lemma="we", upos="PRON", xpos="PRP", feats="Case=Nom|bare|=x|y=|a=b=c", misc="SpaceAfter=No")
    + row(2, "'ve", "_", upos="AUX")
    + row("2.1", "gone", "_")
    + row(3, "moved", "0", label="root")
    + row(4, "on", "-1", misc="A=b|SpaceAfter=No")
    + row(5, "_", "3")
)  # fmt: skip


def spans(sentence):
    return [(token.start, token.end) for token in sentence.token]


def attributes(token):
    return [(item.name, item.value) for item in token.morphology.attribute]


def test_conll_sentence_reads_as_syntaxnet_does():
    (sentence,) = read(ROWS, "conll-sentence")
    assert (sentence.docid, sentence.text) == ("-:0", "We've moved on_")
    assert spans(sentence) == [(0, 1), (2, 4), (6, 10), (12, 13), (14, 14)]
    assert [token.head if token.HasField("head") else None for token in sentence.token] == [
        2,
        None,
        None,
        None,
        2,
    ]
    first = sentence.token[0]
    assert attributes(first) == [("Case", "Nom"), ("bare", "on"), ("a", "b=c")]
    assert [field.name for field, _ in first.ListFields()] == [
        *("word", "start", "end", "head", "tag", "category", "morphology")
    ]
    assert [field.name for field, _ in sentence.ListFields()] == ["docid", "text", "token", "derived_docid"]


def test_conll_sentence_writes_as_syntaxnet_does():
    assert written(*read(ROWS, "conll-sentence"), format="conll-sentence") == rows(
        "1 We _ PRON PRP Case=Nom|bare|a=b=c 3 _ _ _\n2 've _ AUX _ _ 0 _ _ _\n"
        "3 moved _ _ _ _ 0 root _ _\n4 on _ _ _ _ 0 _ _ _\n5 _ _ _ _ _ 3 _ _ _\n\n"
    )


def test_the_morphology_has_the_bytes_of_syntaxnets_extension():
    (sentence,) = read(row(1, "Hi", feats="A=b"), "conll-sentence")
    expected = "0a 02 48 69 10 00 18 01 ea c0 f9 f3 01 08 1a 06 0a 01 41 12 01 62"
    assert sentence.token[0].SerializeToString().hex(" ") == expected


def test_conll_sentence_needs_eight_columns():
    assert read(rows("1 a _ X Y _ 0 root\n"), "conll-sentence")[0].token[0].label == "root"
    with pytest.raises(recordio.FormatError, match="line 1: the row has 7 columns"):
        read(rows("1 a _ X Y _ 0\n"), "conll-sentence")


@pytest.mark.parametrize(
    ("options", "category", "tag", "morphology"),
    [
        (["join_category_to_pos"], "", "N++NN", [("A", "b")]),
        (["add_pos_as_attribute"], "N", "NN", [("A", "b"), ("fPOS", "NN")]),
        (["join_category_to_pos", "add_pos_as_attribute"], "", "N++NN", [("A", "b"), ("fPOS", "N++NN")]),
        (["serialize_morph_to_pos"], "N", 'attribute { name: "A" value: "b" }', [("A", "b")]),
    ],
)
def test_conll_sentences_options(options, category, tag, morphology):
    text, flags = row(1, "a", upos="N", xpos="NN", feats="A=b") + "\n", dict.fromkeys(options, True)
    (sentence,) = read(text, "conll-sentence", **flags)
    token = sentence.token[0]
    assert (token.category, token.tag, attributes(token)) == (category, tag, morphology)
    undone = written(sentence, format="conll-sentence", **flags)
    assert undone == (text.replace("NN", tag) if "serialize_morph_to_pos" in flags else text)


def test_an_option_comes_from_the_command_line():
    command = ("convert", "-", "--from", "conll-sentence", "--to", "tokenized-text", "--option")
    text = row(1, "a", upos="N", xpos="NN").encode()
    assert run(*command, "join-category-to-pos=true", stdin=text).stdout == b"a_N++NN\n"
    assert "true, false" in run(*command, "join_category_to_pos=yes", stdin=text, status=2).message
    assert "add_pos_as_attribute" in run(*command, "nope=1", stdin=text, status=2).message
    assert "NAME=VALUE" in run(*command, "nope", stdin=text, status=2).message


def test_writing_conll_sentence_names_what_it_drops(caplog):
    converted(CONLLU.encode(), to_format="conll-sentence")
    assert "lemma" in caplog.text


def test_tokenized_text_splits_at_spaces_alone_and_has_true_offsets():
    (sentence,) = read("  Hello   wörld a\tb\u00a0c \n\n", "tokenized-text")
    assert sentence.text == "Hello wörld a\tb\u00a0c"
    assert spans(sentence) == [(0, 4), (6, 11), (13, 18)]


def test_tokenized_text_is_written_with_tags_and_heads():
    tokens = [Token(word="a", tag="DT", head=1), Token(word="b", tag="NN", head=-1), Token(word="c", head=0)]
    assert written(Sentence(token=tokens), format="tokenized-text") == "a_DT_1 b_NN c_0\n"
    with pytest.raises(recordio.FormatError, match=r"token\[0\] has a space"):
        written(Sentence(token=[Token(word="a b")]), format="tokenized-text")


def test_untokenized_text_has_a_token_for_each_code_point():
    (sentence,) = read("测试 a\n", "untokenized-text")
    assert (sentence.text, spans(sentence)) == ("测试 a", [(0, 2), (3, 5), (6, 6), (7, 7)])
    assert written(sentence, format="untokenized-text") == "测 试   a\n"


def test_segment_train_data_marks_words_and_keeps_those_with_a_hash():
    first, _ = read("# a comment\n" + SEGMENTS, "segment-train-data")
    assert first.text == "测试#1 é"
    assert spans(first) == [(0, 2), (3, 5), (6, 6), (7, 7), (8, 8), (9, 10)]
    assert [token.break_level for token in first.token] == [1, 0, 1, 0, 1, 1]
    assert all(token.HasField("break_level") for token in first.token)


def test_segment_train_data_is_written_as_conll_sentence():
    sentences = read("ab\tNO_SPACE\n", "segment-train-data")
    assert written(*sentences, format="segment-train-data") == row(1, "a") + row(2, "b") + "\n"


@pytest.mark.parametrize("line", ["a\tspace", "a SPACE", "\tSPACE", "a\tSPACE\tx"])
def test_segment_train_data_refuses_other_rows(line):
    with pytest.raises(recordio.FormatError, match="line 2: the row is not a word, a tab"):
        read(f"a\tSPACE\n{line}\n", "segment-train-data")


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("It's Mr. Smith's.", "It 's Mr. Smith 's ."),
        ("It costs $1,000.50 at 10:30.", "It costs $ 1 , 000.50 at 10 : 30 ."),
        ("I can't, won't, cannot.", "I ca n't , wo n't , can not ."),
        ("Made in the U.S.", "Made in the U.S ."),
        ("Stop. Go.", "Stop. Go ."),
        ("He said “no.”", "He said `` no . ''"),
        ("(Yes.)", "-LRB- Yes . -RRB-"),
        ("‘hi’ there", "`` hi ' there"),
        ("AT&T", "AT & T"),
        ("'hi' there", "'hi ' there"),
        ("shouldn't've", "should n't 've"),
        ("50-year-old a/b+c=d GONNA", "50-year-old a/b+c=d GONNA"),
        ("Wait… a—b c---d 好，好。", "Wait ... a -- b c -- d 好 , 好 ."),
        ("[a] {b} <c> «d»", "-LRB- a -RRB- -LRB- b -RRB- < c > `` d ''"),
        ("a•b ★ c|d", "ab c|d"),
        ("I'M sure WE'LL DON'T", "I 'M sure WE 'LL DO N'T"),
        ("Gimme whaddya 'Tis more'n", "Gim me wha dd ya 'T is more 'n"),
        ("gonna gonna", "gon na gonna"),
    ],
)
def test_english_text_is_tokenised_as_by_syntaxnet(line, tokens):
    (sentence,) = read(line, "english-text")
    assert sentence.text == tokens
    assert [token.word for token in sentence.token] == tokens.split()


def test_a_line_that_english_text_empties_is_not_counted():
    assert [sentence.docid for sentence in read("a\n• •\nb\n", "english-text")] == ["-:0", "-:1"]


pieces = st.sampled_from([*"\"'.()- a’“•\r", "n't", "gonna", "'s", "..."])


@given(st.lists(st.lists(pieces, max_size=8).map("".join), max_size=4))
def test_english_text_treats_each_line_by_itself(lines):
    apart = [sentence.text for line in lines for sentence in read(line + "\n", "english-text")]
    together = read("".join(line + "\n" for line in lines), "english-text")
    assert [sentence.text for sentence in together] == apart
    for sentence in together:
        text = sentence.text.encode()
        assert all(text[token.start : token.end + 1].decode() == token.word for token in sentence.token)


@pytest.mark.compiled_only
@pytest.mark.parametrize("piece", [".", ". ", ".)", "'", "\r", " ", '"'])
def test_english_text_gets_through_a_long_run_of_one_mark(piece):
    (sentence,) = read(piece * 300_000 + " end\n", "english-text")
    assert sentence.token[-1].word == "end"


def test_sentence_prototext_reads_syntaxnets_samples(reference):
    (document,) = recordio.TextReader(reference / "syntaxnet/document", "sentence-prototext")
    assert document.token[0] == Token(
        word="I", start=0, end=0, head=3, tag="PRP", category="PRON", label="nsubj", break_level="SENTENCE_BREAK"
    )  # fmt: skip
    assert not document.HasField("docid")


def test_sentence_prototext_spells_the_morphology_as_an_extension():
    name = "[syntaxnet.TokenMorphology.morphology]"
    sentences = read(row(1, name, feats="A=b") + "\n" + row(1, "b"), "conll-sentence")
    text = written(*sentences, format="sentence-prototext")
    assert f"\n  {name} {{\n" in text
    assert read(text, "sentence-prototext") == sentences


def test_sentence_prototext_names_the_line_of_a_mistake():
    with pytest.raises(recordio.FormatError, match=r'line 5: this is no Sentence: .*"wrod"'):
        read('text: "a"\n\n\ntoken {\n  wrod: "a"\n}\n', "sentence-prototext")
