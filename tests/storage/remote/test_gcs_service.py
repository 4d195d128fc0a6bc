"""Against a server that answers as Cloud Storage's documentation says, with a dummy token."""

import contextlib
import gzip
from datetime import datetime

import aiohttp
import pytest

import recordio
from recordio.storage import expand_places
from recordio.storage.remote import http, reply, upload
from recordio.streams import Output, open_stream
from support import TESTDATA, servers
from support.google_storage import GoogleStorage
from support.records import frame

SAMPLE = TESTDATA / "sample.conllu"


@pytest.fixture
def gcs(configure):
    with GoogleStorage() as server, servers.environment(servers.google_settings(server.endpoint)):
        from google.oauth2.credentials import Credentials

        configure("gs", token=Credentials("dummy", expiry=datetime(2100, 1, 1)), endpoint_url=server.endpoint)
        yield server


def read(url):
    with open_stream(url) as source:
        return source.read(1 << 30)


@pytest.mark.parametrize("name", ["a.tfrecord", "d/a@2.tfrecord"])
def test_an_object_admin_writes_to_an_empty_bucket(gcs, name):
    recordio.convert(SAMPLE, gcs / name)
    assert list(recordio.Dataset(gcs / name)) == list(recordio.TextReader(SAMPLE))
    assert gcs.tokens == {"Bearer dummy"}


def test_a_missing_bucket_is_found_before_any_work(gcs):
    with pytest.raises(FileNotFoundError, match="no such bucket"):
        Output("gs://absent/a")


def test_an_account_that_may_only_create_writes_a_file(gcs):
    gcs.role = "creator"
    recordio.convert(SAMPLE, gcs / "a.conllu")
    assert gcs.files == {"a.conllu": SAMPLE.read_bytes()}
    with pytest.raises(PermissionError, match=r"storage\.objects\.delete"):
        recordio.convert(SAMPLE, gcs / "a.conllu")
    with pytest.raises(PermissionError, match=r"storage\.objects\.get"):
        read(gcs / "a.conllu")


def test_an_upload_in_parts_is_completed_or_cancelled(gcs, monkeypatch):
    monkeypatch.setattr(upload, "PART_SIZE", 1 << 18)
    gcs.role = "creator"
    for name, end in (("a", Output.close), ("b", Output.abort)):
        out = Output(gcs / name)
        out.write(b"data" * 200_000)
        end(out)
    assert (gcs.files, gcs.uploads) == ({"a": b"data" * 200_000}, {})


@pytest.mark.parametrize("count", [2, 64])
def test_an_account_that_may_only_get_opens_a_shard_set(gcs, count):
    for shard in range(count):
        gcs[f"a-{shard:05}-of-{count:05}"] = frame(b"%d" % shard)
    gcs.role = "reader"
    assert list(recordio.Dataset(gcs / f"a@{count}", None)) == [b"%d" % shard for shard in range(count)]
    with pytest.raises(PermissionError, match=r"storage\.objects\.list"):
        expand_places(gcs / "a-*")


def test_an_object_stored_with_content_encoding_is_read_unpacked(gcs):
    gcs["a.conllu"], gcs.cuts = gzip.compress(SAMPLE.read_bytes()), iter([100])
    gcs.gzipped.add("a.conllu")
    assert read(gcs / "a.conllu") == SAMPLE.read_bytes()
    assert list(recordio.Dataset(gcs / "a.conllu")[::-1]) == list(recordio.TextReader(SAMPLE))[::-1]


def test_an_empty_object_is_read_in_silence(gcs, caplog):
    gcs["a"] = b""
    assert (list(recordio.RecordReader(gcs / "a")), len(recordio.Dataset(gcs / "a", None))) == ([], 0)
    assert caplog.text == ""


def test_a_stalled_broken_or_throttled_read_goes_on(gcs, monkeypatch, pauses):
    monkeypatch.setattr(http, "TIMEOUT", aiohttp.ClientTimeout(sock_read=0.3))
    gcs["a"], gcs.stalls, gcs.statuses, gcs.cuts = b"data" * 100, 1, iter([429, 503]), iter([50])
    assert read(gcs / "a") == b"data" * 100
    assert len(pauses) >= 4


def test_a_new_generation_is_noticed(gcs):
    gcs["a"], gcs.cuts = b"data" * 100, iter([50])
    gcs.after_cut = lambda: gcs.__setitem__("a", b"DATA" * 100)
    with pytest.raises(recordio.RecordioError, match="has changed"):
        read(gcs / "a")


def test_open_readers_never_keep_another_waiting(gcs, monkeypatch):
    monkeypatch.setattr(reply, "BYTES_AHEAD", 100)
    gcs["a"] = b"data" * 400_000
    with contextlib.ExitStack() as stack:
        assert [stack.enter_context(open_stream(gcs / "a")).read(4) for _ in range(105)] == [b"data"] * 105
