import re
from pathlib import Path

import pytest

import recordio
from recordio import UsageError
from recordio.storage import expand_places
from support import run

TFDS = ("dataset_info.json", "features.json", "label.labels.txt")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(folder, *names):
    paths = [f"{folder}/{name}" for name in names]
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text('{\n  "name": "blim"\n}\n')
    return paths


def advised(source):
    """What each pattern in the refusal gives."""
    with pytest.raises(UsageError) as caught:
        expand_places(source)
    return [expand_places(pattern) for pattern in re.findall("'(.*?)'", caught.value.cause)]


def test_a_tfds_folder_gives_its_records(reference):
    folder = reference / "layouts/tfds-folder"
    assert len(recordio.Dataset(folder, message=recordio.Example)) == 3
    assert run("count", folder).stdout.split()[0] == b"3"


def test_a_glob_over_a_tfds_folder_is_refused_whoever_expands_it(reference):
    folder = reference / "layouts/tfds-folder"
    for source in (f"{folder}/*", sorted(folder.iterdir())):
        with pytest.raises(UsageError, match=r"both records and other files, such as dataset_info\.json"):
            recordio.Dataset(source)


@pytest.mark.parametrize(
    ("data", "others"),
    [
        (["1.0.0/b-train.tfrecord-00000-of-00001"], [f"1.0.0/{name}" for name in TFDS]),
        (["data-00000-of-00001.arrow"], ["dataset_info.json", "state.json"]),
        (["lang=de/part-0.parquet", "lang=en/part-0.parquet"], ["_SUCCESS", ".crc", "_temporary/a.parquet"]),
        (["a.conllu", "b.conllu.gz"], ["README.md", "LICENSE.txt", "stats.xml", "a.conllu.rioidx"]),
        (["latest.jsonl", "protest.jsonl", "retrained.jsonl"], []),
        (["part.0001", "part.0002"], []),
    ],
)
@pytest.mark.parametrize("folder", ["d", "d[1]", "d@2"])
def test_a_folder_gives_its_data_files_in_order(folder, data, others):
    make(folder, *others)
    paths = make(folder, *data)
    assert expand_places(folder) == expand_places(folder + "/") == paths


@pytest.mark.parametrize(
    ("parts", "others"),
    [
        (
            [
                ["b-extra.tfrecord-00000-of-00001"],
                ["b-extra_2.tfrecord-00000-of-00002", "b-extra_2.tfrecord-00001-of-00002"],
            ],
            TFDS,
        ),
        ([["x-ud-dev.conllu"], ["x-ud-test.conllu"], ["x-ud-train-a.conllu", "x-ud-train-b.conllu"]], []),
        ([["test/0.parquet", "test/1.parquet"], ["train/0.parquet"]], []),
        ([["a.conllu", "b.conllu"], ["a.txt", "b.txt"]], []),
        ([["1/b-train.tfrecord"], ["2/b-train.tfrecord"]], ["1/dataset_info.json", "2/dataset_info.json"]),
    ],
)
def test_parts_that_do_not_belong_together_each_get_a_glob_that_works(parts, others):
    make("d", *others)
    expected = [make("d", *names) for names in parts]
    assert advised("d") == expected


def test_records_are_told_from_other_files_by_content_where_the_name_does_not_say():
    make("d", "notes.txt")
    for name in ("d/a", "d/b"):
        with recordio.RecordWriter(name) as out:
            out.write(b"x")
    with pytest.raises(UsageError, match=r"such as notes\.txt"):
        expand_places("d/*")


def test_formats_may_be_mixed_in_a_list_and_corpora_in_a_glob():
    corpora = make("d", "a.conllu", "b.txt")
    assert expand_places("d/*") == corpora
    records = make("d", "c.tfrecord")
    assert expand_places(corpora + records) == corpora + records


def test_a_folder_without_data_or_without_a_shard_says_so():
    make("d", "README.md")
    with pytest.raises(FileNotFoundError, match="no data files"):
        expand_places("d")
    make("d", "a-00000-of-00002")
    with pytest.raises(FileNotFoundError, match="a-00001-of-00002"):
        expand_places("d")
