"""Jobs other than convert on an executor. tests/jobs/test_cluster.py has convert, and the plan's hard cases."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

import recordio
from recordio.jobs import sources as sources_module
from recordio.jobs.index import index_files
from recordio.jobs.sources import Sources
from recordio.training.lexicon import write_lexicon
from support import TESTDATA
from support.messages import build
from support.records import converted, frame

SAMPLE = (TESTDATA / "sample.conllu").read_bytes()
EXAMPLE = build(
    recordio.Example, features={"feature": {"n": {"int64_list": {"value": [1, 2]}}}}
).SerializeToString()


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        yield executor


@pytest.fixture(autouse=True)
def paths(tmp_path, monkeypatch):
    monkeypatch.setattr(sources_module, "SHARE_SIZE", 4000)
    contents = {
        "a.conllu": SAMPLE * 10 + SAMPLE.replace(b"\t0\troot", b"\t1\troot").replace(b"NOUN", b"NAME"),
        "b.tfrecord": converted(SAMPLE * 10),
        "c.tfrecord": converted(SAMPLE * 3) + frame(*[EXAMPLE] * 500),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    return [str(tmp_path / name) for name in contents]


def test_verify_finds_the_faults_of_a_local_run(paths, processes):
    local, remote = recordio.verify(paths), recordio.verify(paths, executor=processes)
    assert len(local.faults) > 500
    assert (remote.records, [*map(str, remote.faults)]) == (local.records, [*map(str, local.faults)])


def test_stats_are_those_of_a_local_run(paths, processes):
    assert recordio.stats(paths, executor=processes) == recordio.stats(paths)


def test_the_lexicon_is_that_of_a_local_run(paths, processes, tmp_path):
    for folder, executor in (("local", None), ("remote", processes)):
        write_lexicon(Sources.of(paths[:2]), str(tmp_path / folder), executor=executor)
    local, remote = (
        {path.name: path.read_bytes() for path in tmp_path.glob(f"{one}/*")} for one in ("local", "remote")
    )
    assert b"NAME" in local["category-map"]
    assert remote == local


def test_indexes_are_those_of_a_local_run(paths, processes):
    index_files(paths)
    local = [Path(f"{path}.rioidx").read_bytes() for path in paths]
    for path in paths:
        Path(f"{path}.rioidx").unlink()
    index_files(paths, executor=processes)
    assert [Path(f"{path}.rioidx").read_bytes() for path in paths] == local
