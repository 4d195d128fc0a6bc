import io
import random

import pytest

from recordio.streams import open_stream
from recordio.streams.input import BLOCK_SIZE

DATA = b"data" + random.Random(0).randbytes(10 * BLOCK_SIZE)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a").write_bytes(DATA)
    return tmp_path / "a"


@pytest.mark.parametrize("is_file", [True, False])
def test_reads_of_any_size_give_the_bytes_in_order(path, is_file):
    sizes = [7, 3 * BLOCK_SIZE, 1, BLOCK_SIZE, 5 * BLOCK_SIZE, len(DATA)]
    with open_stream(path if is_file else io.BytesIO(DATA)) as source:
        pieces = [source.read(size) for size in sizes]
    assert [len(piece) for piece in pieces[:-1]] == sizes[:-1]
    assert b"".join(pieces) == DATA


def test_a_large_read_of_a_file_takes_little_more_room_than_its_size(path):
    with open_stream(path) as source:
        assert source.want(5 * BLOCK_SIZE)
        assert len(source.buffer) <= 6 * BLOCK_SIZE


def test_asking_for_more_than_the_file_has_takes_no_room_for_it(path):
    with open_stream(path) as source:
        assert not source.want(100 * len(DATA))
        assert len(source.buffer) <= 2 * len(DATA)
