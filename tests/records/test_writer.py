import bz2
import gzip
import io
import lzma
import os
import zlib
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.protobuf import descriptor_pb2
from hypothesis import given
from hypothesis import strategies as st

import recordio
from support.records import delivered, frame
from support.zstd import zstd


def write(place, payloads, **options):
    with recordio.RecordWriter(place, **options) as out:
        for payload in payloads:
            out.write(payload)


def fail_after(place, payloads, **options):
    def failing():
        yield from payloads
        raise KeyError

    with pytest.raises(KeyError):
        write(place, failing(), **options)


def test_the_worked_examples_of_the_format():
    out = io.BytesIO()
    write(out, [b"", b"hello"])
    assert (
        out.getvalue().hex()
        == "000000000000000029039807d8ea82a2" + "0500000000000000eab2043e68656c6c6fbb1f1c19"
    )


@given(st.lists(st.binary(max_size=5000), max_size=6), st.sampled_from([bytes, bytearray, memoryview]))
def test_checksums_agree_with_an_independent_crc(payloads, kind):
    out = io.BytesIO()
    write(out, map(kind, payloads))
    assert out.getvalue() == frame(*payloads)


@pytest.mark.parametrize(
    ("name", "decompress"),
    [("a", bytes), ("a.gz", gzip.decompress), ("a.zlib", zlib.decompress), ("a.bz2", bz2.decompress),
     ("a.xz", lzma.decompress), ("a.ZST", zstd.decompress)],
)  # fmt: skip
@pytest.mark.parametrize("sizes", [[], [5, 700_000, 0, 70_000, 300, 300_000, 9]])
def test_the_name_chooses_the_compression(tmp_path, name, decompress, sizes):
    payloads = [b"x" * size for size in sizes]
    write(tmp_path / name, payloads)
    assert decompress((tmp_path / name).read_bytes()) == frame(*payloads)
    assert list(recordio.RecordReader(tmp_path / name)) == payloads


def test_gzip_members_end_on_record_boundaries():
    out = io.BytesIO()
    write(out, [b"%d" % number * 300 for number in range(400)], compression="GZIP")
    rest, members = out.getvalue(), 0
    while rest:
        member = zlib.decompressobj(31)
        assert delivered(member.decompress(rest))[1] is None
        rest, members = member.unused_data, members + 1
    assert members == 6  # 333,400 bytes in members of 64 KiB


def test_a_wrong_compression_lists_the_right_ones(tmp_path):
    with pytest.raises(recordio.UsageError, match="gzip, zlib"):
        recordio.RecordWriter(tmp_path / "a", compression="snappy")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a", "a.gz", "a.zst"])
def test_append_adds_to_a_file_or_creates_it(tmp_path, name):
    write(tmp_path / name, [b"one"], append=True)
    write(tmp_path / name, [b"two"], append=True)
    assert list(recordio.RecordReader(tmp_path / name)) == [b"one", b"two"]


def test_append_follows_the_content_and_not_the_name(tmp_path):
    (tmp_path / "a.tfrecord").write_bytes(gzip.compress(frame(b"one")))
    write(tmp_path / "a.tfrecord", [b"two"], append=True)
    assert gzip.decompress((tmp_path / "a.tfrecord").read_bytes()) == frame(b"one", b"two")


@pytest.mark.parametrize(
    "old", [frame(b"one", b"two")[:-1], zlib.compress(frame(b"one")), b"some text\nmore text\n"]
)
def test_append_refuses_a_file_where_the_records_would_be_lost(tmp_path, old):
    (tmp_path / "a").write_bytes(old)
    with pytest.raises(recordio.RecordioError):
        write(tmp_path / "a", [b"new"], append=True)
    assert (tmp_path / "a").read_bytes() == old


def test_two_writers_cannot_append_at_once(tmp_path):
    write(tmp_path / "a", [b"one"])
    with recordio.RecordWriter(tmp_path / "a", append=True), pytest.raises(OSError, match="Another writer"):
        recordio.RecordWriter(tmp_path / "a", append=True)


@pytest.mark.parametrize("append", [False, True])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, append):
    write(tmp_path / "a", [b"old"])
    fail_after(tmp_path / "a", [bytes(400_000)] * 3, append=append)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [frame(b"old")]


@pytest.mark.parametrize("compression", ["none", "gzip", "zlib"])
def test_a_failure_on_a_stream_makes_its_reader_raise(compression):
    out = io.BytesIO()
    fail_after(out, [b"one", b"two"], compression=compression)
    payloads, error = delivered(out.getvalue())
    assert payloads == [b"one", b"two"]
    assert isinstance(error, recordio.TruncatedError)


def test_writing_after_close_raises(tmp_path):
    with recordio.RecordWriter(tmp_path / "a") as out:
        pass
    with pytest.raises(recordio.UsageError, match="closed"):
        out.write(b"late")


@pytest.mark.parametrize("payload", ["text", [1]])
def test_a_payload_that_is_no_bytes_is_refused(payload):
    with pytest.raises(recordio.UsageError, match=f"not {type(payload).__name__}"):
        write(io.BytesIO(), [payload])


