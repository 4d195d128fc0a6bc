"""Against an emulator, anonymously. What it does not know is in test_gcs_service.py."""

import random
from unittest import mock

import pytest

import recordio
from recordio.jobs.index import index_files
from recordio.storage import storage_of
from recordio.storage.remote import upload
from recordio.streams import Output, open_stream
from support import TESTDATA, servers

SAMPLE = TESTDATA / "sample.conllu"
EMULATOR = """
import sys
from gcp_storage_emulator.server import create_server

server = create_server("127.0.0.1", 0, in_memory=True, default_bucket="bucket")
server.start()
print(server._api._httpd.server_port, flush=True)
sys.stdin.read()
server.stop()
"""


@pytest.fixture(scope="module", autouse=True)
def emulator():
    with (
        servers.server_process(EMULATOR) as endpoint,
        servers.environment(servers.google_settings(endpoint)),
        mock.patch.dict("recordio.storage.remote.services._services", clear=True),
        mock.patch.dict(
            "fsspec.config.conf", {"gs": {"token": "anon", "endpoint_url": endpoint}}, clear=True
        ),
    ):
        yield


def test_shards_are_written_indexed_and_read():
    recordio.convert(SAMPLE, "gs://bucket/d/a@2.tfrecord")
    index_files("gs://bucket/d/a-*")
    assert storage_of("gs://bucket").names_in("gs://bucket/d") == [
        f"a-0000{shard}-of-00002.tfrecord{suffix}" for shard in (0, 1) for suffix in ("", ".rioidx")
    ]
    sentences = list(recordio.TextReader(SAMPLE))
    assert list(recordio.ProtoRecordReader("gs://bucket/d/*")) == sentences
    assert list(recordio.Dataset("gs://bucket/d/a@2.tfrecord")[::-1]) == sentences[::-1]


def test_a_large_object_goes_in_parts_and_appears_only_when_complete(monkeypatch):
    monkeypatch.setattr(upload, "PART_SIZE", 1 << 18)
    url, data = "gs://bucket/large", random.Random(0).randbytes(1_000_000)
    with Output(url) as out:
        out.write(data)
        out.finish()
        assert not storage_of(url).exists(url)
    with open_stream(url) as source:
        assert source.read(1 << 30) == data
