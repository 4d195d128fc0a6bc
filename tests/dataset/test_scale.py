"""Large files, many files, and many readers."""

import multiprocessing
import os
import pickle
import random
import resource
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from recordio import Dataset
from recordio.kernels.records.checksums import crc32c
from support.datasets import PAYLOADS, write
from support.records import frame, header

pytestmark = pytest.mark.compiled_only


def python(code, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.PIPE, **options
    )


def test_a_file_over_4_gib(tmp_path):
    size, count = 1 << 22, 1025
    crc = crc32c(bytes(size))
    checksum = (((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF).to_bytes(4, "little")
    with open(tmp_path / "sparse", "wb") as out:
        for _ in range(count):
            out.write(header(size))
            out.seek(size, os.SEEK_CUR)
            out.write(checksum)
        out.write(frame(b"beyond", b"the end"))
    for _ in ("built", "cached"):
        data = Dataset(tmp_path / "sparse", None)
        assert data.indexes[0].offsets[-2] == count * (size + 16) > 1 << 32
        assert [data[-1], data[-2], data[-3]] == [b"the end", b"beyond", bytes(size)]
        assert data.read_block([count + 1, count]).payloads() == [b"the end", b"beyond"]
    os.unlink(tmp_path / "sparse")


def test_5000_shards_with_256_descriptors(tmp_path):
    for number in range(5000):
        (tmp_path / f"a-{number:05}-of-05000").write_bytes(frame(b"%d" % number))
    code = """if True:
        import pickle, random, sys, recordio
        order = random.Random(0).sample(range(5000), 5000)
        for _ in ("built", "cached"):
            data = pickle.loads(pickle.dumps(recordio.Dataset(sys.argv[1], None, cache=sys.argv[2])))
            assert list(map(int, data)) == list(range(5000))
            assert [int(data[n]) for n in order] == list(map(int, data[order])) == order
        """
    limit = resource.RLIMIT_NOFILE, (256, 256)
    reader = python(
        code, tmp_path / "a@5000", tmp_path / "cache", preexec_fn=lambda: resource.setrlimit(*limit)
    )
    reader.communicate()
    assert reader.returncode == 0


def test_eight_processes_open_a_new_file_together(tmp_path):
    path = write(tmp_path / "a", [b"%d" % number for number in range(200_000)])
    code = """if True:
        import sys
        from recordio import Dataset
        print(flush=True)
        sys.stdin.read()
        data = Dataset(sys.argv[1], None, cache=sys.argv[2])
        print(len(data), int(data[123_456]))
        """
    readers = [python(code, path, tmp_path / "cache", stdin=subprocess.PIPE) for _ in range(8)]
    for reader in readers:
        reader.stdout.readline()
    for reader in readers:
        reader.stdin.close()
    for reader in readers:
        with reader:
            assert reader.stdout.read() == b"200000 123456\n"
    assert len(os.listdir(tmp_path / "cache")) == 1
    assert Dataset(path, None, cache=tmp_path / "cache").indexes[0].is_mapped


def test_a_cached_index_costs_no_memory_and_is_not_pickled(tmp_path):
    Dataset(path := write(tmp_path / "a", [b"x"] * 500_000), None)
    for thread in threading.enumerate():
        if thread.name == "recordio index cache":
            thread.join()
    tracemalloc.start()
    data = Dataset(path, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500_000
    assert len(pickle.dumps(data)) < 2000
    assert pickle.loads(pickle.dumps(data))[-1] == b"x"


def read_at_random(data, seed):
    picks = random.Random(seed).choices(range(len(data)), k=600)
    expected = [PAYLOADS[n % 400] for n in picks]
    assert (
        [data[n] for n in picks] == data.__getitems__(picks) == data.read_block(picks).payloads() == expected
    )


@pytest.fixture
def used(tmp_path):
    data = Dataset([write(tmp_path / name) for name in ("a", "b.gz", "c.zlib", "d.zst", "e")], None)
    assert data[0] == data[400] == data[800] == PAYLOADS[0]
    return data


def test_threads_share_a_dataset(used):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(read_at_random, [used] * 16, range(16)))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_share_a_dataset(used, method):
    start = multiprocessing.get_context(method).Process
    readers = [start(target=read_at_random, args=(used, seed)) for seed in range(2)]
    for reader in readers:
        reader.start()
    read_at_random(used, 9)
    for reader in readers:
        reader.join()
    assert [reader.exitcode for reader in readers] == [0, 0]
