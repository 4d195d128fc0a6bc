import contextlib
import os
import random
import re

import pytest

from recordio import (
    ProtoRecordReader,
    RecordioError,
    RecordReader,
    RecordWriter,
    TextReader,
    UsageError,
    convert,
)
from recordio.storage import expand_places, storage_of
from recordio.storage.folders import output_folder
from recordio.storage.remote import s3, storage, upload
from recordio.storage.shards import parse_shard_set
from recordio.streams import Output, open_stream
from recordio.streams.sharded_output import ShardedOutput
from support import TESTDATA, run

PART = 5 << 20  # the least that S3 takes
LARGE = random.Random(0).randbytes(2 * PART + 1000)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(upload, "PART_SIZE", PART)


def write(url, data, failure=None):
    with Output(url) as out:
        for start in range(0, len(data), 700_000):
            out.write(data[start : start + 700_000])
        if failure:
            raise failure


@pytest.mark.parametrize("size", [0, 10, PART, 2 * PART, len(LARGE)])
def test_an_object_appears_when_complete_and_reads_back(bucket, size):
    with Output(bucket / "a b/é+%20[1].bin") as out:
        out.write(LARGE[:size])
        out.finish()
        assert bucket.names() == []
    assert bucket["a b/é+%20[1].bin"] == LARGE[:size]
    assert bucket.unfinished_uploads() == []
    with open_stream(*expand_places(bucket / "a b/é+%20[1].bin")) as source:
        assert (source.size, source.read(1 << 30)) == (size, LARGE[:size])


@pytest.mark.parametrize("size", [10, len(LARGE)])
def test_an_interrupted_writer_leaves_the_old_object_and_no_parts(bucket, size):
    bucket["a"] = b"old"
    with pytest.raises(KeyboardInterrupt):
        write(bucket / "a", LARGE[:size], KeyboardInterrupt)
    assert (bucket["a"], bucket.unfinished_uploads()) == (b"old", [])


@pytest.mark.parametrize("step", [r"POST .*uploads", "partNumber=1", "partNumber=3", "POST .*uploadId"])
def test_a_refused_upload_leaves_no_object_and_no_parts(bucket, step):
    bucket.server.requests(refuse=step)
    with pytest.raises(PermissionError, match=f"Access Denied: '{bucket / 'a'}'"):
        write(bucket / "a", LARGE)
    assert bucket.names() == bucket.unfinished_uploads() == []


def test_parts_grow_so_that_ten_thousand_hold_the_largest_object(bucket, monkeypatch):
    monkeypatch.setattr(upload, "PART_SIZE", 32 << 20)
    sizes = [upload.part_size(number) for number in range(10_000)]
    assert (sum(sizes) >= 5 << 40, max(sizes) <= 5 << 30) == (True, True)
    monkeypatch.setattr(upload, "PART_SIZE", PART)
    monkeypatch.setattr(upload, "EQUAL_PARTS", 1)
    write(bucket / "a", LARGE)
    assert sum("partNumber" in line for line, _ in bucket.server.requests()) == 2
    assert bucket["a"] == LARGE


@pytest.mark.parametrize("refused", ["", "partNumber=2", "POST .*uploadId"])
def test_a_copy_in_parts_is_completed_or_aborted(bucket, monkeypatch, refused):
    monkeypatch.setattr(s3, "COPIED_AT_ONCE", PART)
    bucket["a"], bucket["b"] = LARGE, b"old"
    bucket.server.requests(refuse=refused)
    with pytest.raises(PermissionError) if refused else contextlib.nullcontext():
        storage_of(bucket / "a").copy([(bucket / "a", bucket / "b")])
    assert (bucket["b"], bucket.unfinished_uploads()) == (b"old" if refused else LARGE, [])


def test_a_missing_bucket_is_found_before_any_work(s3_server):
    with pytest.raises(FileNotFoundError, match="no such bucket"):
        Output("s3://absent/a")


