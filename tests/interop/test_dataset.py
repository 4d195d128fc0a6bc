import pickle
import subprocess
import sys

import grain
import pytest
import tensorflow as tf
import torch

import recordio
from support import TESTDATA, run
from support.datasets import PAYLOADS, write


def test_the_tfrecord_package_writes_and_reads_the_same_index(tmp_path):
    path, ours, theirs = (str(tmp_path / name) for name in ("a.tfrecord", "a.tfindex", "theirs"))
    run("index", "--format", "dali", write(path))
    # Its messages cannot be loaded beside TensorFlow's.
    code = """if True:
        import pickle, sys
        from tfrecord.reader import tfrecord_iterator
        from tfrecord.tools.tfrecord2idx import create_index
        path, ours, theirs = sys.argv[1:]
        create_index(path, theirs)
        pickle.dump([list(map(bytes, tfrecord_iterator(path, ours, (n, 4)))) for n in range(4)], sys.stdout.buffer)
        """
    shards = pickle.loads(subprocess.check_output([sys.executable, "-c", code, path, ours, theirs]))
    assert (tmp_path / "a.tfindex").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert shards == [PAYLOADS[start : start + 100] for start in range(0, 400, 100)]


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_tensorflows_files_are_read_at_random(tmp_path, compression):
    with tf.io.TFRecordWriter(str(tmp_path / "a"), compression) as out:
        for payload in PAYLOADS:
            out.write(payload)
    assert list(recordio.Dataset(tmp_path / "a", None)[::-3]) == PAYLOADS[::-3]


@pytest.fixture
def data(tmp_path):
    return recordio.Dataset([write(tmp_path / "a"), write(tmp_path / "b.gz")], None)


@pytest.mark.parametrize("method", [None, "fork", "spawn"])
def test_pytorchs_data_loader_gives_each_record_once(data, method):
    assert data[1] == PAYLOADS[1]
    workers = {"num_workers": 2, "multiprocessing_context": method} if method else {}
    loader = torch.utils.data.DataLoader(data, 32, shuffle=True, collate_fn=list, **workers)
    assert sorted(payload for batch in loader for payload in batch) == sorted(PAYLOADS * 2)


def test_pytorchs_subsets_and_workers_carry_sentences():
    data = recordio.Dataset(TESTDATA / "sample.conllu")
    loader = torch.utils.data.DataLoader(
        torch.utils.data.Subset(data, [3, 0]), 2, collate_fn=list, num_workers=1
    )
    assert list(loader) == [[data[3], data[0]]]


def test_it_is_a_grain_source(data):
    lengths = grain.MapDataset.source(data).shuffle(seed=1).map(len).to_iter_dataset()
    assert sorted(lengths) == sorted(map(len, PAYLOADS * 2))


def test_grains_loader_resumes_on_a_dataset_opened_anew(data, tmp_path):
    def batches(source):
        sampler = grain.samplers.IndexSampler(len(source), shuffle=True, num_epochs=1, seed=0)
        return iter(grain.DataLoader(data_source=source, sampler=sampler))

    first = batches(data)
    seen = [next(first) for _ in range(10)]
    second = batches(recordio.Dataset([tmp_path / "a", tmp_path / "b.gz"], None))
    second.set_state(first.get_state())
    assert sorted([*seen, *second]) == sorted(PAYLOADS * 2)


def test_tensorflow_parses_the_records_of_a_ctf_file():
    payload = recordio.Dataset(TESTDATA / "sample.ctf", None).by_key(7)
    lists = {
        "word/indices": tf.io.VarLenFeature(tf.int64),
        "weight": tf.io.FixedLenSequenceFeature([], tf.float32),
    }
    context, steps = tf.io.parse_single_sequence_example(
        payload, {"key": tf.io.FixedLenFeature([], tf.int64)}, lists
    )
    assert int(context["key"]) == 7
    assert steps["word/indices"].values.numpy().tolist() == [9, 4, 30]
    assert steps["weight"].numpy().tolist() == [2]
