import os
import subprocess
import sys

import pytest

import recordio

PROGRAM = """
import multiprocessing, multiprocessing.util, sys, time
import recordio

def work(closes, name):
    global writer
    writer = recordio.RecordWriter(name)
    writer.write(b"one")
    if closes == "now":
        writer.close()
    if closes == "at exit":
        multiprocessing.util.Finalize(None, writer.close, exitpriority=0)

if __name__ == "__main__":
    method, closes, ending, name = sys.argv[1:]
    with multiprocessing.get_context(method).Pool(1) as pool:
        pool.apply(work, [closes, name])
        if ending == "join":
            pool.close()
            pool.join()
        else:  # a busy worker cannot leave by itself before the end of the block ends it
            pool.apply_async(time.sleep, [100])
            time.sleep(0.05)
"""


def run_pool(folder, *arguments, name="a.tfrecord"):
    (folder / "program.py").write_text(PROGRAM)
    command = [sys.executable, "program.py", *arguments, name]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True, timeout=60).stderr


@pytest.mark.parametrize(
    ("method", "ending"), [("fork", "join"), ("fork", "terminate"), ("forkserver", "join")]
)
def test_a_pool_worker_says_that_its_writer_was_never_closed(tmp_path, method, ending):
    assert "a.tfrecord was not completed, as its writer was never closed" in run_pool(
        tmp_path, method, "never", ending
    )
    assert "a.tfrecord" not in os.listdir(tmp_path)


@pytest.mark.parametrize(("closes", "ending"), [("now", "terminate"), ("at exit", "join")])
def test_a_pool_worker_that_closes_its_writer_says_nothing(tmp_path, closes, ending):
    assert run_pool(tmp_path, "fork", closes, ending) == ""
    assert list(recordio.RecordReader(tmp_path / "a.tfrecord")) == [b"one"]


@pytest.mark.parametrize("ending", ["join", "terminate"])
def test_a_pool_worker_says_so_of_a_shard_set_too(tmp_path, ending):
    said = run_pool(tmp_path, "fork", "never", ending, name="a@2.tfrecord")
    assert "a@2.tfrecord was not completed, as its writer was never closed" in said


@pytest.mark.parametrize(("size", "name"), [(None, "a@2.tfrecord"), (10, "a.tfrecord")])
def test_a_shard_set_that_is_dropped_warns_once_and_leaves_nothing(tmp_path, caplog, size, name):
    writer = recordio.RecordWriter(tmp_path / name, shard_size=size)
    writer.write(b"one")
    writer.flush()
    del writer
    assert [".tfrecord was not completed" in message for message in caplog.messages] == [True]
    assert os.listdir(tmp_path) == []
