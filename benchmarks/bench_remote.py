"""An HTTP server on 127.0.0.1, on a core of its own, waits 20 ms before each answer and does not limit the rate.
It holds English EWT as 8 shards of records with their `.rioidx` files, and counts the requests and bytes that
it serves. The baseline is the same recordio code with plain fsspec as its transport: a file from `fsspec.open`,
`cat_ranges` at offsets that are known already, or `get` to tmpfs before a local epoch by windows.
Times are taken after imports. Uploads go to moto's S3 server, which takes most of their time."""

import contextlib
import multiprocessing
import os
import random
import shutil
from collections import deque
from functools import partial

import fsspec

import recordio
from recordio.jobs.index import index_files
from tests.support.servers import Bucket, WebServer, s3_server

from .corpora import large_treebank
from .harness import ALL_CORES, Row, best, cores

TITLE = "Remote files"
DELAY = 0.02
SHARDS = 8
MEGABYTES = 150  # of CoNLL-U
RANKS = 4
WINDOW = 4  # chunks, which is about what a remote Loader chooses


def serve(folder, line):
    os.sched_setaffinity(0, ALL_CORES[:1])
    with WebServer() as web:
        web.add_folder(folder)
        web.delay = DELAY
        line.send(web / "")
        while line.recv():
            served, web.served = web.served, []
            line.send((len(served), sum(size for _, size in served) / 1e6))


@contextlib.contextmanager
def server(folder):
    """Yields its address, and a function that gives the requests and megabytes that some work costs."""
    line, other_end = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=serve, args=(folder, other_end))
    process.start()

    def cost(work):
        line.send(True)
        line.recv()
        work()
        line.send(True)
        return line.recv()

    try:
        yield line.recv(), cost
    finally:
        line.send(False)
        process.join()


def epoch(data, **options):
    deque(recordio.Loader(data, {"head": int}, 256, **options), 0)


def run(scratch):
    os.environ["no_proxy"] = "127.0.0.1"
    folder, copy = scratch / "served", scratch / "copy"
    folder.mkdir()
    corpus = large_treebank("English", MEGABYTES, scratch)
    sets = {"plain": f"a@{SHARDS}.tfrecord", "gzip": f"b@{SHARDS}.tfrecord.gz"}
    for name in sets.values():
        recordio.convert(corpus, folder / name)
        index_files(folder / name)
    files = fsspec.filesystem("http")
    with server(folder) as (base, cost):
        for kind, name in sets.items():
            paths = sorted(folder.glob(name.replace(f"@{SHARDS}", "-*")))
            urls = [base + path.name for path in paths]
            size = sum(path.stat().st_size for path in paths) / 1e6

            def stream(block_size=None, urls=urls):
                for url in urls:
                    with files.open(url, block_size=block_size) as file:
                        deque(recordio.RecordReader(file), 0)

            def download_first(name=name, urls=urls):
                files.get([*urls, *(f"{url}.rioidx" for url in urls)], f"{copy}/")
                epoch(copy / name, window=WINDOW)

            ours, blocks, streamed = best(
                lambda url=base + name: deque(recordio.RecordReader(url), 0), stream, lambda: stream(0)
            )
            work = f"Read {size:.0f} MB of {kind} records in order"
            yield Row(work, "fsspec.open", ours, blocks)
            yield Row(work, "fsspec.open, block_size=0", ours, streamed)
            times = best(
                lambda url=base + name: epoch(recordio.Dataset(url, cache=False)),
                download_first,
                before=lambda: shutil.rmtree(copy, ignore_errors=True),
            )
            yield Row(f"Open, and run a shuffled epoch, {kind}", "fsspec get, then a local epoch", *times)

            ranks = [recordio.Dataset(base + name) for _ in range(RANKS)]
            requests, megabytes = cost(
                lambda ranks=ranks: [
                    epoch(data, rank=rank, world_size=RANKS) for rank, data in enumerate(ranks)
                ]
            )
            work = f"in a shuffled epoch of {RANKS} ranks, {kind}"
            yield Row(f"Bytes fetched {work}", "the files' size", megabytes, size, unit="MB")
            yield Row(
                f"Requests {work}",
                "fsspec.open, one pass in order",
                requests,
                cost(stream)[0],
                unit="requests",
            )

        url = f"{base}a-00000-of-{SHARDS:05}.tfrecord"
        data = recordio.Dataset(url, None)
        (index,), picked = data.indexes, random.Random(0).sample(range(len(data)), 256)
        starts, ends = ([column[number] for number in picked] for column in (index.starts, index.ends))
        times = best(
            lambda: data.read_block(picked), lambda: files.cat_ranges([url] * len(picked), starts, ends)
        )
        yield Row("Fetch 256 random records of one shard", "fsspec cat_ranges", *times)
    yield from uploads(list(recordio.RecordReader(folder / sets["plain"])))


def uploads(payloads):
    with cores(2), s3_server() as s3:
        url = Bucket(s3) / "a.tfrecord"

        def write(destination, payloads):
            with recordio.RecordWriter(destination) as writer:
                deque(map(writer.write, payloads), 0)

        def through_fsspec(payloads):
            with fsspec.open(url, "wb") as file:
                write(file, payloads)

        for some in (payloads[:1000], payloads):
            times = best(partial(write, url, some), partial(through_fsspec, some))
            yield Row(
                f"Upload {sum(map(len, some)) / 1e6:.3g} MB of records, two cores", "fsspec.open", *times
            )
