"""What happens to a file while a Dataset has it open."""

import os
import pickle
import shutil

import pytest

import recordio
from recordio import Dataset, RecordioError
from support import TESTDATA
from support.datasets import PAYLOADS, forbid_building, write
from support.records import frame

READS = {
    "single": lambda data: [data[number] for number in range(len(data))],
    "list": lambda data: data.__getitems__(range(len(data))),
    "block": lambda data: data.read_block(range(len(data))).payloads(),
    "in order": list,
}


@pytest.mark.parametrize("name", ["a", "a.gz"])
@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_new_time_changes_nothing(tmp_path, name, read):
    data = Dataset(path := write(tmp_path / name), None)
    os.utime(path, (1, 1))
    assert read(data) == read(pickle.loads(pickle.dumps(data))) == PAYLOADS


def test_touch_does_not_stop_a_loader(tmp_path):
    recordio.convert([TESTDATA / "sample.conllu"] * 50, path := tmp_path / "a.tfrecord")
    data, seen = Dataset(path), []
    loader = recordio.Loader(data, {"head": int}, batch_size=4)
    for epoch in range(2):
        for batch in loader:
            os.utime(path, (epoch, len(seen)))
            seen += batch["index"].tolist()
    assert sorted(seen) == sorted(2 * list(range(len(data))))


@pytest.mark.parametrize("changed", [0, 30], ids=["in a sample", "between the samples"])
@pytest.mark.parametrize("added", [[], [b"more"]], ids=["same size", "longer"])
@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_record_overwritten_in_place_raises(tmp_path, changed, added, read):
    payloads = [b"%0500d" % number for number in range(400)]
    data = Dataset(path := write(tmp_path / "a", payloads), None)
    assert data[1] == payloads[1]  # which maps the file
    payloads[changed] = bytes(500)
    with open(path, "r+b") as file:
        file.write(frame(*payloads, *added))
    os.utime(path, (1, 1))  # the file system's clock ticks slowly
    with pytest.raises(
        RecordioError, match=r"changed since it was opened|differs from the one that was indexed"
    ):
        read(data)


def test_a_pickle_opens_a_copy_of_the_file_and_no_other(tmp_path):
    pickled = pickle.dumps(Dataset(path := write(tmp_path / "a"), None))
    os.replace(shutil.copy(path, tmp_path / "copy"), path)
    assert list(pickle.loads(pickled)) == PAYLOADS
    write(path, PAYLOADS[::-1])
    with pytest.raises(RecordioError, match="changed since it was opened"):
        list(pickle.loads(pickled))


def test_the_cache_outlasts_a_mount_that_gives_new_inode_numbers(tmp_path, monkeypatch):
    class Remounted:
        def __init__(self, status):
            self._status = status

        def __getattr__(self, name):
            return getattr(self._status, name) + (name in ("st_ino", "st_dev"))

    data, fstat = Dataset(path := write(tmp_path / "a"), None), os.fstat
    monkeypatch.setattr(os, "fstat", lambda descriptor: Remounted(fstat(descriptor)))
    forbid_building(monkeypatch)
    assert list(Dataset(path, None)) == list(data) == PAYLOADS
