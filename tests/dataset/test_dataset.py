import copy
import os
import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from recordio import CorruptRecordError, Dataset, FormatError, RecordioError, TruncatedError, UsageError
from support import TESTDATA
from support.datasets import PAYLOADS, flip, write
from support.records import frame


@pytest.fixture(scope="module")
def three_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    runs = {"a": PAYLOADS[:7], "empty": [], "b": PAYLOADS[7:20], "c.gz": PAYLOADS[20:30]}
    return Dataset([write(folder / name, run) for name, run in runs.items()], None, cache=False)


@pytest.mark.parametrize("name", ["a", "a.gz", "a.zlib", "a.zst", "a.xz", "a.bz2"])
def test_any_record_is_read_by_its_number(tmp_path, name):
    path = write(tmp_path / name)
    for data in (Dataset([path, path], None), pickle.loads(pickle.dumps(Dataset([path, path], None)))):
        expected = PAYLOADS * 2
        picks = random.Random(0).choices(range(-800, 800), k=100)
        assert list(data) == expected
        assert [data[n] for n in picks] == data.__getitems__(picks) == [expected[n] for n in picks]
        assert data.read_block(np.array(picks)).payloads() == [expected[n] for n in picks]
        assert data.chunk_starts().tolist() == [0, 400, 800]


@given(st.lists(st.one_of(st.slices(30), st.lists(st.integers(-99, 99))), max_size=3))
def test_views_of_views_are_what_a_list_gives(three_files, steps):
    data, expected = three_files, PAYLOADS[:30]
    for step in steps:
        if isinstance(step, slice):
            data, expected = data[step], expected[step]
        elif expected:
            picks = [n % (2 * len(expected)) - len(expected) for n in step]
            data, expected = data[picks], [expected[n] for n in picks]
    assert list(data) == [data[n] for n in range(len(data))] == expected
    assert [payload for block in data.blocks() for payload in block.payloads()] == expected
    assert list(pickle.loads(pickle.dumps(data))) == expected
    assert data.sample_counts().tolist() == [1] * len(expected)
    starts = data.chunk_starts().tolist()
    assert (starts, starts[0], starts[-1]) == (sorted(set(starts)), 0, len(expected))


@pytest.mark.parametrize("index", [30, -31, 1 << 70, [0, 30], [-31], np.array([2**63], np.uint64)])
def test_a_number_out_of_range_is_an_index_error(three_files, index):
    with pytest.raises(IndexError, match="Dataset of 30"):
        three_files[index]


@pytest.mark.parametrize("index", ["1", 1.0, None, [1.0], [[1]], np.ones((30, 1), bool)])
def test_an_index_must_be_an_integer(three_files, index):
    with pytest.raises(TypeError):
        three_files[index]


def test_numpy_integers_are_numbers_and_a_view_keeps_its_own_list(three_files):
    picks = np.array([3, 9])
    view = three_files[picks]
    picks[0] = 0
    assert [three_files[np.uint8(3)], three_files[np.array(9)]] == list(view) == [PAYLOADS[3], PAYLOADS[9]]


@pytest.mark.parametrize("mmap", [True, False])
@pytest.mark.parametrize("within", [0, 9, 20, -1])
def test_every_way_of_reading_checks_the_record(tmp_path, mmap, within):
    data = Dataset(path := write(tmp_path / "a"), None, mmap=mmap)
    assert data[30] == data[30] == PAYLOADS[30]  # it lies between the parts that are sampled
    flip(path, int(data.indexes[0].offsets[30 + (within < 0)]) + within)
    reads = (
        lambda: data[30],
        lambda: data.__getitems__([39, 30]),
        lambda: data.read_block([30]),
        lambda: list(data),
    )
    for read in reads:
        with pytest.raises(CorruptRecordError, match="checksum") as caught:
            read()
        assert (caught.value.path, caught.value.record) == (str(path), 30)
    assert list(data[31:]) == PAYLOADS[31:]


@pytest.mark.parametrize("name", ["a", "a.gz"])
def test_a_torn_file_does_not_open(tmp_path, name):
    path = write(tmp_path / name)
    os.truncate(path, path.stat().st_size - 3)
    with pytest.raises(TruncatedError):
        Dataset(path, None)


def test_a_damaged_header_names_its_record(tmp_path):
    flip(path := write(tmp_path / "a"), len(frame(*PAYLOADS[:200])))
    with pytest.raises(CorruptRecordError) as caught:
        Dataset(path, None)
    assert (caught.value.record, caught.value.offset) == (200, len(frame(*PAYLOADS[:200])))


