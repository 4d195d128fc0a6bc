from pathlib import Path

import pytest

from recordio import UsageError
from recordio.storage.folders import output_folder
from recordio.streams import Output


def fill(folder, files, then=lambda: None, **options):
    with output_folder(folder, **options) as draft:
        for name, content in files.items():
            with Output(Path(draft, name)) as output:
                output.write(content)
        then()


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def interrupt():
    raise KeyboardInterrupt


def test_a_new_folder_appears_only_when_complete(tmp_path):
    seen = []
    fill(tmp_path / "out", {"a": b"1", "b": b"2"}, lambda: seen.append((tmp_path / "out").exists()))
    assert seen == [False]
    assert contents(tmp_path / "out") == {"a": b"1", "b": b"2"}
    assert list(contents(tmp_path)) == ["out"]


def test_a_failure_leaves_no_trace_of_a_new_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path / "out", {"a": b"1"}, interrupt)
    assert contents(tmp_path) == {}


def test_a_failure_leaves_an_old_folder_as_it_was(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path, {"a": b"new"}, interrupt, overwrite=True, stale=["a"])
    assert contents(tmp_path) == {"a": b"old"}


def test_an_empty_folder_is_filled_but_a_used_one_needs_overwrite(tmp_path):
    fill(tmp_path, {"a": b"old"})
    with pytest.raises(UsageError, match="--overwrite"):
        fill(tmp_path, {"a": b"new"})
    assert contents(tmp_path) == {"a": b"old"}


def test_overwrite_replaces_and_removes_only_our_files(tmp_path):
    fill(tmp_path, {"a": b"old", "b": b"old", "notes": b"mine"})
    fill(tmp_path, {"a": b"new"}, overwrite=True, stale=["a", "b", "c"])
    assert contents(tmp_path) == {"a": b"new", "notes": b"mine"}


def test_a_subfolder_in_the_way_stops_the_replacement_before_it_starts(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "b").mkdir()
    with pytest.raises(IsADirectoryError) as caught:
        fill(tmp_path, {"a": b"new", "b": b"new"}, overwrite=True)
    assert caught.value.filename == str(tmp_path / "b")
    assert contents(tmp_path) == {"a": b"old", "b": False}


def test_a_folder_that_another_writer_made_meanwhile_is_kept(tmp_path):
    with pytest.raises(OSError, match="/out'"):
        fill(tmp_path / "out", {"a": b"late"}, lambda: fill(tmp_path / "out", {"a": b"first"}))
    assert contents(tmp_path / "out") == {"a": b"first"}


def test_a_symlink_stays_a_symlink(tmp_path):
    (tmp_path / "link").symlink_to("real")
    fill(tmp_path / "link", {"a": b"1"})
    assert (tmp_path / "link").is_symlink()
    assert contents(tmp_path / "real") == {"a": b"1"}


def test_a_file_a_missing_parent_and_standard_output_are_refused(tmp_path):
    (tmp_path / "file").write_bytes(b"mine")
    with pytest.raises(NotADirectoryError):
        fill(tmp_path / "file", {}, overwrite=True)
    with pytest.raises(FileNotFoundError):
        fill(tmp_path / "no" / "out", {})
    with pytest.raises(UsageError, match="needs a name"):
        fill("-", {})
    assert contents(tmp_path) == {"file": b"mine"}