def test_a_record_over_the_limit_is_refused():
    with pytest.raises(recordio.FormatError, match="max_record_size"):
        write(io.BytesIO(), [b"12345"], max_record_size=4)


def test_a_writer_that_is_never_closed_says_so_and_leaves_nothing(tmp_path, caplog):
    recordio.RecordWriter(tmp_path / "a").write(b"one")
    assert "never closed" in caplog.text
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("compression", ["none", "gzip"])
@pytest.mark.parametrize("repeats", [1, 40_000])
def test_any_buffer_is_written_as_its_bytes(compression, repeats):
    numbers = array("i", [1, 2, 3, 4]) * repeats
    payloads = [b"first", numbers.tobytes(), bytearray(numbers), numbers, memoryview(numbers)[::2], b"last"]
    out = io.BytesIO()
    with recordio.RecordWriter(out, compression=compression) as writer:
        for payload in payloads:
            writer.write(payload)
    written = out.getvalue() if compression == "none" else gzip.decompress(out.getvalue())
    assert written == frame(*map(bytes, payloads))


@pytest.mark.parametrize("payload", [5, None, "text"])
def test_what_is_no_buffer_is_refused(payload):
    with recordio.RecordWriter(io.BytesIO()) as writer, pytest.raises(recordio.UsageError, match="is bytes"):
        writer.write(payload)


def test_a_writer_makes_shard_sets(tmp_path):
    with recordio.RecordWriter(tmp_path / "a@3.gz") as writer:
        for number in range(9):
            writer.write(b"%d" % number)
    assert [list(recordio.RecordReader(path)) for path in sorted(tmp_path.iterdir())] == [
        [b"0", b"1", b"2"],
        [b"3", b"4", b"5"],
        [b"6", b"7", b"8"],
    ]
    with pytest.raises(recordio.UsageError, match="cannot be appended"):
        recordio.RecordWriter(tmp_path / "a@3.gz", append=True)
    with pytest.raises(recordio.UsageError, match="holds records"):
        recordio.TextWriter(tmp_path / "b@3.conllu")


@pytest.mark.compiled_only
@pytest.mark.parametrize("name", ["a", "a.gz", "a@2"])
def test_threads_may_share_a_writer(tmp_path, name):
    def payloads(thread):
        return [bytes([thread, number]) * (200_000 if number % 3 else 40_000) for number in range(30)]

    with recordio.RecordWriter(tmp_path / name) as writer, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda thread: [writer.write(payload) for payload in payloads(thread)], range(4)))
    found = sorted(recordio.RecordReader(tmp_path / name), key=lambda payload: payload[0])
    is_complete = found == [payload for thread in range(4) for payload in payloads(thread)]
    assert is_complete


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("ending", ["close", "abort"])
@pytest.mark.parametrize(
    ("kind", "name"), [("ProtoRecord", "a"), ("ProtoRecord", "a@2"), ("Text", "a.conllu")]
)
def test_a_forked_child_cannot_write_to_its_parents_writer_or_end_it(tmp_path, kind, name, ending):
    sentence = recordio.Sentence(token=[{"word": "Hi"}])
    with getattr(recordio, f"{kind}Writer")(tmp_path / name) as writer:
        writer.write(sentence)
        if not (child := os.fork()):
            try:
                writer.write(sentence)
            except recordio.UsageError:
                getattr(writer, ending)()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        writer.write(sentence)
    assert recordio.count(tmp_path / name) == 2


def test_after_a_failed_write_no_later_call_passes_for_a_success():
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError("no space")

    writer = recordio.RecordWriter(Full())
    with pytest.raises(OSError, match="no space"):
        writer.write(bytes(400_000))
    with pytest.raises(recordio.UsageError, match="closed"):
        writer.write(b"small")
    with pytest.raises(recordio.RecordioError, match="earlier write failed"):
        writer.close()


def test_a_message_without_a_required_field_is_refused_and_left_out():
    part, out = descriptor_pb2.UninterpretedOption.NamePart, io.BytesIO()
    with recordio.ProtoRecordWriter(out, part) as writer:
        with pytest.raises(recordio.FormatError, match="lacks required fields: is_extension"):
            writer.write(part(name_part="a"))
        writer.write(part(name_part="b", is_extension=True))
    assert out.getvalue() == frame(b"\n\x01b\x10\x01")


@pytest.mark.parametrize("name", ["a.tfrecord", "a.tfrecord.gz"])
def test_append_refuses_another_kind_of_message(tmp_path, name):
    example = recordio.Example()
    example.features.feature["x"].int64_list.value.append(1)
    messages = [recordio.Sentence(docid="d", token=[recordio.Token(word="a")]), example]
    for old, new in (messages, messages[::-1]):
        for append in (False, True):
            with recordio.ProtoRecordWriter(tmp_path / name, type(old), append=append) as out:
                out.write(old)
        with pytest.raises(recordio.UsageError, match=f"holds {type(old).__name__} records"):
            recordio.ProtoRecordWriter(tmp_path / name, type(new), append=True)
        assert len(list(recordio.ProtoRecordReader(tmp_path / name, type(old)))) == 2
