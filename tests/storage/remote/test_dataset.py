import itertools
import multiprocessing
import pickle
import random
from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recordio
from recordio import Dataset, Loader, RecordioError
from recordio.jobs.index import index_files
from recordio.storage.filesystem import open_ranges
from recordio.storage.remote import file as remote_file
from support import TESTDATA
from support.training import flat, indices, write

COUNT = 6000


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder, words = tmp_path_factory.mktemp("shards"), random.Random(0)
    sentences = (
        recordio.Sentence(token=[{"word": words.randbytes(400).hex(), "start": number}])
        for number in range(COUNT)
    )
    write(folder / "all", sentences)
    for name in ("a@3.tfrecord", "a@3.tfrecord.gz"):
        recordio.convert(folder / "all", folder / name)
        index_files(folder / name)
    recordio.convert(folder / "all", folder / "a.conllu")
    return folder


def fetched(web):
    """The requests and bytes since the last call."""
    served, web.served = web.served, []
    return len(served), sum(size for _, size in served)


@pytest.mark.parametrize("ranges", [True, False])
def test_any_ranges_give_the_bytes_that_a_slice_does(web, monkeypatch, ranges):
    monkeypatch.setattr(remote_file, "LARGEST_GAP", 100)
    monkeypatch.setattr(remote_file, "LARGEST_STEP", 2000)
    web["a"] = data = random.Random(0).randbytes(10_000)
    web.ranges = ranges
    file = open_ranges(web / "a")

    @settings(max_examples=40)
    @given(st.lists(st.tuples(st.integers(0, 10_100), st.integers(0, 3000)), max_size=8), st.booleans())
    def check(spans, rising):
        spans = [(start, start + size) for start, size in (sorted(spans) if rising else spans)]
        wanted = [data[start:end] for start, end in spans]
        assert [file.read(*span) for span in spans] == wanted
        assert file.read_ranges(*(array("q", [span[side] for span in spans]) for side in (0, 1))) == b"".join(
            wanted
        )

    check()
    assert file.stream(77).read() == data[77:]


def test_near_ranges_share_a_request_and_far_ones_do_not(web):
    web["a"] = bytes(1 << 20)
    file = open_ranges(web / "a")
    fetched(web)
    file.read_ranges(array("q", [10_000, 12_000, 900_000]), array("q", [10_100, 12_100, 900_100]))
    assert fetched(web) == (2, 2200)


@pytest.mark.parametrize("name", ["a@3.tfrecord", "a@3.tfrecord.gz", "a.conllu"])
@pytest.mark.parametrize("server", ["good", "dropping", "plain"])
def test_a_dataset_is_the_local_one(web, shards, name, server):
    web.add_folder(shards)
    if server == "dropping":
        web.cuts = itertools.cycle([3000, None, 200_000])
    if server == "plain":
        web.ranges, web.framing, web.validator = False, "none", None
    local, remote = Dataset(shards / name), Dataset(web / name)
    picked = random.Random(1).sample(range(COUNT), 50)
    assert remote.prefers_chunks
    assert remote.fingerprint == local.fingerprint
    assert (remote[-1], list(remote[picked])) == (local[-1], list(local[picked]))
    assert list(pickle.loads(pickle.dumps(remote))) == list(local)


@pytest.mark.parametrize("name", ["a@3.tfrecord", "a@3.tfrecord.gz"])
@pytest.mark.parametrize("shuffle", [True, False])
def test_an_epoch_fetches_each_byte_about_once_across_all_ranks(web, shards, name, shuffle):
    web.add_folder(shards)
    size = sum(len(web.files[name.replace("@3", f"-0000{shard}-of-00003")]) for shard in range(3))
    ranks = [Dataset(web / name, chunk_size=1 << 19) for _ in range(4)]
    loaders = [
        Loader(data, {"start": int}, 50, shuffle=shuffle, rank=rank, world_size=4)
        for rank, data in enumerate(ranks)
    ]
    fetched(web)
    seen = [index for loader in loaders for index in flat(indices(loader))]
    requests, total = fetched(web)
    assert sorted(seen) == list(range(COUNT))
    assert (seen != sorted(seen)) == shuffle
    assert 0.99 * size < total < 1.15 * size
    assert requests < 30


def test_a_rioidx_spares_the_scan_and_the_cache_spares_the_rioidx(web, shards, tmp_path):
    web.add_folder(shards)
    assert len(Dataset(web / "a@3.tfrecord", cache=tmp_path)) == COUNT
    assert fetched(web)[1] < len(web.files["all"]) / 20
    assert len(Dataset(web / "a@3.tfrecord", cache=tmp_path)) == COUNT
    assert not [name for name, _ in web.served if name.endswith(".rioidx")]
    assert fetched(web)[0] == 6


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified", None])
def test_a_cached_index_is_tied_to_the_version(web, tmp_path, validator):
    def serve(*sizes):
        with recordio.RecordWriter(tmp_path / "a") as out:
            for size in sizes:
                out.write(bytes(size))
        web["a"] = (tmp_path / "a").read_bytes()

    def sizes():
        return [len(payload) for payload in Dataset(web / "a", None, cache=tmp_path / "cache")]

    web.validator = validator
    serve(1_000_000, 10, 1_000_000)
    assert sizes() == [1_000_000, 10, 1_000_000]
    fetched(web)
    Dataset(web / "a", None, cache=tmp_path / "cache")
    assert fetched(web)[1] < 40_000
    serve(10, 1_000_000, 1_000_000)
    assert sizes() == [10, 1_000_000, 1_000_000]


def test_an_object_that_is_replaced_under_a_dataset_raises(bucket, shards):
    bucket["a"] = data = (shards / "all").read_bytes()
    records = Dataset(bucket / "a")
    assert records[10].token[0].start == 10
    for other in (data[:-1] + b"?", data[:100]):
        bucket["a"] = other
        with pytest.raises(RecordioError, match="has changed since it was opened"):
            records[3000]


def test_a_stale_rioidx_is_refused(web, shards):
    web["a"] = (shards / "a-00000-of-00003.tfrecord").read_bytes()
    web["a.rioidx"] = (shards / "a-00001-of-00003.tfrecord.rioidx").read_bytes()
    with pytest.raises(RecordioError, match=r"when its \.rioidx was written"):
        Dataset(web / "a")


def test_a_rioidx_that_may_not_be_asked_for_is_done_without(bucket):
    bucket["a"] = (TESTDATA / "records/sentences-v1.tfrecord").read_bytes()
    bucket.server.requests(refuse=r"rioidx")
    assert list(Dataset(bucket / "a")) == list(Dataset(TESTDATA / "records/sentences-v1.tfrecord"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_and_their_parent_share_a_dataset(bucket, shards):
    bucket["a"] = (shards / "all").read_bytes()
    data, context = Dataset(bucket / "a"), multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    workers = [
        context.Process(target=lambda number: results.put(data[number].token[0].start), args=(number,))
        for number in (1000, 2000)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0
    assert {results.get(), results.get(), data[3000].token[0].start} == {1000, 2000, 3000}
