"""Checking every record of a block in memory. The peer is a Python loop that calls the same function for each
payload. The rows for two threads compare with the same work on one."""

import random
from concurrent.futures import ThreadPoolExecutor

from recordio.kernels.records.checksums import crc32c
from recordio.kernels.records.framing import take_intact
from recordio.records import RecordBlock

from .harness import Row, best, cores

TITLE = "Checksums"
ROUNDS = 400


def compare(name, size):
    payloads = [random.Random(seed).randbytes(size) for seed in range((1 << 19) // size)]
    block = RecordBlock.of(payloads).data

    def check(rounds=ROUNDS):
        for _ in range(rounds):
            assert take_intact(block, 0, len(block), size, None)[1] == len(payloads)

    def call_for_each():
        for _ in range(ROUNDS):
            list(map(crc32c, payloads))

    with cores(2), ThreadPoolExecutor(2) as pool:
        one, two, calls = best(
            check, lambda: list(pool.map(check, [ROUNDS // 2] * 2)), call_for_each, repeat=7
        )
    yield Row(f"Records of {name}", "a call for each", one, calls)
    yield Row(f"Records of {name}, two threads", "one thread", two, one)


def run(scratch):
    for name, size in ("130 B", 130), ("1.1 KB", 1100), ("100 KB", 100_000):
        yield from compare(name, size)
