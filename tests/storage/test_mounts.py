"""The calls fail here as they do on Mountpoint for S3, gcsfuse and Lustre."""

import errno
import os

import pytest

import recordio
from recordio.storage import mounts
from recordio.storage.folders import check_output_folder, output_folder
from recordio.streams import Output


def refusal(number):
    def call(*arguments):
        raise OSError(number, os.strerror(number))

    return call


@pytest.mark.parametrize(
    "start",
    [
        lambda folder: recordio.RecordWriter(folder / "a.tfrecord"),
        lambda folder: recordio.RecordWriter(folder / "a@2.tfrecord"),
        lambda folder: check_output_folder(folder / "new", False),
        lambda folder: check_output_folder(folder, False),
    ],
)
def test_a_mount_that_cannot_rename_is_found_before_the_work(tmp_path, monkeypatch, start):
    monkeypatch.setattr(mounts, "_renaming_devices", set())
    monkeypatch.setattr(os, "replace", refusal(errno.ENOSYS))
    with pytest.raises(OSError, match=r"cannot rename files.*s3://") as caught:
        start(tmp_path)
    assert ".partial" not in str(caught.value)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("number", [errno.ENOTSUP, errno.EMFILE])
def test_where_folders_cannot_be_renamed_their_files_are(tmp_path, monkeypatch, number):
    monkeypatch.setattr(os, "rename", refusal(number))
    with output_folder(tmp_path / "new") as draft, Output(os.path.join(draft, "a")) as output:
        output.write(b"1")
    assert os.listdir(tmp_path) == ["new"]
    assert (tmp_path / "new/a").read_bytes() == b"1"


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_appending_without_locks_is_refused_at_the_start(tmp_path, monkeypatch, number):
    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr("fcntl.flock", refusal(number))
    with pytest.raises(OSError, match=r"has no locks.*another shard"):
        Output(tmp_path / "a", append=True)
    assert (tmp_path / "a").read_bytes() == b"old"
