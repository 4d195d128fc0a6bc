"""The path that any fsspec file system takes: here one in memory, and FTP, which can neither copy nor be shared."""

import os
import random

import fsspec
import pytest
from fsspec.registry import known_implementations

import recordio
from recordio.jobs.index import index_files
from recordio.storage import expand_places, name_of, storage_of
from recordio.storage.remote import general
from recordio.streams import Output, open_stream
from support import TESTDATA, servers

SAMPLE = TESTDATA / "sample.conllu"
FTP_SERVER = """
import logging, sys, threading
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.servers import FTPServer

logging.basicConfig(level=logging.ERROR)
FTPHandler.authorizer = DummyAuthorizer()
FTPHandler.authorizer.add_user("me", "SECRET", {folder!r}, perm="elradfmw")
server = FTPServer(("127.0.0.1", 0), FTPHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.address[1], flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def ftp(tmp_path_factory):
    with servers.server_process(FTP_SERVER.format(folder=str(tmp_path_factory.mktemp("ftp")))) as address:
        yield address.replace("http://", "ftp://me:SECRET@")


@pytest.fixture(params=["memory", "file", "ftp"])
def folder(request, tmp_path):
    root = {"memory": "memory://root", "file": f"file://{tmp_path}"}.get(request.param)
    url = f"{root or request.getfixturevalue('ftp')}/{os.urandom(4).hex()}"
    storage_of(url).make_folder(url)
    return url


def write(url, data):
    with Output(url) as out:
        out.write(data)


def test_shards_are_written_replaced_indexed_and_read(folder):
    recordio.convert([SAMPLE, SAMPLE], f"{folder}/a@3.tfrecord")
    recordio.convert(SAMPLE, f"{folder}/a@2.tfrecord", overwrite=True)
    index_files(f"{folder}/a-*")
    assert storage_of(folder).names_in(folder) == [
        f"a-0000{shard}-of-00002.tfrecord{suffix}" for shard in (0, 1) for suffix in ("", ".rioidx")
    ]
    sentences = list(recordio.TextReader(SAMPLE))
    assert list(recordio.ProtoRecordReader(folder)) == sentences
    assert list(recordio.Dataset(f"{folder}/a@2.tfrecord")[::-1]) == sentences[::-1]


@pytest.mark.parametrize("size", [0, 1000, 3500])
def test_a_file_appears_when_complete_and_is_read_in_blocks(folder, monkeypatch, size):
    monkeypatch.setattr(general, "FIRST_BLOCK", 1000)
    data = random.Random(0).randbytes(size)
    write(f"{folder}/a", data)
    out = Output(f"{folder}/a")
    out.write(b"other")
    out.abort()
    assert storage_of(folder).names_in(folder) == ["a"]
    with open_stream(*expand_places(f"{folder}/*")) as source:
        assert (source.size, source.read(1 << 30)) == (size, data)


def test_a_missing_file_is_named_without_the_password(folder):
    with pytest.raises(FileNotFoundError) as caught:
        recordio.Dataset(f"{folder}/absent")
    assert caught.value.filename == f"{folder}/absent".replace("me:SECRET@", "")


def test_a_file_that_is_replaced_between_two_blocks_raises(monkeypatch, pauses):
    monkeypatch.setattr(general, "FIRST_BLOCK", 1000)
    files = fsspec.filesystem("memory")
    files.pipe_file("changing", b"a" * 5000)
    read = type(files).cat_file

    def replace_and_read(self, path, start, end):
        if start == 1000:
            files.pipe_file("changing", b"b" * 5000)
        return read(self, path, start, end)

    monkeypatch.setattr(type(files), "cat_file", replace_and_read)
    with (
        pytest.raises(recordio.RecordioError, match="has changed"),
        open_stream("memory://changing") as source,
    ):
        source.read(1 << 30)


def test_a_container_is_no_secret():
    url = "abfs://corpora@lab.dfs.core.windows.net/a"
    assert name_of(url + "?sig=SECRET") == url


def test_a_missing_package_is_named(monkeypatch):
    entry = {"class": "no_such_package.Files", "err": "Install lakefiles to access the lake"}
    monkeypatch.setitem(known_implementations, "lake", entry)
    with pytest.raises(recordio.RecordioError, match=r"lake://a/b: .*Install lakefiles"):
        expand_places("lake://a/b")
    with pytest.raises(recordio.UsageError, match="fsspec knows no htps://"):
        expand_places("htps://a/b")
