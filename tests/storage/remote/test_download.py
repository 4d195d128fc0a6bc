import base64
import contextlib
import io
import itertools
import os
import pickle
import random
import time

import pytest

from recordio import RecordioError, RecordReader, UsageError, convert
from recordio.storage import expand_places
from recordio.storage.remote import download, reply
from recordio.streams import open_stream
from support.records import frame

DATA = b"data" + random.Random(0).randbytes(300_000)
EVERY_SERVER = pytest.mark.parametrize(
    ("ranges", "framing", "validator"),
    list(itertools.product((True, False), ("length", "chunks", "none"), ("ETag", "Last-Modified", None))),
)


@pytest.fixture(autouse=True)
def served(web, pauses):
    web["a"] = DATA


def read(url):
    with open_stream(url) as source:
        return source.read(1 << 30)


@EVERY_SERVER
def test_dropped_connections_are_resumed(web, ranges, framing, validator):
    web.ranges, web.framing, web.validator = ranges, framing, validator
    web.cuts = iter([50_000, 0, 20_000, 120_000])
    assert read(web / "a") == DATA
    assert len(web.served) > 4


@EVERY_SERVER
def test_an_empty_file_is_empty(web, ranges, framing, validator):
    web.ranges, web.framing, web.validator = ranges, framing, validator
    web["empty"] = b""
    assert read(web / "empty") == b""


@EVERY_SERVER
@pytest.mark.parametrize("other", [DATA[::-1], DATA[:1000]], ids=["as long", "shorter"])
def test_a_file_that_changes_between_connections_raises(web, ranges, framing, validator, other):
    web.ranges, web.framing, web.validator = ranges, framing, validator
    web.cuts = iter([100_000])
    web.after_cut = lambda: web.__setitem__("a", other)
    with pytest.raises((RecordioError, ConnectionError), match=r"has changed|closed early"):
        read(web / "a")


def test_a_whole_file_takes_one_request(web):
    assert read(web / "a") == DATA
    assert web.served == [("a", len(DATA))]


def test_resuming_goes_on_for_as_long_as_it_brings_bytes_and_fetches_none_twice(web):
    web.cuts = itertools.repeat(10_000)
    assert read(web / "a") == DATA
    assert sum(size for _, size in web.served) == len(DATA)


def test_a_server_may_send_less_of_a_range(web):
    web.largest_range, web.validator = 7000, None
    assert read(web / "a") == DATA


@pytest.mark.parametrize(("ranges", "framing"), [(True, "length"), (True, "none"), (False, "chunks")])
def test_a_connection_that_keeps_dropping_never_looks_like_the_end(web, ranges, framing):
    web.ranges, web.framing = ranges, framing
    web.cuts = itertools.chain([1000], itertools.repeat(0))
    with pytest.raises(ConnectionError, match="gave up at byte 1000 after 8 attempts"):
        read(web / "a")


def test_a_busy_server_is_asked_again_but_not_for_ever(web):
    web.statuses = iter([503, 429, 500])
    assert read(web / "a") == DATA
    web.statuses = itertools.repeat(503)
    with pytest.raises(ConnectionError, match="503 Service Unavailable; gave up after 8"):
        read(web / "a")


def test_what_is_missing_or_forbidden_raises_as_for_a_path(web):
    with pytest.raises(FileNotFoundError):
        expand_places(web / "b")
    with pytest.raises(PermissionError, match="403"):
        expand_places(web / "a?wrong=1")


def test_a_query_is_sent_as_spelled_also_after_a_redirect_and_is_no_glob(web):
    web.query = "sig=a%2Fb%3D%7E*?[x]&b=%2a"
    web["moved"], web["é b"] = web / f"a?{web.query}", b"other"
    assert expand_places(web / f"a?{web.query}") == [web / f"a?{web.query}"]
    assert read(web / f"a?{web.query}") == read(web / "moved") == DATA
    assert read(web / f"é b?{web.query}") == b"other"