def test_globs_match_as_on_a_disk(bucket):
    for name in (
        "a1.gz",
        "a2.gz",
        "a2.gz.rioidx",
        "d/a3.gz",
        "d/e/a4.gz",
        ".a5.gz",
        ".d.partial/a6.gz",
        "f/",
    ):
        bucket[name] = b""
    for pattern, names in {
        "*": ["a1.gz", "a2.gz"],
        "a?.gz": ["a1.gz", "a2.gz"],
        "a[2-9]*": ["a2.gz"],
        "*/*.gz": ["d/a3.gz"],
        "**/a*.gz": ["a1.gz", "a2.gz", "d/a3.gz", "d/e/a4.gz"],
        ".a*": [".a5.gz"],
    }.items():
        assert expand_places(bucket / pattern) == [bucket / name for name in names]
    with pytest.raises(FileNotFoundError):
        expand_places(bucket / "z*")


@pytest.mark.parametrize("name", ["d", "d/", ""])
def test_a_folder_gives_its_data_files(bucket, name):
    bucket["d/a"] = bucket["d/README.md"] = b""
    assert expand_places(bucket / name) == [bucket / "d/a"]


@pytest.mark.parametrize("listed_from", [1, 64])
def test_a_missing_shard_is_named(bucket, monkeypatch, listed_from):
    monkeypatch.setattr(storage, "LISTED_FROM", listed_from)
    bucket["a-00000-of-00003"] = bucket["a-00002-of-00003"] = b""
    for pattern in ("a@3", "a-*"):
        with pytest.raises(FileNotFoundError, match="a-00001-of-00003"):
            expand_places(bucket / pattern)


def test_a_shard_set_is_replaced_only_on_request_and_leaves_no_staging(bucket):
    def write_set(name, **options):
        convert(bucket / "in.tfrecord", bucket / name, to_format="tfrecord", **options)

    with RecordWriter(bucket / "in.tfrecord") as out:
        for number in range(10):
            out.write(b"%d" % number)
    write_set("d/a@3.gz")
    with pytest.raises(UsageError):
        write_set("d/a@2.gz")
    write_set("d/a@2.gz", overwrite=True)
    assert bucket.names() == ["d/a-00000-of-00002.gz", "d/a-00001-of-00002.gz", "in.tfrecord"]
    assert list(RecordReader(bucket / "d/a@2.gz")) == [b"%d" % number for number in range(10)]


def test_a_failed_copy_leaves_the_new_set_under_the_name_that_the_command_gives(bucket):
    sample = TESTDATA / "sample.conllu"
    convert([sample, sample], bucket / "a@2.tfrecord")
    bucket.server.requests(refuse="PUT .*/a-00001")
    message = run("convert", sample, "-o", bucket / "a@2.tfrecord", "--overwrite", status=1).message
    folder = re.search(r"the new files are whole in (\S+)", message)[1]
    assert list(ProtoRecordReader(f"{folder}/*")) == list(TextReader(sample))


def test_removing_a_folder_ends_its_uploads_and_spares_its_neighbours(bucket):
    bucket["d/a"] = bucket["d/e/b"] = bucket["d2"] = b""
    for name in ("d/c", "d3"):
        bucket.client.create_multipart_upload(Bucket=bucket.name, Key=name)
    storage_of(bucket / "d").remove_folder(bucket / "d")
    assert (bucket.names(), bucket.unfinished_uploads()) == (["d2"], ["d3"])


def test_an_output_folder_is_filled_or_left_alone(bucket):
    def fill(data, failure=None, **options):
        with output_folder(bucket / "d", **options) as draft:
            write(os.path.join(draft, "a"), data)
            write(os.path.join(draft, "b"), data, failure)

    fill(b"1")
    bucket["d/old"] = b""
    with pytest.raises(UsageError, match="not empty"):
        fill(b"2")
    with pytest.raises(KeyError):
        fill(b"3", KeyError, overwrite=True)
    assert (bucket.names(), bucket["d/a"]) == (["d/a", "d/b", "d/old"], b"1")
    fill(b"4", overwrite=True, stale=["old"])
    assert (bucket.names(), bucket["d/a"]) == (["d/a", "d/b"], b"4")


def test_what_cannot_be_done_is_explained(bucket, web):
    for action, cause in (
        (lambda: RecordWriter(bucket / "a", append=True), "cannot be appended"),
        (lambda: Output(web / "a"), "can only be read"),
        (lambda: ShardedOutput(parse_shard_set(web / "a@2"), Output, None, None), "can only be read"),
        (lambda: expand_places("s3:///a"), "names no bucket"),
        (lambda: expand_places(bucket / "a?versionId=1"), "no query"),
    ):
        with pytest.raises(RecordioError, match=cause):
            action()
