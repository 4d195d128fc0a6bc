import io
import random
import zlib

import pytest

import recordio
from recordio.dataset.indexes import build_index
from recordio.index import write_sidecar
from support import Trickle
from support.records import frame, header, salvaged

PAYLOADS = [b"zero" * 5, b"one" * 9, b"two" * 4, b"three"]
STARTS = [0, 36, 79, 107, 128]


def flipped(data, *places):
    data = bytearray(data)
    for place in places:
        data[place] ^= 0x10
    return bytes(data)


@pytest.mark.parametrize("record", range(4))
@pytest.mark.parametrize(
    "within", [0, 6, 9, 13, -1], ids=["length", "high length", "its CRC", "payload", "its CRC "]
)
def test_one_damaged_byte_costs_its_record_and_the_range_is_reported(record, within):
    place = STARTS[record + (within < 0)] + within
    payloads, (loss,) = salvaged(flipped(frame(*PAYLOADS), place))
    assert payloads == PAYLOADS[:record] + PAYLOADS[record + 1 :]
    assert (loss.record, loss.lost) == (record, range(STARTS[record], STARTS[record + 1]))


def test_a_cut_file_gives_its_whole_records():
    payloads, (loss,) = salvaged(frame(*PAYLOADS)[:120])
    assert (payloads, type(loss), loss.lost) == (PAYLOADS[:3], recordio.TruncatedError, range(107, 120))


def test_over_1000_damages_no_whole_record_is_lost_and_none_is_invented():
    for seed in range(1000):
        chance = random.Random(seed)
        payloads = [b"%d:" % number + chance.randbytes(chance.choice([0, 5, 60])) for number in range(8)]
        data = frame(*payloads)
        start = chance.randrange(len(data))
        size = chance.choice([1, 3, 20, 150])
        removed, added = chance.choice(
            [(size, bytes(size)), (size, chance.randbytes(size)), (size, b""), (0, chance.randbytes(size))]
        )
        damaged = data[:start] + added + data[start + removed :]
        losses = []
        found = list(recordio.RecordReader(Trickle(damaged, 1 + seed), on_error=losses.append))
        assert found == [payload for payload in payloads if frame(payload) in damaged], seed
        assert sum(len(loss.lost) for loss in losses) == len(damaged) - len(frame(*found)), seed


NESTED = [b"before", b"head" + frame(b"inner", b"records") + b"tail", b"after", b"last"]


def test_records_inside_a_damaged_payload_are_not_taken_for_the_files_own():
    data = frame(*NESTED)
    after = data.index(frame(b"after"))
    assert salvaged(flipped(data, 22 + 13))[0] == [b"before", b"after", b"last"]
    assert salvaged(flipped(data, after - 1, after))[0] == [b"before", b"last"]
    assert salvaged(data[: after - 6])[0] == [b"before"]


def test_an_index_finds_the_way_past_a_damaged_header(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(frame(*NESTED))
    write_sidecar(str(path), build_index(str(path)))
    path.write_bytes(flipped(frame(*NESTED), 22))
    assert list(recordio.RecordReader(path, on_error="skip")) == [b"before", b"after", b"last"]


def test_the_index_of_other_content_is_not_followed(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(frame(bytes(70), bytes(26)))
    write_sidecar(str(path), build_index(str(path)))
    path.write_bytes(flipped(frame(*PAYLOADS), 0))
    assert list(recordio.RecordReader(path, on_error="skip")) == PAYLOADS[1:]


@pytest.mark.compiled_only
def test_false_headers_do_not_make_the_search_quadratic():
    """Checksumming what each claims would take 10 TB."""
    assert salvaged(b"\1" + header(30_000_000) * 330_000 + bytes(30_000_000) + frame(b"real"))[0] == [b"real"]


def test_a_record_over_the_limit_is_passed_over():
    payloads, (loss,) = salvaged(frame(*PAYLOADS), max_record_size=20)
    assert (payloads, loss.lost) == ([PAYLOADS[0], *PAYLOADS[2:]], range(36, 79))


@pytest.mark.compiled_only
def test_damage_to_seekable_gzip_costs_at_most_its_member():
    chance = random.Random(0)
    payloads = [b"%d " % number + bytes(chance.choices(b"abcdefgh", k=900)) for number in range(300)]
    out = io.BytesIO()
    with recordio.RecordWriter(out, compression="gzip") as writer:
        for payload in payloads:
            writer.write(payload)
    data, members, start = out.getvalue(), [], 0
    while start < len(data):
        member = zlib.decompressobj(31)
        content = set(recordio.RecordReader(io.BytesIO(member.decompress(data[start:]))))
        members.append((range(start, len(data) - len(member.unused_data)), content))
        start = members[-1][0].stop
    assert len(members) == 5
    edges = [place for span, _ in members for place in (*span[:4], span[10], *span[-12:])]
    for place in edges + chance.sample(range(len(data)), 200):
        span, content = next(member for member in members if place in member[0])
        found, losses = salvaged(flipped(data, place))
        assert found == [payload for payload in payloads if payload not in content or payload in found], place
        assert found == payloads or span in [loss.lost for loss in losses], place


def test_the_loss_in_one_long_member_leaves_out_the_bytes_that_were_saved():
    chance = random.Random(0)
    payloads = [chance.randbytes(1000) for _ in range(300)]
    stored = zlib.compress(b"".join(map(frame, payloads)), wbits=31)
    losses = []
    assert list(recordio.RecordReader(io.BytesIO(stored[:-500]), on_error=losses.append)) == payloads[:-1]
    assert [bool(loss.lost) for loss in losses] == [False]
    losses.clear()
    saved = list(recordio.RecordReader(io.BytesIO(flipped(stored, len(stored) - 6)), on_error=losses.append))
    assert saved == payloads[: len(saved)]
    assert len(stored) - (1 << 16) <= losses[-1].lost.start <= 1016 * len(saved)
