"""Who gets which record when: shuffling, ranks, and restarts."""

import itertools
import json
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recordio
from recordio import Loader, UsageError
from recordio.training import plan, positions
from recordio.training.batching import checked_batching
from recordio.training.order import Order
from support import TESTDATA
from support.training import HEADS, flat, indices, lengths_of, numbered

STARTS = {"start": int}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return numbered(tmp_path_factory.mktemp("order") / "data", lengths_of(101), chunk_size=600)


def ranks(data, world_size, **options):
    return [Loader(data, STARTS, rank=rank, world_size=world_size, **options) for rank in range(world_size)]


def test_the_order_depends_on_seed_and_epoch_alone(data):
    def order(seed, epoch, batch_size=8):
        loader = Loader(data, HEADS, batch_size, seed=seed)
        loader.set_epoch(epoch)
        return flat(indices(loader))

    assert order(0, 1) == order(0, 1, batch_size=5)
    orders = [order(*key) for key in ((0, 0), (0, 1), (1, 0), (1, 1))]
    assert len(set(map(tuple, orders))) == 4
    assert all(sorted(one) == list(range(101)) for one in orders)
    assert flat(indices(Loader(data, HEADS, shuffle=False))) == list(range(101))


@pytest.mark.compiled_only
def test_each_order_of_a_few_records_is_as_likely():
    counts = Counter(tuple(Order(4, True, seed, 0).records(np.arange(4))) for seed in range(4800))
    assert len(counts) == 24
    assert sum((count - 200) ** 2 / 200 for count in counts.values()) < 49.7  # chi-squared, p = 0.001


