import io

import pytest

import recordio
from support.messages import build
from support.records import converted, frame
from support.rows import dicts_in, examples_in, features_of, lines_of, records_of

ROWS = [{"text": "a", "meta": {"url": "u", "n": 1}}, {"meta": {"n": 0.1}, "id": 2}]
KEPT = [{"meta": {"n": 1}}, {"meta": {"n": 0.1}, "id": 2}]


def test_records_lose_the_same_fields_as_lines():
    kept = converted(records_of(ROWS), fields=["meta/n", "id"], to_format="tfrecord")
    assert kept == records_of(ROWS, fields="meta/n, id")
    assert dicts_in(kept) == KEPT
    assert converted(records_of(ROWS), fields="id", to_format="jsonl") == b'{}\n{"id":2}\n'


@pytest.mark.parametrize("through", ["tfrecord", "jsonl"])
def test_a_foreign_example_stays_one(through):
    features = {"a/x": {"float_list": {}}, "a/y": {"bytes_list": {"value": [b"\xff"]}}, "ab": {}}
    records = frame(build(recordio.Example, features={"feature": features}).SerializeToString())
    (kept,) = examples_in(converted(converted(records, to_format=through), fields="a", to_format="tfrecord"))
    assert features_of(kept) == {"a/x": ("float", []), "a/y": ("bytes", [b"\xff"])}
    assert not kept.layout


def test_sentences_become_rows():
    assert (
        converted(b"one two\n", from_format="text", fields="text", to_format="jsonl")
        == b'{"text":"one two"}\n'
    )


def test_a_record_that_is_no_row_is_named_and_the_rest_kept():
    errors = []
    records = records_of(ROWS[:1]) + frame(b"\x08\x01") + records_of(ROWS[1:])
    kept = converted(records, fields="meta/n,id", to_format="tfrecord", on_error=errors.append)
    assert dicts_in(kept) == KEPT
    assert [error.record for error in errors] == [1]


def test_readers_and_datasets_take_fields(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_bytes(lines_of(ROWS))
    assert list(recordio.TextReader(io.BytesIO(lines_of(ROWS)), message=dict, fields="meta/n,id")) == KEPT
    assert list(recordio.Dataset(path, dict, fields=["meta/n", "id"])) == KEPT


def test_a_dataset_of_records_does_not_pass_over_fields(tmp_path):
    (tmp_path / "rows.tfrecord").write_bytes(records_of(ROWS))
    with pytest.raises(recordio.UsageError, match="convert --fields"):
        recordio.Dataset(tmp_path / "rows.tfrecord", dict, fields="id")
