"""finalfusion, gensim and fastText read what recordio writes, and the other way round."""

import subprocess
import sys

import fasttext
import finalfusion
import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose

from recordio import Embeddings
from recordio.embeddings import (
    BucketVocab,
    ExplicitVocab,
    FastTextVocab,
    FloatMatrix,
    Metadata,
    Norms,
    QuantizedMatrix,
    SimpleVocab,
)

WORDS = ["house", "Straße", "日本語", "😀", "1999"]
UNKNOWN = ["houses", "Straßen", "日本", "😀😀"]
VOCABS = [
    SimpleVocab(WORDS),
    BucketVocab(WORDS, 1, 5, 7),
    FastTextVocab(WORDS, 2, 6, 101),
    ExplicitVocab(WORDS, 2, 3, {"<h": 0, "aße": 1, "日本": 2, "😀>": 1}),
]


def floats(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, np.float32)


def quantized(rows, *extras):
    return QuantizedMatrix(floats(3, 16, 2), np.random.default_rng(0).integers(0, 16, (rows, 3)), *extras)


@pytest.mark.parametrize("vocab", VOCABS, ids=lambda vocab: vocab.name)
@pytest.mark.parametrize(
    "make_matrix",
    [
        lambda rows: FloatMatrix(floats(rows, 6)),
        quantized,
        lambda rows: quantized(rows, floats(6, 6), floats(rows)),
    ],
    ids=["floats", "quantized", "projected and scaled"],
)
@pytest.mark.parametrize("mmap", [False, True])
def test_finalfusion_reads_every_chunk_that_we_write(tmp_path, vocab, make_matrix, mmap):
    metadata = {"name": "ü", "training": {"epochs": 3}}
    ours = Embeddings.from_chunks(vocab, make_matrix(vocab.rows), Norms([1, 2, 3, 4, 5]), Metadata(metadata))
    ours.write(tmp_path / "a.fifu")
    theirs = finalfusion.load_finalfusion(tmp_path / "a.fifu", mmap=mmap)
    assert (theirs.vocab.words, theirs.metadata) == (WORDS, metadata)
    for word in WORDS + UNKNOWN * bool(vocab.buckets):
        vector, norm = theirs.embedding_with_norm(word)
        assert_allclose(ours[word], vector, atol=1e-5)
        assert ours.embedding(word).norm == pytest.approx(norm, 1e-5)


@pytest.mark.parametrize(
    ("format", "options"), [("word2vec", {"binary": True}), ("vec", {}), ("text", {"no_header": True})]
)
def test_gensim_reads_our_exports(tmp_path, format, options):
    words = [*WORDS, "no\xa0one"]
    rows = floats(6, 6) * np.float32([1e-20, 1e-6, 1, 100, 1e7, 1e15])
    Embeddings(words, rows).write(tmp_path / "a", format=format)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "a", **options)
    assert theirs.index_to_key == words
    assert_allclose(theirs.vectors, rows, 1e-6)


@pytest.mark.parametrize("options", [{"binary": True}, {}, {"write_header": False}])
def test_we_read_gensims_exports(tmp_path, options):
    theirs = KeyedVectors(50)
    theirs.add_vectors(WORDS, floats(5, 50))
    theirs.save_word2vec_format(str(tmp_path / "a.gz"), **options)
    assert_allclose(Embeddings.read(tmp_path / "a.gz").lookup(WORDS, original=True), theirs.vectors, 1e-6)


def test_a_model_that_fasttext_trains_gives_fasttexts_directions(tmp_path):
    (tmp_path / "corpus").write_text((" ".join(WORDS) + "\n") * 20, encoding="utf-8")
    settings = "dim=8, bucket=50, minCount=1, epoch=1, thread=12, verbose=0"  # each thread fills a tenth
    train = f"import fasttext; fasttext.train_unsupervised('corpus', {settings}).save_model('model.bin')"
    subprocess.run([sys.executable, "-c", train], cwd=tmp_path, check=True)
    ours, theirs = Embeddings.read(tmp_path / "model.bin"), fasttext.load_model(str(tmp_path / "model.bin"))
    for word in ["</s>", *WORDS, *UNKNOWN]:
        vector = theirs.get_word_vector(word)
        assert_allclose(ours[word], vector / np.linalg.norm(vector), atol=1e-5)
