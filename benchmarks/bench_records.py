"""Records in one process, after imports. TensorFlow reads with the faster of `tf_record_iterator` and a batched
`TFRecordDataset` with an 8 MB buffer, and both sides check every checksum. The gzip rows use Sentence
records, and each side reads the file that TensorFlow wrote."""

import os
import random
from collections import deque

import tensorflow as tf

import recordio

from .corpora import large_treebank
from .harness import Row, best

TITLE = "Records"


def read_with_tensorflow(path, compression, batch):
    def iterate():
        deque(tf.compat.v1.io.tf_record_iterator(str(path), tf.io.TFRecordOptions(compression)), 0)

    def dataset():
        deque(tf.data.TFRecordDataset(str(path), compression, buffer_size=8 << 20).batch(batch), 0)

    return iterate, dataset


def compare(work, payloads, scratch, compression, floors):
    ours_path, their_path = scratch / "ours", scratch / "theirs"

    def write(open_writer, path):
        with open_writer(path) as out:
            for payload in payloads:
                out.write(payload)

    def write_ours():
        write(lambda path: recordio.RecordWriter(path, compression=compression), ours_path)

    def write_theirs():
        write(lambda path: tf.io.TFRecordWriter(str(path), compression), their_path)

    def clear():
        ours_path.unlink(missing_ok=True)
        their_path.unlink(missing_ok=True)

    ours, theirs = best(write_ours, write_theirs, before=clear, repeat=3 if compression else 5)
    yield Row(
        f"`RecordWriter`, {work}",
        "TensorFlow",
        ours,
        theirs,
        floors[0],
    )
    if compression:
        write_ours()
        sizes = (os.path.getsize(path) / 1e6 for path in (ours_path, their_path))
        yield Row(f"File size, {work}", "TensorFlow", *sizes, 1 / 1.3, unit="MB")
    batch = max(1, min(1024, (4 << 20) // len(payloads[0])))
    peers = read_with_tensorflow(their_path, compression, batch)
    ours, *theirs = best(lambda: deque(recordio.RecordReader(their_path), 0), *peers, repeat=5)
    yield Row(
        f"`RecordReader`, {work}",
        "TensorFlow",
        ours,
        min(theirs),
        floors[1],
    )


def run(scratch):
    tf.get_logger().setLevel("ERROR")
    for size, name, count, floors in (
        (8, "8 B", 1_000_000, (None, None)),
        (100, "100 B", 1_000_000, (3, 2.5)),
        (1000, "1 KB", 200_000, (3, 2.5)),
        (100_000, "100 KB", 3000, (1, 2.5)),
        (50_000_000, "50 MB", 6, (None, None)),
    ):
        distinct = [random.Random(seed).randbytes(size) for seed in range(min(count, 100))]
        payloads = distinct * (count // len(distinct))
        yield from compare(f"{count:,} records of {name}", payloads, scratch, "", floors)
    for language in ("English", "Japanese", "Hebrew"):
        recordio.convert(large_treebank(language, 30, scratch), scratch / "sentences.tfrecord")
        payloads = list(recordio.RecordReader(scratch / "sentences.tfrecord"))
        yield from compare(f"gzip, {language}", payloads, scratch, "GZIP", (4, 1.5))
