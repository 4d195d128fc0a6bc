import io
import random
import subprocess
import sys

import pytest
import tensorflow as tf

import recordio
from support import run

PAYLOADS = [random.Random(size).randbytes(size) for size in (376, 0, 1, 35_615, 1 << 20, *range(2000))]


def write(writer, payloads=PAYLOADS):
    with writer:
        for payload in payloads:
            writer.write(payload)


def read_with_tensorflow(path, compression=""):
    return list(tf.data.TFRecordDataset(str(path), compression).as_numpy_iterator())


def test_plain_files_are_identical(tmp_path):
    write(tf.io.TFRecordWriter(str(tmp_path / "theirs")))
    write(recordio.RecordWriter(tmp_path / "ours"))
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_tensorflow_reads_our_compressed_files(tmp_path, compression):
    write(recordio.RecordWriter(tmp_path / "a", compression=compression))
    assert read_with_tensorflow(tmp_path / "a", compression) == PAYLOADS


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
@pytest.mark.parametrize("level", [None, 0, 1, 4, 9])
@pytest.mark.parametrize("payloads", [PAYLOADS, []], ids=["full", "empty"])
def test_we_read_tensorflows_compressed_files(tmp_path, compression, level, payloads):
    options = tf.io.TFRecordOptions(compression, compression_level=level)
    write(tf.io.TFRecordWriter(str(tmp_path / "a"), options), payloads)
    assert list(recordio.RecordReader(tmp_path / "a")) == payloads


def test_tensorflow_reads_records_appended_to_its_gzip_file(tmp_path):
    write(tf.io.TFRecordWriter(str(tmp_path / "a"), "GZIP"), [b"theirs"])
    write(recordio.RecordWriter(tmp_path / "a", append=True), [b"ours"])
    assert read_with_tensorflow(tmp_path / "a", "GZIP") == [b"theirs", b"ours"]


def test_tensorflow_notices_a_writer_that_failed(tmp_path):
    stream = io.BytesIO()
    recordio.RecordWriter(stream).abort()
    (tmp_path / "a").write_bytes(stream.getvalue())
    with pytest.raises(tf.errors.DataLossError):
        read_with_tensorflow(tmp_path / "a")


def test_tensorflow_reads_a_piped_treebank(reference, tmp_path):
    corpus = (reference / "ud/en_ewt-ud-dev.conllu").read_bytes()
    (tmp_path / "dev.tfrecord").write_bytes(run("convert", "-", stdin=corpus).stdout)
    assert len(read_with_tensorflow(tmp_path / "dev.tfrecord")) == 2001
    assert run("convert", tmp_path / "dev.tfrecord").stdout == corpus


def test_the_two_example_classes_stand_in_for_each_other(tmp_path):
    example = tf.train.Example()
    example.features.feature["a"].int64_list.value.extend([1, -2])
    write(recordio.ProtoRecordWriter(tmp_path / "a", recordio.Example), [example])
    assert list(recordio.ProtoRecordReader(tmp_path / "a", tf.train.Example)) == [example]
    assert next(recordio.ProtoRecordReader(tmp_path / "a", recordio.Example)).features.feature[
        "a"
    ].int64_list.value == [1, -2]


@pytest.mark.parametrize("order", [1, -1])
def test_either_may_be_imported_first(order):
    lines = [
        "import tensorflow; tensorflow.train.Example()",
        "import recordio; recordio.Example(), recordio.Sentence()",
    ]
    subprocess.run([sys.executable, "-c", "\n".join(lines[::order])], check=True)
