import io
from collections import Counter
from pathlib import Path

import pytest

import recordio
from support import TESTDATA, Trickle
from support.records import delivered, frame

PAYLOADS = [b"%d" % number * (number % 7) + b"." * (number % 3) + b"%d" % number for number in range(500)]


def shuffled(payloads, step=1 << 20, **options):
    out = io.BytesIO()
    assert recordio.shuffle(Trickle(frame(*payloads), step), out, **options) == len(payloads)
    return delivered(out.getvalue())[0]


def test_the_order_depends_on_the_seed_and_not_on_memory_or_reads():
    first = shuffled(PAYLOADS, seed=1)
    assert sorted(first) == sorted(PAYLOADS)
    assert first == shuffled(PAYLOADS, 700, seed=1, memory=3000)
    assert PAYLOADS != first != shuffled(PAYLOADS, seed=2)


def test_a_seed_keeps_its_order():
    """PCG64(0) starts with numbers that are 0.64, 0.27, 0.04, 0.02 and 0.81 of its range."""
    assert shuffled([b"a", b"b", b"c", b"d", b"e"]) == [b"d", b"c", b"b", b"a", b"e"]


@pytest.mark.compiled_only
def test_every_order_is_about_equally_likely():
    counts = Counter(tuple(shuffled([b"a", b"b", b"c"], seed=seed)) for seed in range(600))
    assert len(counts) == 6
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 20.5  # chi-squared, p = 0.001


def test_nothing_shuffles_to_nothing():
    assert shuffled([]) == []


def test_a_corpus_stays_a_corpus(tmp_path):
    recordio.shuffle(TESTDATA / "sample.conllu", tmp_path / "mixed")
    texts = [path.read_bytes() for path in (tmp_path / "mixed", TESTDATA / "sample.conllu")]
    blocks = [text.replace(b"# newdoc id = harbour\n", b"").split(b"\n\n") for text in texts]
    assert blocks[0] != blocks[1]
    assert sorted(blocks[0]) == sorted(blocks[1])


@pytest.mark.parametrize("job", ["convert", "repair", "shuffle", "split"])
def test_each_job_that_writes_takes_a_shard_size(tmp_path, job):
    (tmp_path / "in").write_bytes(frame(*[b"four"] * 100))
    getattr(recordio, job)(tmp_path / "in", tmp_path / "out.tfrecord", shard_size=400)
    shards = list(tmp_path.glob("out-*-of-*.tfrecord"))
    assert len(shards) >= 5
    assert recordio.count(shards) == 100


@pytest.mark.parametrize("job", ["convert", "shuffle", "split"])
def test_a_misspelt_keyword_is_refused_for_record_files_too(tmp_path, job):
    (tmp_path / "in").write_bytes(frame(b"one"))
    with pytest.raises(recordio.UsageError, match="no option 'compresion'"):
        getattr(recordio, job)(tmp_path / "in", tmp_path / "out.tfrecord", compresion="gzip")


FLAT = [b'{"id": %d, "time": 1700000000.5, "ok": true, "note": null}' % number for number in range(50)]


@pytest.mark.parametrize("output", ["out.json", "out.jsonl"])
def test_json_lines_are_moved_as_they_are(tmp_path, output):
    (tmp_path / "a.json").write_bytes(
        b"\xef\xbb\xbf" + b"\r\n\r\n".join([*FLAT[:20], b'{"id": oops}', *FLAT[20:]])
    )
    losses = []
    assert recordio.shuffle(tmp_path / "a.json", tmp_path / output, on_error=losses.append) == len(FLAT)
    assert [loss.line for loss in losses] == [41]
    *lines, end = (tmp_path / output).read_bytes().split(b"\n")
    assert (sorted(lines), end) == (sorted(FLAT), b"")
    assert lines != FLAT
    parts = recordio.split(tmp_path / output, tmp_path / f"part-{output}")
    assert sorted(line for part in parts for line in Path(part).read_bytes().splitlines()) == sorted(FLAT)


def test_records_join_json_lines_as_lines(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(FLAT[0])
    recordio.convert(io.BytesIO(b'{"id": 1}'), tmp_path / "b.tfrecord")
    recordio.shuffle([tmp_path / "a.jsonl", tmp_path / "b.tfrecord"], tmp_path / "out.jsonl")
    assert {*(tmp_path / "out.jsonl").read_bytes().splitlines()} == {FLAT[0], b'{"id":1}'}