@pytest.mark.parametrize("mmap", [pytest.param(True, marks=pytest.mark.compiled_only), False])
def test_a_file_cut_while_open_raises_and_does_not_crash(tmp_path, mmap):
    data = Dataset(path := write(tmp_path / "a"), None, mmap=mmap)
    assert data[0] == data[0] == PAYLOADS[0]
    os.truncate(path, 100)
    for read in (lambda: data[399], lambda: data.__getitems__([398, 399]), lambda: data[300]):
        with pytest.raises(RecordioError, match="changed since it was opened"):
            read()


def test_records_appended_later_are_left_for_the_next_opening(tmp_path):
    data = Dataset(path := write(tmp_path / "a"), None)
    with recordio.RecordWriter(path, append=True) as out:
        out.write(b"more")
    assert list(data) == PAYLOADS
    assert Dataset(path, None)[-1] == b"more"


def test_a_relative_name_outlasts_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "a").parent)
    stored = pickle.dumps(Dataset("a", None))
    monkeypatch.chdir("/")
    assert pickle.loads(stored)[7] == PAYLOADS[7]


def test_the_fingerprint_follows_the_records_and_not_the_files(tmp_path, three_files):
    same = Dataset(write(tmp_path / "same", PAYLOADS[:30]), None)
    swapped = Dataset(write(tmp_path / "swapped", [PAYLOADS[1], PAYLOADS[0], *PAYLOADS[2:30]]), None)
    assert three_files.fingerprint == same.fingerprint == same[:].fingerprint
    assert len({view.fingerprint for view in (same, swapped, same[1:], same[:-1], same[::-1])}) == 5


def test_by_key_finds_one_sentence_or_raises(tmp_path):
    # The hashes of "Aa" and "B\x02" are equal.
    docids = ["Aa", "B\x02", "twice", "語", "twice"]
    path = write(
        tmp_path / "a", [recordio.Sentence(docid=docid, text="x").SerializeToString() for docid in docids]
    )
    data = Dataset(path)
    assert [data.by_key(docid).docid for docid in ("Aa", "B\x02", "語")] == ["Aa", "B\x02", "語"]
    assert data[3:].by_key("twice").docid == "twice"
    with pytest.raises(FormatError, match=r"record 4.*'twice' is repeated: record 2"):
        data.by_key("twice")
    for view, key in ((data, "none"), (data, 0), (data[1:], "Aa"), (data[:0], "Aa")):
        with pytest.raises(KeyError):
            view.by_key(key)
    with pytest.raises(UsageError, match="neither"):
        Dataset(write(tmp_path / "b", [b"\xff"]), None).by_key("a")


def test_an_example_is_not_taken_for_a_sentence(tmp_path):
    example = recordio.Example()
    example.features.feature["a"].int64_list.value.append(1)
    path = write(tmp_path / "a", [example.SerializeToString()] * 2)
    assert Dataset(path, recordio.Example)[1] == example
    data = Dataset(path)
    for _ in range(2):  # the second read is mapped
        with pytest.raises(FormatError, match=r"record 1.*Example"):
            data[1]


class Lengths(Dataset):
    def __init__(self, path, extra):
        super().__init__(path, None)
        self.extra = extra

    def __getitem__(self, index):
        item = super().__getitem__(index)
        return len(item) + self.extra if isinstance(item, bytes) else item


def test_a_subclass_transforms_every_read(tmp_path):
    data = copy.deepcopy(Lengths(write(tmp_path / "a"), 1))
    assert list(data[1:3]) == data.__getitems__([1, 2]) == [38, 75]


def test_what_cannot_be_opened_says_why(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for source, options, error, text in (
        ("-", {}, UsageError, "by name"),
        (tmp_path / "pipe", {}, UsageError, "pipe"),
        (tmp_path / "none", {}, FileNotFoundError, "none"),
        (TESTDATA / "sample.conllu", {"chunk_size": 0}, UsageError, "at least 1"),
        (write(tmp_path / "a"), {"mesage": None}, UsageError, "mesage"),
        (write(tmp_path / "b"), {"max_record_size": 10}, RecordioError, "record 1"),
    ):
        with pytest.raises(error, match=text):
            Dataset(source, **options)


@pytest.mark.compiled_only
def test_iteration_does_not_resume_past_records_that_a_wrong_one_took_along(tmp_path):
    with recordio.RecordWriter(tmp_path / "a") as out:
        for payload in [b"\xff", *[recordio.Sentence(text="x" * 100_000).SerializeToString()] * 40]:
            out.write(payload)
    items = iter(Dataset(tmp_path / "a"))
    with pytest.raises(recordio.FormatError):
        next(items)
    assert next(items, None) is None
