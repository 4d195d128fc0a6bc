import pytest

from recordio import UsageError
from recordio.storage import expand_places


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a-00000-of-00002.gz", "a-00001-of-00002.gz", "a-00001-of-00002.gz.rioidx", "b@3", "c[1]"):
        (tmp_path / name).touch()


def test_a_shard_set_and_a_glob_give_the_shards_and_no_index():
    assert expand_places("a@2.gz") == expand_places("a*") == ["a-00000-of-00002.gz", "a-00001-of-00002.gz"]


def test_a_file_that_exists_is_no_pattern():
    assert expand_places(["b@3", "c[1]", "-"]) == ["b@3", "c[1]", "-"]


@pytest.mark.parametrize(
    ("pattern", "missing"),
    [("a@2.gz", "a-00000-of-00002.gz"), ("a-*", "a-00000-of-00002.gz"), ("z*", r"z\*")],
)
def test_what_is_missing_is_named(tmp_path, pattern, missing):
    (tmp_path / "a-00000-of-00002.gz").unlink()
    with pytest.raises(FileNotFoundError, match=missing):
        expand_places(pattern)


@pytest.mark.parametrize("source", [b"data", 5, "a@0"])
def test_what_is_no_source_is_refused(source):
    with pytest.raises(UsageError):
        expand_places(source)
