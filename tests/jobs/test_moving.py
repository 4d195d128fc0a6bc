"""`split` and `shuffle` move text unchanged where writing it anew would change it."""

import io

import pytest

import recordio

SEQUENCES = [b"%d |x 0.1234567890123 1767225600.25 |# note\n%d |x 1e-05 2\n" % (n, n) for n in range(10, 40)]


def sequences_in(text):
    lines = text.splitlines(keepends=True)
    return [first + second for first, second in zip(lines[::2], lines[1::2], strict=True)]


@pytest.mark.parametrize("options", [{}, {"streams": "x:dense:2"}])
def test_ctf_keeps_its_numbers_and_comments(tmp_path, options):
    text = b"".join(SEQUENCES).rstrip()
    recordio.shuffle(io.BytesIO(text), tmp_path / "a.ctf", **options)
    shuffled = sequences_in((tmp_path / "a.ctf").read_bytes())
    assert shuffled != SEQUENCES == sorted(shuffled)
    parts = recordio.split(io.BytesIO(text), tmp_path / "{}.ctf", **options)
    assert sorted(one for path in parts for one in sequences_in((tmp_path / path).read_bytes())) == SEQUENCES


@pytest.mark.parametrize(
    ("other", "cause"), [(b"07 |x 2\n", "key 7 would be read as one"), (b"|x 2\n", "with ids and without")]
)
def test_ctf_sequences_that_would_merge_are_refused(tmp_path, other, cause):
    with pytest.raises(recordio.FormatError, match=cause):
        recordio.shuffle([io.BytesIO(b"7 |x 1\n"), io.BytesIO(other)], tmp_path / "a.ctf")


def test_records_among_ctf_are_written_as_whole_sequences(tmp_path):
    recordio.convert(io.BytesIO(b"1 |x 1\n1 |x 2\n"), tmp_path / "a.tfrecord")
    recordio.shuffle([io.BytesIO(b"2 |x 3\n2 |x 4\n"), tmp_path / "a.tfrecord"], tmp_path / "a.ctf")
    assert sorted(sequences_in((tmp_path / "a.ctf").read_bytes())) == [
        b"1 |x 1\n1 |x 2\n",
        b"2 |x 3\n2 |x 4\n",
    ]
