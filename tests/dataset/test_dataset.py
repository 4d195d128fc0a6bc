import gzip
import pickle
import random

import numpy as np
import pytest

import recordio
from recordio.dataset import Dataset
from support import TESTDATA

PAYLOADS = [random.Random(n).randbytes(n * 37 % 900) for n in range(400)]


def write(path, payloads=PAYLOADS):
    with recordio.RecordWriter(path) as out:
        for payload in payloads:
            out.write(payload)
    return path


@pytest.mark.parametrize("name", ["a", "a.gz", "a.zlib", "a.zst", "a.xz", "a.bz2"])
def test_any_record_is_read_by_its_number(tmp_path, name):
    path = write(tmp_path / name)
    for data in (Dataset([path, path], None), pickle.loads(pickle.dumps(Dataset([path, path], None)))):
        expected = PAYLOADS * 2
        picks = random.Random(0).choices(range(-800, 800), k=100)
        assert list(data) == expected
        assert [data[n] for n in picks] == [expected[n] for n in picks]
        assert data.read_block(np.array(picks)).payloads() == [expected[n] for n in picks]
        assert list(data[700:3:-7][[5, 1, 1]]) == [expected[n] for n in (665, 693, 693)]
        assert data.chunk_starts().tolist() == [0, 400, 800]


@pytest.mark.parametrize("kind", ["corpus", "gzip", "records"])
def test_sentences_equal_the_text_readers(tmp_path, kind):
    path = corpus = next(TESTDATA.glob("*.conllu"))
    if kind == "gzip":
        path = corpus = tmp_path / "a.conllu.gz"
        path.write_bytes(gzip.compress(next(TESTDATA.glob("*.conllu")).read_bytes()))
    if kind == "records":
        recordio.convert(corpus, path := tmp_path / "a.tfrecord")
    expected = list(recordio.TextReader(corpus))
    data = Dataset(path)
    assert list(data) == expected
    assert data.__getitems__([2, 0, 2]) == [expected[2], expected[0], expected[2]]
    assert data[-1] == expected[-1]
    assert data.sample_counts().tolist() == [len(sentence.token) for sentence in expected]
    assert data.fingerprint == Dataset(path, cache=False).fingerprint != data[::-1].fingerprint
