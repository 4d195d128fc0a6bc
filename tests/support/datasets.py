"""Record files to read at random."""

import random

import recordio

PAYLOADS = [random.Random(n).randbytes(n * 37 % 900) for n in range(400)]


def write(path, payloads=PAYLOADS):
    with recordio.RecordWriter(path) as out:
        for payload in payloads:
            out.write(payload)
    return path


def flip(path, offset):
    with open(path, "r+b") as file:
        file.seek(offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ 0x10]))


def forbid_building(monkeypatch):
    monkeypatch.delattr("recordio.dataset.indexes._build")
