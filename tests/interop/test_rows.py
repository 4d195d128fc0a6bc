"""The records of rows, parsed by TensorFlow."""

import json

import numpy as np
import pytest
import tensorflow as tf

import recordio
from support import TESTDATA

ROWS = [
    {
        "text": "Zoë",
        "meta": {"score": 1, "ok": True},
        "turns": [{"role": "user", "ids": [1, 2]}, {"role": "tool"}],
    },
    {"text": "b", "meta": {"score": 0.1, "ok": None}, "turns": []},
]
FEATURES = {
    "text": tf.io.FixedLenFeature([], tf.string),
    "meta/score": tf.io.FixedLenFeature([], tf.float32),
    "meta/ok": tf.io.FixedLenFeature([], tf.int64, -1),
    "turns/role": tf.io.RaggedFeature(tf.string),
    "turns/ids": tf.io.RaggedFeature(
        tf.int64,
        "turns/ids/ragged_flat_values",
        [tf.io.RaggedFeature.RowLengths("turns/ids/ragged_row_lengths_0")],
    ),
}


@pytest.fixture
def records(tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    recordio.convert(tmp_path / "a.jsonl", tmp_path / "a.tfrecord")
    return tf.data.TFRecordDataset(str(tmp_path / "a.tfrecord"))


def test_tensorflow_parses_a_batch_of_rows(records):
    batch = tf.io.parse_example(next(iter(records.batch(2))), FEATURES)
    assert batch["text"].numpy().tolist() == ["Zoë".encode(), b"b"]
    assert batch["meta/score"].numpy().tolist() == [1, np.float32(0.1)]
    assert batch["meta/ok"].numpy().tolist() == [1, -1]
    assert batch["turns/role"].to_list() == [[b"user", b"tool"], []]
    assert batch["turns/ids"].to_list() == [[[1, 2], []], []]


def test_tensorflow_parses_single_rows(records):
    assert [tf.io.parse_single_example(record, FEATURES)["turns/ids"].to_list() for record in records] == [
        [[1, 2], []],
        [],
    ]


def test_a_row_outlasts_tensorflows_own_example_class(tmp_path):
    stored = TESTDATA / "records" / "rows-v1.tfrecord"
    with tf.io.TFRecordWriter(str(tmp_path / "again.tfrecord")) as out:
        for record in tf.data.TFRecordDataset(str(stored)):
            out.write(tf.train.Example.FromString(record.numpy()).SerializeToString())
    again = recordio.ProtoRecordReader(tmp_path / "again.tfrecord", dict)
    assert list(again) == [json.loads(line) for line in stored.with_suffix(".jsonl").read_text().splitlines()]
