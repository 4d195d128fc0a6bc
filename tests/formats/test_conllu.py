import io
import re

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from hypothesis import given, settings
from hypothesis import strategies as st

import recordio
from recordio import Sentence, Token
from recordio.documents.registry import find_format
from support import TESTDATA, Trickle
from support.records import converted, frame
from support.sentences import conllu_corpora, read, row, written

SAMPLE = (TESTDATA / "sample.conllu").read_bytes()
TREEBANKS = {
    "en_ewt-ud-dev": (2001, 25147), "en_ewt-ud-test": (2077, 25094), "fi_tdt-ud-test": (1555, 21070),
    "fr_gsd-ud-test": (416, 10018), "he_iahltwiki-ud-test": (393, 10734), "ja_gsd-ud-dev": (507, 12287),
    "vi_vtb-ud-test": (800, 11692), "zh_gsd-ud-test": (500, 12010),
}  # fmt: skip


def covered(sentence, token):
    return sentence.text.encode()[token.start : token.end + 1].decode()


@pytest.mark.compiled_only
@pytest.mark.parametrize("name", TREEBANKS)
def test_a_treebank_comes_back_byte_for_byte_and_its_offsets_give_its_words(reference, name):
    corpus = (reference / "ud" / f"{name}.conllu").read_bytes()
    records = converted(corpus)
    assert converted(records) == corpus
    sentences = list(recordio.ProtoRecordReader(io.BytesIO(records)))
    assert (len(sentences), sum(len(sentence.token) for sentence in sentences)) == TREEBANKS[name]
    for sentence in sentences:
        surface = {
            word: each.token.word
            for each in sentence.multiword_token
            for word in range(each.first, each.last + 1)
        }
        for number, token in enumerate(sentence.token):
            assert covered(sentence, token) in (token.word, surface.get(number))


def test_the_validators_readable_cases_come_back_byte_for_byte(reference):
    paths = [*reference.glob("ud-validator/valid/*"), *reference.glob("ud-validator/invalid-level[34]*/*")]
    assert len(paths) == 19
    for path in paths:
        assert converted(converted(path.read_bytes())) == path.read_bytes(), path.name


def test_the_validators_broken_cases_are_refused_or_keep_every_line(reference):
    refused = 0
    for path in reference.glob("ud-validator/invalid-level[12]/*"):
        try:
            back = converted(converted(path.read_bytes()))
        except recordio.FormatError as error:
            refused += error.line is not None
        else:
            assert back.split() == path.read_bytes().split(), path.name
    assert refused == 34


@given(conllu_corpora, st.integers(1, 200))
@settings(max_examples=60)
def test_any_valid_corpus_comes_back_by_every_route(corpus, step):
    records = converted(corpus.encode(), from_format="conllu")
    assert converted(records).decode() == corpus
    sentences = list(recordio.TextReader(Trickle(corpus.encode(), step), "conllu"))
    assert written(*sentences) == corpus
    assert frame(*(sentence.SerializeToString() for sentence in sentences)) == records


def test_the_fields_of_a_worked_example():
    first, second, third, _ = read(SAMPLE)
    assert (first.docid, first.text) == ("harbour-1", "The ferry doesn't sail on Sundays.")
    assert first.comment == ["# newdoc id = harbour", "# sent_id = ", "# text = "]
    assert first.token[6] == Token(
        word="Sundays", start=26, end=32, head=4, tag="NNPS", category="PROPN", label="obl", lemma="Sunday",
        feats="Number=Plur", deps="5:obl:on", misc="SpaceAfter=No",
    )  # fmt: skip
    assert [covered(first, token) for token in first.token[2:4]] == ["does", "n't"]
    assert (second.empty_node[0].after, second.empty_node[0].token.word) == (4, "rows")
    assert [(token.word, covered(third, token)) for token in third.token[2:4]] == [("à", "au"), ("le", "au")]


def test_an_unknown_head_differs_from_a_root():
    text = row(1, head="_", label="dep") + row(2, head="0") + "\n"
    (sentence,) = read(text)
    assert [token.HasField("head") for token in sentence.token] == [False, True]
    assert written(sentence) == text


def test_a_docid_is_the_base_name_and_a_number_when_there_is_no_sent_id(tmp_path):
    (tmp_path / "a.conllu").write_text(f"{row(1)}\n# sent_id = x\n{row(1)}\n{row(1)}\n")
    assert [each.docid for each in recordio.TextReader(tmp_path / "a.conllu")] == [
        "a.conllu:0",
        "x",
        "a.conllu:2",
    ]


def test_a_changed_field_changes_its_comment_in_place():
    (sentence,) = read(f"# text =w\n# note\n#sent_id=a\n# sent_id = second\n{row(1)}")
    sentence.docid, sentence.text = "b", "new"
    assert written(sentence) == f"# text =new\n# note\n#sent_id=b\n# sent_id = second\n{row(1)}\n"


def test_a_comment_that_the_source_lacked_appears_only_for_a_changed_value():
    (sentence,) = read(row(1))
    assert written(sentence) == row(1) + "\n"
    sentence.docid, sentence.text = "-:7", "w "
    assert written(sentence) == f"# sent_id = -:7\n# text = w \n{row(1)}\n"