@pytest.mark.compiled_only
@pytest.mark.parametrize("count", [5000, 1 << 16, 300_001])
def test_neighbours_are_scattered(count):
    order = Order(count, True, 0, 0).records(np.arange(count))
    assert np.array_equal(np.sort(order), np.arange(count))
    tenths = order * 10 // count
    for other in (np.arange(count) * 10 // count, np.roll(tenths, 1)):
        cells = np.bincount(10 * tenths + other, minlength=100)
        assert ((cells - count / 100) ** 2 / (count / 100)).sum() < 126.1  # chi-squared, p = 0.001


def test_a_whole_pass_advances_the_epoch_and_a_peek_does_not(data):
    loader = Loader(data, HEADS, 8)
    peeked = next(iter(loader))["index"].tolist()
    assert loader.epoch == 0
    first = indices(loader)
    assert (first[0], loader.epoch) == (peeked, 1)
    assert indices(loader) != first
    loader.set_epoch(0)
    assert indices(loader) == first


def test_taking_len_batches_completes_a_pass(data):
    loader, other = Loader(data, HEADS, 8), Loader(data, HEADS, 8)
    for _ in range(2):
        assert indices(itertools.islice(loader, len(loader))) == indices(other)


@pytest.mark.parametrize("options", [{"batch_size": 8}, {"max_tokens": 60}, {"batch_size": 8, "window": 2}])
def test_a_pass_that_is_left_early_is_followed_by_the_next_epoch(data, options):
    loader, other = Loader(data, HEADS, **options), Loader(data, HEADS, **options)
    for _ in range(3):
        assert indices(itertools.islice(loader, 2)) == indices(other)[:2]


def test_looks_in_a_loop_give_new_batches(data):
    loader, other = Loader(data, HEADS, 8), Loader(data, HEADS, 8)
    looks = indices(next(iter(loader)) for _ in range(5))
    firsts = [indices(other)[0] for _ in range(4)]
    assert looks == [firsts[0], *firsts]


def test_a_look_between_passes_keeps_a_rank_in_step_and_a_state_in_place(data):
    looking, other = Loader(data, HEADS, 8), Loader(data, HEADS, 8)
    for steps in (3, None, 13, 2):
        next(iter(looking))
        assert indices(itertools.islice(looking, steps)) == indices(itertools.islice(other, steps))
    looking.load_state_dict(other.state_dict())
    next(iter(looking))
    other.set_epoch(3)
    assert indices(looking) == indices(other)[2:]


def test_the_epoch_may_be_set_after_iter_and_during_a_pass(data):
    loader, other = Loader(data, HEADS, 8), Loader(data, HEADS, 8)
    batches = iter(loader)
    loader.set_epoch(4)
    other.set_epoch(4)
    for step, (batch, expected) in enumerate(zip(batches, other, strict=True), 1):
        loader.set_epoch(4)
        assert batch["index"].tolist() == expected["index"].tolist()
        assert loader.state_dict()["stages"][0]["steps"] == step
    assert loader.epoch == 5


@pytest.mark.parametrize("window", [0, 2])
def test_max_tokens_keeps_the_stored_order_without_shuffle(data, window):
    batches = list(Loader(data, HEADS, max_tokens=40, shuffle=False, window=window))
    assert flat(indices(batches)) == list(range(101))
    assert max(batch["head"].size for batch in batches) == 40


@pytest.mark.parametrize(("world_size", "window"), [(1, 0), (3, 0), (1, 2), (3, 2)])
def test_max_tokens_gives_as_many_batches_in_each_epoch_and_other_ones(data, small_pools, world_size, window):
    loaders = ranks(data, world_size, max_tokens=30, window=window)
    epochs = [[indices(loader) for loader in loaders] for _ in range(6)]
    assert len({len(share) for shares in epochs for share in shares}) == 1
    assert len({frozenset(map(frozenset, flat(shares))) for shares in epochs}) == 6
    assert set(flat(flat(shares[0] for shares in epochs))) == set(range(101))


@pytest.mark.parametrize(("world_size", "window"), [(1, 0), (3, 0), (3, 50)])
def test_drop_last_gives_full_batches_and_drops_other_records_each_time(data, caplog, world_size, window):
    loaders = ranks(data, world_size, batch_size=8, drop_last=True, window=window)
    assert (len(loaders[0]), loaders[0].left_out) == (12 // world_size, 5)
    epochs = [flat(indices(loader) for loader in loaders) for _ in range(2)]
    assert {len(batch) for batch in flat(epochs)} == {8}
    assert [len(set(flat(batches))) for batches in epochs] == [96, 96]
    assert set(flat(epochs[0])) != set(flat(epochs[1]))
    assert not caplog.text
    assert flat(indices(Loader(data, HEADS, 8, shuffle=False, drop_last=True))) == list(range(96))
    with pytest.raises(UsageError, match="cannot go with max_tokens"):
        Loader(data, HEADS, max_tokens=9, drop_last=True)


@pytest.mark.compiled_only
def test_the_unseen_records_of_many_windows_take_a_bit_each():
    count = 1 << 21
    order = Order(count, True, 0, 0, np.arange(0, count + 1, 1 << 13))
    before = plan.Plan(
        order, positions.Positions(count), checked_batching(64, True, 8, None, None, 1), 4, None
    )
    tracemalloc.start()
    unseen = before.unseen(3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(unseen) == count - 64 * 8 * 3
    assert peak < count


def test_a_window_mixes_only_its_own_chunks(data):
    starts = data.chunk_starts()
    order = flat(indices(Loader(data, HEADS, 1, window=2)))
    chunks = (np.searchsorted(starts, order, "right") - 1).tolist()
    turns = list(dict.fromkeys(chunks))
    assert len(turns) > 6
    assert turns != sorted(turns)
    windows = [turns.index(chunk) // 2 for chunk in chunks]
    assert windows == sorted(windows)
    assert len(list(itertools.groupby(chunks))) > 2 * len(turns)


@pytest.mark.parametrize("batching", [{"batch_size": 4}, {"max_tokens": 30}])
def test_ranks_read_each_record_once_and_a_window_at_a_time(data, monkeypatch, batching):
    loaders, reads = ranks(data, 3, window=2, **batching), []
    read_block = data.read_block
    monkeypatch.setattr(data, "read_block", lambda numbers: reads.append(numbers) or read_block(numbers))
    for loader in loaders:
        list(loader)
    assert sorted(np.concatenate(reads)) == list(range(101))
    assert len(reads) <= len(data.chunk_starts()) // 2 + 3
    assert all(np.count_nonzero(np.diff(numbers) != 1) <= 2 for numbers in reads)


batchings = st.fixed_dictionaries({"batch_size": st.integers(1, 9)}) | st.fixed_dictionaries(
    {"max_tokens": st.integers(1, 60)},
    optional={"batch_size": st.integers(1, 9), "max_length": st.integers(1, 9), "pad_multiple": st.just(4)},
)
dropping = st.fixed_dictionaries({"batch_size": st.integers(1, 9), "drop_last": st.just(True)})
orders = st.fixed_dictionaries(
    {"window": st.integers(0, 3), "shuffle": st.booleans(), "seed": st.integers(0, 9)}
)


@pytest.fixture
def small_pools(monkeypatch):
    monkeypatch.setattr(plan, "POOL_RECORDS", 16)
    monkeypatch.setattr(plan, "LARGEST_POOL", 16)
    monkeypatch.setattr(positions, "BLOCK_SIZE", 2)
    monkeypatch.setattr(positions, "BLOCK_BITS", 16)


@pytest.mark.compiled_only
@given(st.integers(0, 101), st.integers(1, 5), st.booleans(), batchings, orders)
@settings(max_examples=300)
def test_ranks_share_every_record_once(data, small_pools, count, world_size, even, batching, order):
    loaders = ranks(data[:count], world_size, even=even, **batching, **order)
    promised, left_out = [len(loader) for loader in loaders], loaders[0].left_out
    shares = [list(loader) for loader in loaders]
    assert list(map(len, shares)) == promised
    assert len(set(promised)) == 1 or not even
    seen = flat(indices(flat(shares)))
    assert len(set(seen)) == len(seen) == count - left_out
    assert left_out < (world_size if even else 1)
    if "max_tokens" not in batching:  # enough records to fill as many batches as the fullest rank needs
        needed = -(-count // (world_size * batching["batch_size"]))
        assert bool(left_out) == (even and needed * world_size > count)
    for batch in flat(shares):
        assert batch["start"][:, 0].tolist() == batch["index"].tolist()
        assert 1 <= len(batch["index"]) <= batching.get("batch_size", count)
        assert batch["start"].size <= batching.get("max_tokens", 1000) or len(batch["index"]) == 1


@pytest.mark.compiled_only
@given(
    st.lists(st.tuples(st.integers(1, 4), batchings | dropping, st.integers(0, 9)), min_size=2, max_size=4),
    orders,
)
@settings(max_examples=200)
def test_restarts_on_other_ranks_go_on_with_the_unseen_records(data, small_pools, runs, order):
    state, seen = None, []
    for number, (world_size, batching, steps) in enumerate(runs, 1):
        loaders = ranks(data, world_size, **batching, **order)
        for loader in loaders if state else []:
            loader.load_state_dict(json.loads(state))
        left_out = loaders[0].left_out
        for loader in loaders:
            seen += flat(indices(itertools.islice(loader, None if number == len(runs) else steps)))
        (state,) = {json.dumps(loader.state_dict()) for loader in loaders}
        if loaders[0].epoch:
            break
    assert len(set(seen)) == len(seen) == 101 - left_out


@pytest.mark.parametrize("options", [{"batch_size": 7}, {"max_tokens": 60}, {"batch_size": 7, "window": 2}])
def test_a_restart_gives_the_same_batches_without_reading_the_earlier_ones(data, monkeypatch, options):
    loader = Loader(data, HEADS, **options)
    list(loader)
    batches = iter(loader)
    seen = flat(indices(itertools.islice(batches, 5)))
    resumed = Loader(data, HEADS, **options)
    resumed.load_state_dict(loader.state_dict())
    rest = indices(batches)
    reads, read_block = [], data.read_block
    monkeypatch.setattr(data, "read_block", lambda numbers: reads.extend(numbers) or read_block(numbers))
    resumed.set_epoch(1)
    assert indices(resumed) == rest
    assert sorted(reads + seen) == list(range(101))
    assert indices(resumed) == indices(loader)


def test_records_that_cannot_be_shared_differ_by_epoch_and_are_reported(data, caplog):
    loaders = ranks(data, 3, batch_size=1, shuffle=False)
    assert loaders[0].left_out == 2
    missing = [set(range(101)) - {n for loader in loaders for n in flat(indices(loader))} for _ in range(2)]
    assert list(map(len, missing)) == [2, 2]
    assert not missing[0] & missing[1]
    assert "epoch 1 left out 2 of the records" in caplog.text


def test_a_state_of_other_data_or_another_order_is_refused(data, tmp_path):
    state = Loader(data, HEADS).state_dict()
    other = numbered(tmp_path / "other", lengths_of(101)[::-1])
    for loader, cause in (
        (Loader(other, HEADS), "of other data"),
        (Loader(data[1:], HEADS), "of other data"),
        (Loader(data, HEADS, seed=3), "seed=0, and this Loader has seed=3"),
        (Loader(data, HEADS, window=2), "window=0"),
    ):
        with pytest.raises(UsageError, match=cause):
            loader.load_state_dict(state)


@pytest.mark.parametrize(
    "damage", [{"version": 3}, {"epoch": -1}, {"epoch": "1"}, {"stages": None}, {"stages": [{"steps": 1}]}]
)
def test_a_damaged_state_is_refused(data, damage):
    loader = Loader(data, HEADS)
    with pytest.raises(UsageError):
        loader.load_state_dict(loader.state_dict() | damage)


def test_states_of_version_2_still_give_their_batches():
    """Each was saved in the second epoch of a job of 3 ranks."""
    data = recordio.Dataset(TESTDATA / "training/numbered-v1.tfrecord", chunk_size=600)
    for case in json.loads((TESTDATA / "training/loader-states-v2.json").read_text()):
        source = recordio.Mix({"all": data, "some": data[:9]}, **case["mix"]) if case["mix"] else data
        loaders = ranks(source, 2, **case["options"])
        for loader in loaders:
            loader.load_state_dict(case["state"])
        assert [indices(loader) for loader in loaders] == case["rest"]


def test_states_of_version_1_still_give_their_unseen_records():
    """Each was saved by a job of 3 ranks, and again after a restart on 2."""
    data = recordio.Dataset(TESTDATA / "training/numbered-v1.tfrecord", chunk_size=600)
    for case in json.loads((TESTDATA / "training/loader-states-v1.json").read_text()):
        loaders = ranks(data, 2, **case["options"])
        for loader in loaders:
            loader.load_state_dict(case["state"])
        rest = [indices(loader) for loader in loaders]
        assert rest == case["rest"] or "max_tokens" in case["options"]
        assert sorted(case["seen"] + flat(flat(rest))) == list(range(len(data)))


@pytest.mark.compiled_only
@pytest.mark.parametrize(
    ("max_tokens", "world_size", "least"), [(500, 1, 0.9), (5000, 1, 0.7), (2000, 4, 0.6)]
)
def test_batches_fill_their_budget_on_a_small_treebank(reference, max_tokens, world_size, least):
    data = recordio.Dataset(reference / "ud/en_ewt-ud-dev.conllu")
    batches = flat(ranks(data, world_size, max_tokens=max_tokens))
    assert sum(batch["length"].sum() for batch in batches) == 25_147
    assert 25_147 / len(batches) > least * max_tokens
