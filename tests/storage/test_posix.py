"""Linux's calls as they are, and macOS's as its manual describes them."""

import fcntl
import os
import select
from unittest import mock

import pytest

from recordio.storage import posix
from recordio.storage.filesystem import open_ranges


@pytest.mark.parametrize("can_poll", [True, False])
def test_waiting_tells_whether_there_is_input(monkeypatch, can_poll):
    reading, writing = os.pipe()
    if not can_poll:
        monkeypatch.setattr(select, "poll", lambda: mock.Mock(poll=lambda _: [(reading, select.POLLNVAL)]))
    assert not posix.wait_for_input(reading, 0.001)
    os.close(writing)
    assert posix.wait_for_input(reading, 0.001)
    os.close(reading)


def test_a_long_read_is_made_in_parts(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(bytes(range(100)))
    monkeypatch.setattr(posix, "LARGEST_READ", 7)
    file = open_ranges(str(tmp_path / "a"))
    assert file.read(3, 90) == bytes(range(3, 90))
    assert file.read_into(0, memoryview(bytearray(50))) == 7


@pytest.mark.parametrize(("failure", "plain_syncs"), [(None, 0), (OSError, 1)])
def test_the_drive_is_flushed_where_fsync_does_not(monkeypatch, failure, plain_syncs):
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    with mock.patch("fcntl.fcntl", side_effect=failure) as full, mock.patch("os.fsync") as plain:
        posix.sync(3)
    assert (full.call_args, plain.call_count) == (mock.call(3, 51), plain_syncs)