def test_one_sentence_goes_through_from_string_and_to_string():
    conllu = find_format("conllu")()
    (sentence,) = conllu.from_string("key", row(1, "Hi").rstrip())
    assert (sentence.docid, sentence.text, conllu.to_string(sentence)) == ("key", "Hi", row(1, "Hi") + "\n")


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SAMPLE,
        SAMPLE.replace(b"\n\n", b"\n\n\xef\xbb\xbf"),
        SAMPLE.replace(b"\n", b"\r\n"),
        b"\n \n" + SAMPLE.replace(b"\n\n", b"\n\t \n\n\r\n"),
        SAMPLE[:-1],
        SAMPLE[:-2],
        SAMPLE.replace(b"harbour\n", b"harbour\n\n"),
        re.sub(rb"(?m)^(#.*|)$", rb"\1" + b"\t" * 9, SAMPLE),
    ],
    ids=["BOM", "joined BOMs", "CRLF", "blank lines", "no last blank", "no last LF", "title apart", "padded"],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved):
    assert converted(saved) == converted(SAMPLE)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (row(1) + row(2).replace("\t_\n", "\n"), 2, "9 columns"),
        (row(1) + row(2).replace("\t", " "), 2, "spaces where tabs should be"),
        (row(1) + row(2).replace("\t", ";"), 2, "semicolons"),
        (row(1) + row(3), 2, "the ID is '3' where word 2 should come"),
        (row(1) + row(1), 2, "blank line missing"),
        (row(1) + row(2, head="x"), 2, "HEAD is 'x'"),
        (row(1, head="-1"), 1, "HEAD is '-1'"),
        (row(1) + row(2, head="3"), 2, "no such word"),
        (row("1-3") + row(1) + row(2), 1, "past the sentence's last word"),
        (row(1) + row("1.2"), 2, "out of sequence"),
        (row(1, lemma=""), 1, "column 3 is empty"),
        (row(1) + "\n" + row(1) + row(2, "caf\udce9"), 4, "byte 0xE9 is not UTF-8"),
        (row(1) + "\n# text = cut\n", 3, "no words follow"),
        ("# text = w\r" + row(1).replace("\n", "\r\r"), None, "CR alone"),
    ],
)
def test_damage_is_refused_with_file_line_and_cause(tmp_path, text, line, cause):
    path = tmp_path / "corpus.txt"
    path.write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(recordio.FormatError, match=cause) as caught:
        list(recordio.TextReader(path))
    assert (caught.value.path, caught.value.line) == (str(path), line)


def test_skip_drops_just_the_bad_sentence():
    losses = []
    sentences = read(f"{row(1, 'a')}\n{row(2, 'b')}\n{row(1, 'c')}\n", on_error=losses.append)
    assert [(each.docid, each.text) for each in sentences] == [("-:0", "a"), ("-:2", "c")]
    assert [loss.line for loss in losses] == [3]


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        (Sentence(token=[Token(word="a"), Token(word="b\tc")]), r"token\[1\] has a tab"),
        (Sentence(token=[Token(word="a", lemma="b\nc")]), r"token\[0\] has a tab, line break"),
        (Sentence(token=[Token(word="a", misc="b\r")]), "read back as something else"),
        (Sentence(token=[Token(word="a")], text="a\nb"), "text has a line break"),
        (Sentence(token=[Token(word="a")], docid="a\nb"), "docid has a line break"),
        (Sentence(token=[Token(word="a")], comment=["# a\n1"]), "comment has a line break"),
        (Sentence(token=[Token(word="a", head=1)]), "no token's index"),
        (Sentence(token=[Token(word="a", head=-2)]), "no token's index"),
        (Sentence(token=[Token(word="a")], multiword_token=[{"first": 0, "last": 1}]), "not there"),
        (Sentence(text="no tokens"), "no tokens"),
    ],
)
def test_the_writer_refuses_what_the_format_cannot_hold_and_carries_on(sentence, cause):
    out = io.BytesIO()
    with recordio.TextWriter(out) as writer:
        with pytest.raises(recordio.FormatError, match=cause):
            writer.write(sentence)
        writer.write(Sentence(token=[Token(word="w", head=-1)]))
    assert out.getvalue().decode() == row(1) + "\n"


def syntaxnet_sentence():
    """SyntaxNet's Sentence, from its field table: three required fields, and extensions from 1000."""
    file = descriptor_pb2.FileDescriptorProto(name="syntaxnet/sentence.proto", package="syntaxnet")
    optional, required, repeated, string, int32 = 1, 2, 3, 9, 5
    token = file.message_type.add(name="Token")
    for number, name in enumerate(["word", "start", "end", "head", "tag", "category", "label"], 1):
        label, kind = required if number < 4 else optional, int32 if 1 < number < 5 else string
        token.field.add(name=name, number=number, label=label, type=kind)
    sentence = file.message_type.add(name="Sentence")
    sentence.field.add(name="docid", number=1, label=optional, type=string)
    sentence.field.add(name="text", number=2, label=optional, type=string)
    sentence.field.add(name="token", number=3, label=repeated, type=11, type_name=".syntaxnet.Token")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("syntaxnet.Sentence"))


def test_syntaxnet_reads_our_records():
    sentence = next(recordio.ProtoRecordReader(io.BytesIO(converted(SAMPLE)), syntaxnet_sentence()))
    assert sentence.IsInitialized()
    assert [
        (each.word, each.start, each.end, each.head, each.tag, each.category, each.label)
        for each in sentence.token[3:5]
    ] == [
        ("n't", 14, 16, 4, "RB", "PART", "advmod"),
        ("sail", 18, 21, -1, "VB", "VERB", "root"),
    ]


def test_syntaxnets_records_export_with_feats_and_a_root():
    morphology = "ea c0 f9 f3 01 11 1a 06 0a 01 41 12 01 62 1a 07 0a 01 58 12 02 6f 6e"  # A=b, X=on
    token = bytes.fromhex(f"0a 02 48 69 10 00 18 01 3a 01 52 {morphology}")  # Hi, label R, no head
    payload = b"\x12\x02Hi\x1a" + bytes([len(token)]) + token
    assert converted(frame(payload)).decode() == row(1, "Hi", "0", feats="A=b|X", label="R") + "\n"
