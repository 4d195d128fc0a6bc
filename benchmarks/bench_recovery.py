"""Whole processes on English Sentence records. The baselines are `wc -l`, which only reads the bytes, and short
scripts on TensorFlow's reader and writer, timed without TensorFlow's start-up. `repair` meets damage in 1,000
places; TensorFlow cannot read on after damage, so it copies the sound file."""

import random

import tensorflow as tf

import recordio

from .corpora import large_treebank
from .harness import RECORDIO, Row, best, cores, peak_mb, shell

TITLE = "Verify, repair, shuffle and split"


def damage(path, damaged, count):
    data, chance = bytearray(path.read_bytes()), random.Random(0)
    for _ in range(count):
        place = chance.randrange(len(data))
        data[place : place + 20] = chance.randbytes(20)
    damaged.write_bytes(data)


def run(scratch):
    tf.get_logger().setLevel("ERROR")
    for megabytes in (50, 500):
        records, damaged, out = (scratch / name for name in ("in.tfrecord", "damaged.tfrecord", "out"))
        corpus = large_treebank("English", megabytes, scratch)
        recordio.convert(corpus, records)
        corpus.unlink()
        damage(records, damaged, 1000)
        out.mkdir(exist_ok=True)
        yield from compare(records, damaged, out)
    command = f"{RECORDIO} verify {records} {records}"
    (one,) = best(shell(command))
    with cores(2):
        (two,) = best(shell(command))
    yield Row("`verify`, twice the large file, two cores", "one core", two, one)


def compare(records, damaged, out):
    def read():
        return tf.compat.v1.io.tf_record_iterator(str(records))

    def parse():
        for payload in read():
            recordio.Sentence.FromString(payload)

    def write(payloads):
        with tf.io.TFRecordWriter(str(out / "theirs")) as writer:
            for payload in payloads:
                writer.write(payload)

    def shuffle():
        payloads = list(read())
        random.shuffle(payloads)
        write(payloads)

    def clear():
        for path in out.iterdir():
            path.unlink()

    size = f"{records.stat().st_size / 1e6:.0f} MB"
    count_lines, copy = shell(f"wc -l {records}"), lambda: write(read())
    for work, arguments, peer, baseline, floor in (
        ("verify --checksums-only", f"{records}", "wc -l", count_lines, 0.1),
        ("verify --checksums-only -", f"< {records}", "wc -l", count_lines, None),
        ("verify", f"{records}", "TensorFlow and protobuf, parsing", parse, None),
        ("repair", f"{damaged} -o {out}/a.tfrecord", "TensorFlow, copying", copy, None),
        ("shuffle", f"{records} -o {out}/a.tfrecord", "TensorFlow, all in memory", shuffle, None),
        (
            "shuffle --memory 32M",
            f"{records} -o {out}/a.tfrecord",
            "TensorFlow, all in memory",
            shuffle,
            None,
        ),
        ("split", f"{records} -o {out}/a.tfrecord", "TensorFlow, copying", copy, None),
        ("convert -o a@8", f"{records}", "TensorFlow, copying", copy, None),
    ):
        command = f"cd {out} && {RECORDIO} {work} {arguments}"
        ours, theirs = best(shell(command), baseline, before=clear)
        clear()
        yield Row(f"`{work}`, {size}", peer, ours, theirs, floor, peak_mb=peak_mb(command))
