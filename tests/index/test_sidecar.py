import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import recordio
from recordio import CorruptRecordError, Dataset, RecordioError
from recordio.index import load_sidecar
from recordio.jobs.index import index_files
from support import TESTDATA
from support.datasets import PAYLOADS, forbid_building, write
from support.records import frame


@pytest.fixture
def indexed(tmp_path):
    index_files(path := write(tmp_path / "a.tfrecord"))
    return path


@pytest.mark.parametrize(
    "name",
    [
        "sentences-v1.tfrecord",
        "sentences-v1.tfrecord.gz",
        "sentences-v1.conllu",
        "sequences-v1.ctf",
        "entities-v1.conll2003",
    ],
)
def test_a_version_1_index_opens(monkeypatch, name):
    path = TESTDATA / "index" / name
    forbid_building(monkeypatch)
    data = Dataset(path, cache=False)
    if name.endswith(".ctf"):
        assert data.sample_counts().tolist() == [2, 3, 1]
        assert data.by_key(7) == list(recordio.TextReader(path))[1]
    else:
        sentences = list((recordio.TextReader if "conll" in name else recordio.ProtoRecordReader)(path))
        assert list(data) == sentences
        assert data.sample_counts().tolist() == [len(sentence.token) for sentence in sentences]
        assert data.by_key(sentences[1].docid) == sentences[1]


def test_an_index_from_before_an_option_holds_only_for_its_default(monkeypatch):
    forbid_building(monkeypatch)
    with pytest.raises(NameError, match="_build"):
        Dataset(TESTDATA / "index" / "entities-v1.conll2003", cache=False, quotes="remove")


def test_it_survives_copying_and_globs_pass_over_it(indexed, tmp_path, monkeypatch):
    (tmp_path / "copy").mkdir()
    for suffix in ("", ".rioidx"):
        shutil.copy(f"{indexed}{suffix}", tmp_path / "copy" / f"b{suffix}")
    forbid_building(monkeypatch)
    assert list(Dataset(f"{tmp_path}/copy/*", None)) == PAYLOADS


@pytest.mark.parametrize("payloads", [PAYLOADS[:-1], [*PAYLOADS, b""], PAYLOADS[::-1], []])
def test_other_content_raises_until_it_is_indexed_again(indexed, payloads):
    indexed.write_bytes(frame(*payloads))
    for _ in range(2):
        with pytest.raises(CorruptRecordError, match="recordio index"):
            Dataset(indexed, None)
    index_files(indexed)
    assert list(Dataset(indexed, None)) == payloads


def test_a_change_between_the_samples_raises_when_it_is_read(indexed):
    indexed.write_bytes(frame(*PAYLOADS[:30], PAYLOADS[31], PAYLOADS[30], *PAYLOADS[32:]))
    with pytest.raises(CorruptRecordError, match=r"record 30.*recordio index"):
        Dataset(indexed, None)[30]


def test_any_damage_to_it_raises(tmp_path):
    index_files(path := write(tmp_path / "a", PAYLOADS[:3]))
    intact = (sidecar := tmp_path / "a.rioidx").read_bytes()
    for at in range(len(intact)):
        for damaged in (intact[:at], intact[:at] + bytes([intact[at] ^ 1]) + intact[at + 1 :]):
            sidecar.write_bytes(damaged)
            with pytest.raises(RecordioError, match="recordio index"):
                Dataset(path, None)


def test_writers_renew_it(indexed):
    write(indexed, PAYLOADS[:5])
    assert len(load_sidecar(str(indexed))) == 5
    with recordio.RecordWriter(indexed, append=True) as out:
        out.write(b"more")
    assert len(load_sidecar(str(indexed))) == 6
    recordio.convert(TESTDATA / "sample.conllu", indexed)
    assert len(load_sidecar(str(indexed))) == 4


def test_a_rewritten_corpus_is_not_left_with_a_stale_one(tmp_path):
    index_files(path := shutil.copy(TESTDATA / "sample.conllu", tmp_path))
    with recordio.TextWriter(path) as out:
        out.write(Dataset(path)[1])
    assert len(Dataset(path)) == 1
    index_files(path)
    recordio.convert(TESTDATA / "sample.conllu", path)
    assert len(Dataset(path)) == 4


def test_a_failed_write_leaves_it_alone(indexed):
    before = os.stat(f"{indexed}.rioidx")
    with pytest.raises(recordio.UsageError):
        write(indexed, [b"a", None])
    assert os.stat(f"{indexed}.rioidx") == before
    assert len(Dataset(indexed, None)) == 400


@pytest.mark.parametrize("on_workers", [False, True])
@pytest.mark.parametrize("was_indexed", [False, True])
def test_a_shard_set_gets_the_indexes_that_the_old_one_had(tmp_path, on_workers, was_indexed):
    recordio.convert(TESTDATA / "sample.conllu", tmp_path / "a@3.gz")
    if was_indexed:
        index_files(tmp_path / "a@3.gz")
    with ThreadPoolExecutor(1) as pool:
        sources, executor = [TESTDATA / "sample.conllu"] * 2, pool if on_workers else None
        recordio.convert(sources, tmp_path / "a@2.gz", overwrite=True, executor=executor)
    counts = [len(load_sidecar(str(path.with_suffix("")))) for path in tmp_path.glob("*.rioidx")]
    assert (len(counts), sum(counts)) == ((2, 8) if was_indexed else (0, 0))


@pytest.mark.parametrize(("name", "files"), [("{}.tfrecord", 1), ("{}@2.tfrecord", 2)])
def test_a_split_renews_the_indexes_of_its_parts(indexed, tmp_path, name, files):
    recordio.split(indexed, tmp_path / name)
    index_files(tmp_path / name.format("dev"))
    recordio.split(indexed, tmp_path / name, {"train": 2, "dev": 1, "test": 1}, overwrite=True)
    counts = [len(load_sidecar(str(path))) for path in tmp_path.glob("dev*.tfrecord")]
    assert (len(counts), sum(counts)) == (files, 100)
    assert len(list(tmp_path.glob("t*.rioidx"))) == 2 * files  # the parts are replaced as one set
