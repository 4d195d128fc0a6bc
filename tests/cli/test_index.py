import shutil

import pytest

from recordio.index import load_sidecar
from support import TESTDATA, run
from support.datasets import PAYLOADS, write


def test_each_file_gets_an_index_and_a_second_run_passes_over_those(tmp_path):
    write(tmp_path / "a.tfrecord")
    shutil.copy(TESTDATA / "sample.conllu", tmp_path)
    for _ in range(2):
        result = run("index", *sorted(path.name for path in tmp_path.iterdir()), cwd=tmp_path)
        assert result.message == "a.tfrecord.rioidx: 400 records\nsample.conllu.rioidx: 4 records\n"


@pytest.mark.parametrize(("files", "repeats"), [(1, 80), (40, 1)])
def test_the_index_is_the_same_on_any_number_of_cores(tmp_path, files, repeats):
    paths = [write(tmp_path / f"{number}.tfrecord", PAYLOADS[number:] * repeats) for number in range(files)]
    paths.append(tmp_path / "a.conllu")
    paths[-1].write_bytes((TESTDATA / "sample.conllu").read_bytes() * 100 * repeats)
    results = []
    for jobs in (1, 3):
        message = run("index", "--jobs", jobs, *paths).message
        results.append([message, *(path.read_bytes() for path in sorted(tmp_path.glob("*.rioidx")))])
    assert results[0] == results[1]
    assert len(load_sidecar(str(paths[0]))) == 400 * repeats


def test_the_dali_index_has_offsets_and_sizes(tmp_path):
    path = write(tmp_path / "a.tfrecord", [b"abc", b"", b"x" * 100])
    run("index", "--format", "dali", path)
    assert (tmp_path / "a.tfindex").read_bytes() == b"0 19\n19 16\n35 116\n"
    assert run("index", "--format", "dali", path, "-o", "-").stdout == b"0 19\n19 16\n35 116\n"


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("-", 2, "only a file"),
        ("a -o x", 2, "beside its file"),
        ("--format dali b.gz", 2, "uncompressed"),
        ("--format dali a b.gz -o x", 2, "one file"),
        ("--format dali a -o a", 2, "input"),
        ("torn", 1, "torn: record 1, byte 16"),
    ],
)
def test_what_cannot_be_indexed_says_why_and_leaves_nothing(tmp_path, arguments, status, text):
    write(tmp_path / "b.gz")
    (tmp_path / "torn").write_bytes(write(tmp_path / "a").read_bytes()[:40])
    assert text in run("index", *arguments.split(), status=status, cwd=tmp_path).message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b.gz", "torn"]
