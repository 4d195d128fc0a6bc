import os
import stat
import threading

import pytest

from recordio.streams import Output


def write(place, data):
    with Output(place) as out:
        out.write(data)


def test_the_file_appears_only_when_closed_and_globs_miss_it_until_then(tmp_path):
    with Output(tmp_path / "a") as out:
        out.write(b"data")
        assert [name[0] for name in os.listdir(tmp_path)] == ["."]
    assert os.listdir(tmp_path) == ["a"]


def test_a_symlink_stays_a_symlink_and_the_mode_stays_too(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link", b"data")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_bytes(), stat.S_IMODE((tmp_path / "real").stat().st_mode)) == (
        b"data",
        0o600,
    )


def test_a_fifo_is_written_directly(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    writer = threading.Thread(target=write, args=(tmp_path / "fifo", b"data"))
    writer.start()
    assert (tmp_path / "fifo").read_bytes() == b"data"
    writer.join()
    assert (tmp_path / "fifo").is_fifo()


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        write(tmp_path / "absent" / "a", b"")
    assert caught.value.filename == str(tmp_path / "absent" / "a")
