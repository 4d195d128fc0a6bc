import io
import os

import pytest

import recordio
from recordio.documents import ReadSettings
from recordio.jobs.convert import convert_sources
from recordio.jobs.destination import WriteSettings
from recordio.jobs.sources import Sources
from support import Trickle
from support.records import frame

PAYLOADS = [b"%04d" % number for number in range(100)]  # 20 bytes each, framed


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, data=frame(*PAYLOADS), **settings):  # noqa: B008
    source = Trickle(data, 333) if isinstance(data, bytes) else data
    convert_sources(Sources(source, ReadSettings()), name, WriteSettings(**settings))


def shards():
    return {name: list(recordio.RecordReader(name)) for name in sorted(os.listdir())}


def test_a_stream_becomes_consecutive_runs_of_about_equal_size():
    write("a@3.tfrecord.gz")
    names = [f"a-0000{number}-of-00003.tfrecord.gz" for number in range(3)]
    assert shards() == dict(zip(names, [PAYLOADS[:34], PAYLOADS[34:67], PAYLOADS[67:]], strict=True))
    with open(names[0], "rb") as first:
        assert first.read(2) == b"\x1f\x8b"


def test_a_shard_size_decides_their_number():
    write("a.tfrecord", shard_size=1000)
    assert shards() == {
        "a-00000-of-00002.tfrecord": PAYLOADS[:50],
        "a-00001-of-00002.tfrecord": PAYLOADS[50:],
    }


def test_with_too_few_records_the_last_shards_are_empty():
    write("a@3", frame(b"only"))
    assert list(shards().values()) == [[b"only"], [], []]


@pytest.mark.parametrize("name", ["a@2", "a@3"])
def test_replacing_a_set_needs_overwrite_and_leaves_none_of_it(name):
    write("a@2", frame(b"old", b"old"))
    with pytest.raises(recordio.UsageError, match="--overwrite"):
        write(name)
    write(name, overwrite=True)
    assert list(recordio.RecordReader("a-*")) == PAYLOADS


@pytest.mark.parametrize(("name", "size"), [("a@2", None), ("a", 300)])
def test_a_failed_write_leaves_the_old_set_and_nothing_else(name, size):
    write("a@2", frame(b"old", b"old"))
    before = shards()
    with pytest.raises(recordio.TruncatedError):
        write(name, io.BytesIO(frame(*PAYLOADS)[:-1]), overwrite=True, shard_size=size)
    assert shards() == before


@pytest.mark.parametrize(("name", "size"), [("a@3", None), ("a", 300)])
def test_a_set_is_not_replaced_by_one_made_from_it(name, size):
    write("a@2")
    with pytest.raises(recordio.UsageError, match="also the output"):
        write(name, "a@2", overwrite=True, shard_size=size)
