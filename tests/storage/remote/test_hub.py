"""huggingface_hub's own file system, against a local server. It reads its endpoint on import, so these are commands."""

import subprocess
import sys

import pyarrow.parquet
import pytest

import recordio
from support import TESTDATA, run
from support.hub import Hub

SAMPLE = TESTDATA / "sample.conllu"


@pytest.fixture
def hub(web, tmp_path):
    with Hub(web) as server:
        server.environment["HF_HOME"] = str(tmp_path / "home")
        server["README.md"] = b"# A corpus"
        yield server


def test_a_glob_is_read_through_limits_expired_redirects_and_broken_connections(hub, web):
    hub["data/train-0.conllu"] = hub["data/train-1.conllu"] = hub["data/test.conllu"] = SAMPLE.read_bytes()
    hub.throttled, web.cuts, web.after_cut = "/resolve/", iter([200]), hub.expire
    result = run("convert", hub / "data/train-*", "--to", "conllu", env=hub.environment)
    assert result.stdout == SAMPLE.read_bytes() * 2


@pytest.mark.parametrize("source", ["", "data/train-*.parquet"])
def test_parquet_is_converted(hub, tmp_path, source):
    rows = [{"id": number, "text": f"Text {number}"} for number in range(2000)]
    for shard in range(2):
        table = pyarrow.Table.from_pylist(rows[1000 * shard : 1000 * (shard + 1)])
        pyarrow.parquet.write_table(table, tmp_path / "a.parquet", row_group_size=250)
        hub[f"data/train-0000{shard}-of-00002.parquet"] = (tmp_path / "a.parquet").read_bytes()
    hub[".gitattributes"] = b"*.parquet filter=lfs"
    run("convert", (hub / source).rstrip("/"), "-o", tmp_path / "out@2.tfrecord", env=hub.environment)
    assert list(recordio.ProtoRecordReader(tmp_path / "out@2.tfrecord", dict)) == rows


def test_an_epoch_costs_the_hub_a_request_for_each_file(hub, tmp_path):
    recordio.convert([SAMPLE] * 3000, tmp_path / "a@2.tfrecord")
    for path in tmp_path.glob("a-*"):
        hub[path.name] = path.read_bytes()
    program = """
import sys, recordio
data = recordio.Dataset(sys.argv[1], chunk_size=1 << 17)
print(sum(len(batch["index"]) for batch in recordio.Loader(data, {"head": int}, 500)))
"""
    command = [sys.executable, "-c", program, hub / "a@2.tfrecord"]
    assert subprocess.run(command, env=hub.environment, stdout=subprocess.PIPE).stdout == b"12000\n"
    assert sum("/resolve/" in path for path in hub.paths) <= 4
    assert sum("/api/" in path for path in hub.paths) == 2


def test_a_revision_is_read_and_a_limit_on_the_api_is_waited_out(hub):
    hub["a b.conllu"], hub.throttled = SAMPLE.read_bytes(), "/api/"
    result = run("convert", "hf://datasets/lab/corpus@v1.0/*.conllu", "--to", "conllu", env=hub.environment)
    assert result.stdout == SAMPLE.read_bytes()
    assert hub.paths[-1] == "/datasets/lab/corpus/resolve/v1.0/a%20b.conllu"


def test_what_cannot_be_done_is_explained(hub):
    private = run("count", "hf://datasets/lab/other/a", env=hub.environment, status=1)
    assert "hf auth login" in private.message
    assert (
        "hf upload" in run("convert", SAMPLE, "-o", hub / "a.tfrecord", env=hub.environment, status=2).message
    )
