from pathlib import Path

import pytest

import recordio
from recordio.documents.context import read_context
from support import run
from support.sentences import row

CONTEXT = """
Parameter { name: 'join_category_to_pos' value: 'true' }
Parameter { name: 'add_pos_as_attribute' value: 'True' }
Parameter { name: 'brain_parser_features' value: 'input.word' }
input {
  name: 'train' record_format: 'conll-sentence'
  Part { file_pattern: 'a.conll' }
  Part { file_pattern: 'b.conll' }
}
input { name: 'out' record_format: 'tokenized-text' Part { file_pattern: 'out' } }
input { name: 'stored' file_format: 'recordio' record_format: 'sentence' Part { file_pattern: 'stored' } }
input { name: 'no-parts' record_format: 'conll-sentence' }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("context.pbtxt").write_text("\ufeff" + CONTEXT, newline="\r\n")
    for word in "ab":
        Path(f"{word}.conll").write_text(row(1, word, upos="N", xpos="NN"))


def test_a_reader_takes_the_parts_format_and_parameters_of_an_input():
    tokens = [sentence.token[0] for sentence in recordio.TextReader("train", context="context.pbtxt")]
    assert [(token.word, token.tag) for token in tokens] == [("a", "N++NN"), ("b", "N++NN")]
    assert not tokens[0].HasField("morphology")  # only `true` turns a flag on


def test_arguments_override_the_context():
    context = read_context("context.pbtxt")
    assert (
        next(recordio.TextReader("train", context=context, join_category_to_pos=False)).token[0].tag == "NN"
    )
    assert next(recordio.TextReader("train", "conllu", context=context)).explicit_roots


def test_a_writer_opens_from_an_input():
    with recordio.TextWriter("out", context="context.pbtxt") as writer:
        writer.write(recordio.Sentence(token=[{"word": "a", "tag": "DT"}]))
    assert Path("out").read_text() == "a_DT\n"
    with pytest.raises(recordio.UsageError, match="has 2 parts"):
        recordio.TextWriter("train", context="context.pbtxt")


def test_the_command_takes_names_of_inputs():
    run("convert", "train", "--context", "context.pbtxt", "-o", "stored")
    result = run("convert", "stored", "--context", "context.pbtxt", "--to", "tokenized-text")
    assert result.stdout == b"a_N++NN\nb_N++NN\n"


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("nope", "choose from train, out"),
        ("no-parts", "lacks a Part"),
        (["train", "out"], "different formats"),
    ],
)
def test_an_input_that_cannot_be_opened_is_named(names, cause):
    with pytest.raises(recordio.UsageError, match=cause):
        recordio.TextReader(names, context="context.pbtxt")


@pytest.mark.parametrize(
    ("data", "cause"), [(b"\ninput { nmae: 'a' }", "line 2: .*nmae"), (b"\xff", "not UTF-8")]
)
def test_a_bad_context_is_named(data, cause):
    Path("context.pbtxt").write_bytes(data)
    with pytest.raises(recordio.FormatError, match=f"context.pbtxt: .*{cause}"):
        recordio.TextReader("train", context="context.pbtxt")


@pytest.mark.compiled_only
def test_syntaxnets_own_contexts_open(reference):
    contexts = [
        read_context(reference / "syntaxnet" / name) for name in ("context.pbtxt", "parsey/context.pbtxt")
    ]
    assert [(len(context.input), len(context.parameter)) for context in contexts] == [(14, 3), (9, 9)]
    Path("syntaxnet").mkdir()
    Path("syntaxnet/testdata").symlink_to(reference / "syntaxnet")
    sentences = list(recordio.TextReader("training-corpus", context=contexts[0]))
    assert (len(sentences), sum(len(sentence.token) for sentence in sentences)) == (54, 964)
