"""Parquet and Arrow files as inputs."""

import gzip
import json
import pickle
import random
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import recordio
from support import TESTDATA, Trickle, run
from support.records import converted
from support.tables import NER, hub_table, parquet_of, rows_of, stream_of

ROWS = [{"n": n, "text": f"row {n}", "meta": {"url": f"u{n}", "tags": ["a"] * (n % 3)}} for n in range(100)]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("recordio.arrow.files.BATCH_ROWS", 7)
    pq.write_table(
        pa.Table.from_pylist(ROWS), tmp_path / "a.parquet", row_group_size=30, write_page_checksum=True
    )
    return tmp_path / "a.parquet"


def test_a_table_is_recognised_in_a_pipe_and_compressed(path):
    feather = converted(path.read_bytes(), to_format="arrow")
    assert pa.ipc.open_file(feather).read_all().to_pylist() == ROWS
    for data in (
        path.read_bytes(),
        gzip.compress(path.read_bytes()),
        feather,
        stream_of(pq.read_table(path)),
    ):
        assert rows_of(data) == ROWS
        assert recordio.count(Trickle(data, 1000)) == 100


def test_the_commands_work_on_parquet(path, tmp_path):
    assert run("count", path).stdout.split()[0] == b"100"
    assert b"row 0" in run("show", path).stdout
    assert b"meta/url" in run("stats", path).stdout
    run("shuffle", path, "-o", tmp_path / "b.parquet")
    shuffled = pq.read_table(tmp_path / "b.parquet").to_pylist()
    assert shuffled != sorted(shuffled, key=lambda row: row["n"]) == ROWS
    recordio.convert(path, tmp_path / "c@3.parquet")
    assert pq.read_table(sorted(tmp_path.glob("c-*.parquet"))).to_pylist() == ROWS


def test_a_dataset_and_a_loader_open_parquet(path):
    data = recordio.Dataset(path, message=dict)
    order = random.Random(0).choices(range(100), k=60)
    assert [data[number] for number in order] == list(data[order]) == [ROWS[number] for number in order]
    assert list(data) == list(pickle.loads(pickle.dumps(data))) == ROWS
    assert sorted(n for batch in recordio.Loader(path, {"n": int}) for n in batch["n"]) == list(range(100))


def test_a_dataset_reads_on_when_nothing_stays_in_memory(path, monkeypatch):
    monkeypatch.setattr("recordio.dataset.table_parts._blocks._budget", 0)
    data = recordio.Dataset(path, message=dict)
    assert [data[number] for number in (50, 51, 31, 99, 0)] == [
        ROWS[number] for number in (50, 51, 31, 99, 0)
    ]


def test_only_the_columns_that_are_asked_for_are_read(path):
    data, chunk = bytearray(path.read_bytes()), pq.read_metadata(path).row_group(1).column(1)
    data[chunk.dictionary_page_offset + chunk.total_compressed_size - 1] ^= 1
    path.write_bytes(data)
    assert rows_of(data, fields="n,meta/url") == [
        {"n": row["n"], "meta": {"url": row["meta"]["url"]}} for row in ROWS
    ]
    assert recordio.Dataset(path, message=dict, fields=["n"])[40] == {"n": 40}
    with pytest.raises(recordio.CorruptRecordError, match="record 30: this Parquet file is damaged"):
        converted(data)
    assert rows_of(data, on_error="skip") == ROWS[:30] + ROWS[60:]
    with pytest.raises(
        recordio.FormatError, match="no column 'url'; this table has n, text, meta/url, meta/tags"
    ):
        converted(data, fields="url")


def test_parquet_is_read_and_written_in_a_bucket(path, bucket):
    recordio.convert(path, bucket / "a.parquet")
    assert recordio.count(bucket / "a.parquet") == 100
    assert recordio.Dataset(bucket / "a.parquet", message=dict)[77] == ROWS[77]


@pytest.mark.parametrize("format", ["parquet", "arrow"])
def test_a_cut_file_is_refused(path, format):
    with pytest.raises(recordio.TruncatedError, match="has no footer"):
        converted(converted(path.read_bytes(), to_format=format)[:-9])


@pytest.mark.compiled_only
def test_a_damaged_footer_gives_records_or_an_error():
    data, refused = parquet_of(hub_table(), store_schema=False), 0
    for at in range(len(data) - 8 - int.from_bytes(data[-8:-4], "little"), len(data)):
        try:
            converted(data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :], jobs=1)
        except recordio.RecordioError:
            refused += 1
    assert refused > 20


def test_a_string_that_is_not_utf8_is_named():
    table = pa.table({"a": pa.array([b"good", b"\xff"]).view(pa.string())})
    with pytest.raises(recordio.FormatError, match="record 1: a string in this row is not UTF-8"):
        converted(parquet_of(table))


def test_a_table_with_no_rows_keeps_its_columns(tmp_path):
    pq.write_table(hub_table().slice(0, 0), tmp_path / "a.parquet")
    assert len(recordio.Dataset(tmp_path / "a.parquet")) == recordio.count(tmp_path / "a.parquet") == 0
    recordio.convert(tmp_path / "a.parquet", tmp_path / "b.parquet")
    assert pq.read_schema(tmp_path / "b.parquet").names == ["id", "tokens", "ner_tags"]


@pytest.mark.parametrize("command", ["convert", "shuffle"])
def test_class_names_go_from_one_table_to_the_next(tmp_path, command):
    pq.write_table(hub_table(), tmp_path / "a.parquet")
    run(command, tmp_path / "a.parquet", "-o", tmp_path / "b.parquet")
    features = json.loads(pq.read_schema(tmp_path / "b.parquet").metadata[b"huggingface"])["info"]["features"]
    assert features["ner_tags"]["feature"]["names"] == NER


def test_without_pyarrow_the_message_names_the_install(path, tmp_path):
    code = "import sys; sys.modules['pyarrow'] = None; from recordio.cli import main; main()"
    for arguments in (["count", path], ["convert", TESTDATA / "sample.conllu", "-o", tmp_path / "b.parquet"]):
        result = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
        assert result.returncode == 1
        assert result.stderr.endswith("install recordio with its `arrow` extra\n")


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "text,label\ngood,1\n"), ("a.jsonl", '{"text": "good", "label": 1}\n')]
)
def test_empty_parts_and_shards_have_the_columns_of_the_others(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    recordio.split(tmp_path / name, tmp_path / "part-{}.parquet")
    recordio.convert(tmp_path / name, tmp_path / "shard@2.parquet")
    tables = [pq.read_table(path) for path in tmp_path.glob("*.parquet*")]
    assert sorted(map(len, tables)) == [0, 0, 0, 1, 1]
    assert {table.schema for table in tables} == {pa.schema({"text": pa.string(), "label": pa.int64()})}
