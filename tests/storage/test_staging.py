import errno
import gc
import itertools
import os
import re
from pathlib import Path

import pytest

from recordio import UsageError
from recordio.storage import expand_places
from recordio.storage.shards import parse_shard_set
from recordio.storage.staging import ShardStaging, commit
from recordio.streams import Output, open_stream

OLD, NEW = [b"old 0", b"old 1", b"old 2"], [b"new 0", b"new 1", b"new 2"]


def stage(name, contents, **options):
    staging = ShardStaging(parse_shard_set(f"{name}@{len(contents)}.bin"), **options)
    paths = [staging.path(number) for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        with Output(path) as output:
            output.write(content)
    return staging, paths


def write(name, contents, **options):
    staging, paths = stage(name, contents, **options)
    with staging:
        return staging.commit(paths)


def read(pattern):
    def content(path):
        with open_stream(path) as source:
            return source.read(100)

    return [content(path) for path in expand_places(str(pattern))]


def folder_named_by(error):
    return re.search(r"whole in (\S+)", error.strerror)[1]


def whole_sets(root):
    """What each folder holds."""
    return [[Path(folder, name).read_bytes() for name in sorted(names)] for folder, _, names in os.walk(root)]


@pytest.fixture
def renames(monkeypatch):
    """Call the given function before each rename from now on."""
    replace = os.replace
    return lambda hook: monkeypatch.setattr(os, "replace", lambda old, new: (hook(), replace(old, new)))


def failing_at(*numbers, error=None):
    count = itertools.count()

    def hook():
        if next(count) in numbers:
            raise error or OSError(errno.EIO, "Input/output error")

    return hook


def test_a_set_is_whole_at_every_moment_and_the_two_never_mix(tmp_path, renames):
    write(tmp_path / "a", OLD)
    staging, paths = stage(tmp_path / "a", NEW, overwrite=True)
    moments = []
    renames(lambda: moments.append(whole_sets(tmp_path)))
    staging.commit(paths)
    assert len(moments) == 6
    for sets in moments:
        assert OLD in sets or NEW in sets
        assert len({content[:3] for content in sets[0]}) <= 1
    assert whole_sets(tmp_path) == [NEW]


@pytest.mark.parametrize("step", range(6))
@pytest.mark.parametrize("error", [OSError(errno.EIO, "Input/output error"), KeyboardInterrupt()])
def test_a_failed_rename_puts_the_old_set_back(tmp_path, renames, step, error):
    write(tmp_path / "a", OLD)
    staging, paths = stage(tmp_path / "a", NEW, overwrite=True)
    renames(failing_at(step, error=error))
    with pytest.raises(type(error)), staging:
        staging.commit(paths)
    assert whole_sets(tmp_path) == [OLD]


@pytest.mark.parametrize(("step", "survivor"), [(1, NEW), (2, NEW), (3, NEW), (4, OLD), (5, OLD)])
def test_when_the_disk_stays_broken_the_error_names_a_whole_set(tmp_path, renames, step, survivor):
    write(tmp_path / "a", OLD)
    staging, paths = stage(tmp_path / "a", NEW, overwrite=True)
    renames(failing_at(*range(step, 99)))
    with pytest.raises(OSError, match=r"a@3\.bin") as caught, staging:
        staging.commit(paths)
    assert read(folder_named_by(caught.value) + "/*") == survivor


@pytest.mark.parametrize(
    "refused", [r"DELETE .*/a-00001", r"PUT .*/a-00000", r"PUT .*/a-00002", r"(PUT|DELETE) .*/a-0000[12]"]
)
def test_on_a_bucket_the_error_names_the_new_set(bucket, refused):
    write(bucket / "a", OLD)
    staging, paths = stage(bucket / "a", NEW, overwrite=True)
    bucket.server.requests(refuse=refused)
    with pytest.raises(PermissionError, match=r"a@3\.bin") as caught, staging:
        staging.commit(paths)
    folder = folder_named_by(caught.value)
    del staging, caught
    gc.collect()
    assert read(folder + "/*") == NEW
    assert all(bucket[name].startswith(b"old") for name in bucket.names() if name.startswith("a-"))


def test_a_set_of_another_size_and_its_indexes_give_way(tmp_path):
    Path(write(tmp_path / "a", OLD)[0] + ".rioidx").touch()
    with pytest.raises(UsageError, match="--overwrite"):
        write(tmp_path / "a", NEW)
    staging, paths = stage(tmp_path / "a", NEW[:2], overwrite=True)
    assert staging.was_indexed
    staging.commit(paths)
    assert sorted(os.listdir(tmp_path)) == ["a-00000-of-00002.bin", "a-00001-of-00002.bin"]


def test_several_sets_are_replaced_together(tmp_path, renames):
    for name in "ab":
        write(tmp_path / name, OLD)
    staged = [stage(tmp_path / name, NEW, overwrite=True) for name in "ab"]
    renames(failing_at(11))
    with pytest.raises(OSError, match="b@3"):
        commit(*(staging.replacement(paths) for staging, paths in staged))
    assert read(tmp_path / "*") == OLD + OLD
    commit(*(staging.replacement(paths) for staging, paths in staged))
    assert whole_sets(tmp_path) == [NEW + NEW]


def test_a_resumable_folder_stays_until_a_commit_which_uses_only_the_given_files(tmp_path):
    staging, paths = stage(tmp_path / "a", NEW, resumable=True)
    Path(staging.path(0, "other-attempt")).touch()
    staging.discard()
    ShardStaging(staging.shards, resumable=True).commit(paths)
    assert whole_sets(tmp_path) == [NEW]
