"""Exported dictionaries in the tokenizers that they are for."""

import io
import subprocess
from pathlib import Path

import pytest
import vibrato

import recordio
from support import TESTDATA, run

MECAB_COMPILER = "/usr/lib/mecab/mecab-dict-index"  # from Debian's mecab-utils


@pytest.fixture
def corpus(reference):
    """The training sentences, each a list of (surface, feature)."""
    blocks = (reference / "vibrato/ipadic/input/corpus.txt").read_text("utf-8").split("EOS\n")[:-1]
    assert len(blocks) == 51
    return [[tuple(line.split("\t")) for line in block.splitlines()] for block in blocks]


@pytest.fixture
def ipadic(reference, tmp_path):
    run("dictionary", "export", reference / "vibrato/ipadic/model.bin.zst", "-o", tmp_path / "ipadic")
    return tmp_path / "ipadic"


def text_of(tokens):
    return "".join(surface for surface, _ in tokens)


def mecab(folder, sentences):
    """Compile the folder as it stands, and return MeCab's analysis."""
    subprocess.run([MECAB_COMPILER, "-d", folder, "-o", folder, "-f", "utf-8", "-t", "utf-8"], check=True)
    lines = "".join(f"{sentence}\n" for sentence in sentences).encode()
    return subprocess.run(["mecab", "-d", folder], input=lines, stdout=subprocess.PIPE, check=True).stdout


def test_vibrato_tokenises_the_corpus_as_it_was_trained(ipadic, corpus):
    files = [
        Path(ipadic, name).read_text("utf-8") for name in ("lex.csv", "matrix.def", "char.def", "unk.def")
    ]
    tokenizer = vibrato.Vibrato.from_textdict(*files)
    for tokens in corpus:
        assert [(token.surface(), token.feature()) for token in tokenizer.tokenize(text_of(tokens))] == tokens


def test_mecab_tokenises_the_corpus_as_it_was_trained(ipadic, corpus, reference):
    assert mecab(ipadic, map(text_of, corpus)) == (reference / "vibrato/ipadic/input/corpus.txt").read_bytes()


def test_mecabs_output_converts_to_records(ipadic, corpus):
    records = run("convert", "-", stdin=mecab(ipadic, map(text_of, corpus))).stdout
    sentences = list(recordio.ProtoRecordReader(io.BytesIO(records)))
    assert [sentence.text for sentence in sentences] == list(map(text_of, corpus))
    assert [[token.word for token in sentence.token] for sentence in sentences] == [
        [surface for surface, _ in tokens] for tokens in corpus
    ]


def test_mecab_finds_the_users_words(tmp_path):
    samples = TESTDATA / "dictionary"
    run("dictionary", "export", samples / "model.zst", "--user-lexicon", samples / "user.csv", "-o", tmp_path)
    assert mecab(tmp_path, ["ねこが走る"]).decode() == "ねこ\t名詞,猫\nが\t助詞,が\n走る\t動詞,走る\nEOS\n"