def test_a_password_in_the_url_is_sent(web):
    web.authorization = "Basic " + base64.b64encode(b"me:p@ss").decode()
    assert read((web / "a").replace("//", "//me:p%40ss@")) == DATA


def test_each_shard_of_a_set_gets_the_query(web):
    web.query = "token=a@2.b"
    web["s-00000-of-00002.gz"] = web["s-00001-of-00002.gz"] = b""
    assert expand_places(web / "s@2.gz?token=a@2.b") == [
        web / f"s-0000{shard}-of-00002.gz?token=a@2.b" for shard in (0, 1)
    ]


def test_a_glob_on_a_web_server_is_explained(web):
    with pytest.raises(UsageError, match="cannot be searched"):
        expand_places(web / "*.gz")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_parent_and_forked_child_both_read_on(web):
    web["large"] = data = DATA * 60
    with open_stream(web / "large") as source:
        head = source.read(10)
        if not (child := os.fork()):
            try:
                os._exit(head + source.read(1 << 30) != data)
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert head + source.read(1 << 30) == data


@pytest.mark.parametrize("scheme", ["http", "s3"])
def test_open_readers_never_keep_another_waiting(web, bucket, monkeypatch, scheme):
    monkeypatch.setattr(reply, "BYTES_AHEAD", 100)
    bucket["a"] = DATA * 3
    web["a"] = DATA * 3
    with contextlib.ExitStack() as stack:
        url = (web if scheme == "http" else bucket) / "a"
        heads = [stack.enter_context(open_stream(url)).read(4) for _ in range(110)]
    assert heads == [b"data"] * 110


def test_a_slow_reader_holds_little_and_gets_all(web, monkeypatch):
    monkeypatch.setattr(reply, "PIECE_SIZE", 1000)
    monkeypatch.setattr(reply, "BYTES_AHEAD", 5000)
    with download.Download(web / "a") as source:
        head = source.read(10)
        time.sleep(0.1)
        assert source._reply._received <= 7000
        assert head + source.readall() == DATA


@pytest.fixture
def parts(web):
    for number in range(9):
        web[f"part{number}"] = frame(b"%d" % number) * 2
    return [web / f"part{number}" for number in range(9)]


def test_the_next_files_are_fetched_while_one_is_read(web, parts):
    with RecordReader(parts) as reader:
        web.served.clear()
        assert list(itertools.islice(reader, 7))[-1] == b"3"
        for _ in range(500):
            if len(web.served) >= 7:
                break
            time.sleep(0.01)
        assert sorted(name for name, _ in web.served) == [f"part{number}" for number in range(7)]
        assert list(reader) == [b"3", *(b"%d" % number for number in range(4, 9) for _ in range(2))]
    assert len(web.served) == 9


def test_a_look_at_the_first_file_asks_for_no_other(web, parts):
    with RecordReader(parts) as reader:
        web.served.clear()
        assert next(reader) == b"0"
    assert [name for name, _ in web.served] == ["part0"]


def test_a_file_that_fails_ahead_of_the_reader_raises_in_its_turn(web, parts):
    reader, seen = RecordReader(parts), []
    del web.files["part5"]
    with pytest.raises(FileNotFoundError, match="part5"):
        seen.extend(reader)
    assert seen == [b"%d" % number for number in range(5) for _ in range(2)]


def test_local_and_remote_inputs_keep_their_order_when_connections_drop(web, parts, tmp_path):
    (tmp_path / "local").write_bytes(frame(b"local"))
    web.cuts = iter([20, 3, 20, 0, 20])
    out = io.BytesIO()
    convert([*parts[:4], tmp_path / "local", *parts[4:]], out, to_format="tfrecord")
    files = [web.files[f"part{number}"] for number in range(9)]
    assert out.getvalue() == b"".join([*files[:4], frame(b"local"), *files[4:]])


def test_an_error_in_a_file_that_was_fetched_ahead_can_be_pickled(web, parts):
    web["part1"] = frame(b"1") + b"x" * 20
    with pytest.raises(RecordioError) as caught:
        list(RecordReader(parts))
    assert pickle.loads(pickle.dumps(caught.value)).path == parts[1]
