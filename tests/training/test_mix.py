"""Several sources in given shares, under ranks and restarts."""

import itertools
import json
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recordio import Feature, FormatError, Loader, Mix, UsageError, Vocabulary
from recordio.training import mix_feed, packed_rows
from support import TESTDATA
from support.packing import IDS, STRIDE, documents, web_lengths
from support.training import flat, lengths_of, numbered

STARTS = {"start": int}
SIZES = {"small": 7, "large": 90, "medium": 31}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mix")
    return {name: numbered(folder / name, lengths_of(size), chunk_size=400) for name, size in SIZES.items()}


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("texts")
    shapes = {"web": (400, 30), "code": (60, 10), "chat": (25, 200)}
    return {
        name: documents(folder / name, (web_lengths(count) // divisor + 1).tolist(), chunk_size=2000)
        for name, (count, divisor) in shapes.items()
    }


@pytest.fixture
def small_rounds(monkeypatch):
    monkeypatch.setattr(mix_feed, "ROUND_UNITS", 16)
    monkeypatch.setattr(mix_feed, "FEWEST_RECORDS", 8)
    monkeypatch.setattr(mix_feed, "FEWEST_BATCHES", 2)
    monkeypatch.setattr(packed_rows, "FEWEST_ROWS", 4)


def drawn(batches):
    """The source and the number of each record."""
    pairs = []
    for batch in batches:
        assert batch["start"][:, 0].tolist() == batch["index"].tolist()
        pairs += zip(batch["source"].tolist(), batch["index"].tolist(), strict=True)
    return pairs


def segments(batches):
    """The source, the number, the first token and the size of each segment."""
    found = []
    for batch in batches:
        assert np.array_equal(batch["source"] < 0, batch["index"] < 0)
        for row, place in zip(*np.nonzero(batch["index"] >= 0), strict=True):
            ids = batch["input_ids"][row][batch["segment_ids"][row] == place + 1]
            assert ids[0] // STRIDE == batch["index"][row, place]
            found.append((batch["source"][row, place], ids[0] // STRIDE, ids[0] % STRIDE, len(ids)))
    return found


def ranks(mix, world_size, features=STARTS, **options):
    return [Loader(mix, features, rank=rank, world_size=world_size, **options) for rank in range(world_size)]


def test_by_default_each_epoch_has_every_record_once(sources):
    mix = Mix(sources)
    everything = [(source, number) for source, name in enumerate(mix.names) for number in range(SIZES[name])]
    for options in ({"batch_size": 5}, {"max_tokens": 40}):
        loader = Loader(mix, STARTS, **options)
        epochs = [drawn(loader) for _ in range(2)]
        assert sorted(epochs[0]) == sorted(epochs[1]) == everything
        assert epochs[0] != epochs[1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"weights": {"small": 2, "large": 1, "medium": 0}}, [400, 200, 0]),
        ({"temperature": float("inf")}, [200, 200, 200]),
        ({"temperature": 2}, [90, 322, 189]),  # 600 in the ratio of the sizes' square roots
    ],
)
def test_shares_follow_weights_or_a_temperature(sources, options, expected):
    counts = Counter(source for source, _ in drawn(Loader(Mix(sources, epoch_size=600, **options), STARTS)))
    assert [counts[source] for source in range(3)] == pytest.approx(expected, abs=1)


@pytest.mark.compiled_only
@pytest.mark.parametrize("pack", [None, 64])
@pytest.mark.parametrize("by", ["records", "tokens"])
def test_shares_hold_over_any_three_thousand_records(texts, by, pack):
    mix = Mix(texts, {"web": 5, "code": 3, "chat": 2}, by=by, epoch_size=5000)
    if pack:
        found = segments(Loader(mix, IDS, pack=pack))
        owners, amounts = np.array(
            [(source, size if by == "tokens" else not first) for source, _, first, size in found]
        ).T
    else:
        batches = list(Loader(mix, {"input_ids": Feature(int, shape=(None,))}))
        owners, lengths = (
            np.concatenate([batch[key] for batch in batches]) for key in ("source", "input_ids_length")
        )
        amounts = lengths if by == "tokens" else np.ones_like(lengths)
    totals = np.cumsum((owners[:, None] == np.arange(3)) * amounts[:, None], axis=0)
    spans = totals[3000:] - totals[:-3000]
    assert abs(spans / spans.sum(1, keepdims=True) - [0.5, 0.3, 0.2]).max() < 0.01


@pytest.mark.parametrize("window", [0, 2])
def test_a_source_is_used_up_before_it_repeats_and_goes_on_in_the_next_epoch(sources, window):
    loader = Loader(Mix(sources, dict.fromkeys(SIZES, 1), epoch_size=50), STARTS, 4, window=window)
    pairs = drawn(itertools.islice(loader, 3)) + flat(drawn(loader) for _ in range(11))
    assert len(pairs) == 12 + 11 * 50
    for source, size in enumerate(SIZES.values()):
        own = [number for owner, number in pairs if owner == source]
        assert sorted(own[:size]) == sorted(own[size : 2 * size]) == list(range(size))
        assert own[:size] != own[size : 2 * size]


@pytest.mark.parametrize("options", [{"batch_size": 4}, {"max_tokens": 40}])
def test_set_epoch_finds_where_whole_epochs_lead(sources, small_rounds, options):
    mix = Mix(sources, temperature=3, by="tokens", epoch_size=45)
    loader, other = Loader(mix, STARTS, **options), Loader(mix, STARTS, **options)
    epochs = [list(loader) for _ in range(4)]
    assert {len(epoch) for epoch in epochs} == {len(loader)}
    for epoch in (1, 3, 3, 0):
        next(iter(other))
        other.set_epoch(epoch)
        assert drawn(pickle.loads(pickle.dumps(other))) == drawn(epochs[epoch])


PADDED_IDS = {"input_ids": Feature(int, shape=(None,))}


def lengths_mix(folder, longest, **options):
    """Two sources in the ratio 3:2, with lengths up to 20 and up to `longest`."""
    lengths = {"short": np.arange(500) % 20 + 1, "long": np.arange(500) % longest + 1}
    sources = {name: documents(folder / name, own.tolist()) for name, own in lengths.items()}
    return Mix(sources, {"short": 3, "long": 2}, epoch_size=8000, **options)


@pytest.mark.compiled_only
@pytest.mark.parametrize(("by", "world_size"), [("records", 1), ("tokens", 1), ("records", 4), ("tokens", 3)])
def test_batches_of_like_length_keep_the_shares(tmp_path, by, world_size):
    mix = lengths_mix(tmp_path, 40, by=by)
    loaders = [
        Loader(mix, PADDED_IDS, max_tokens=3000, rank=r, world_size=world_size) for r in range(world_size)
    ]
    batches = flat(zip(*loaders, strict=True))
    assert max(batch["input_ids"].size for batch in batches) <= 3000
    owners, lengths = (
        np.concatenate([batch[key] for batch in batches]) for key in ("source", "input_ids_length")
    )
    amounts = lengths if by == "tokens" else np.ones_like(lengths)
    long, both = (np.convolve(values, np.ones(3000), "valid") for values in (amounts * owners, amounts))
    assert np.abs(long / both - 0.4).max() < 0.01


@pytest.mark.compiled_only
def test_short_records_are_not_padded_to_a_far_longer_source(tmp_path):
    batches = list(Loader(lengths_mix(tmp_path, 250), PADDED_IDS, max_tokens=3000))
    padded = sum(batch["input_ids"].size for batch in batches)
    assert sum(batch["input_ids_length"].sum() for batch in batches) > 0.8 * padded


def test_each_rank_gets_every_source(sources):
    mix = Mix(sources, {"small": 1, "large": 1, "medium": 0})
    for loader in ranks(mix, 2, batch_size=1):
        assert Counter(source for source, _ in drawn(loader))[0] == pytest.approx(32, abs=3)


weights = st.fixed_dictionaries(
    {"small": st.integers(0, 2), "large": st.integers(1, 3), "medium": st.integers(0, 2)}
)
batchings = st.fixed_dictionaries({"batch_size": st.integers(1, 6)}, optional={"drop_last": st.booleans()})
batchings |= st.fixed_dictionaries({"max_tokens": st.integers(1, 60)})


@pytest.mark.compiled_only
@given(
    st.lists(st.tuples(st.integers(1, 4), batchings, weights, st.integers(0, 8)), min_size=1, max_size=4),
    st.sampled_from(["records", "tokens"]),
    st.integers(0, 2),
)
@settings(max_examples=30)
def test_restarts_with_other_ranks_and_weights_neither_repeat_nor_skip(
    sources, small_rounds, runs, by, window
):
    state, seen = None, Counter()
    # The last run ends the round that may be open. Then each source must have given a beginning of its order.
    for world_size, batching, shares, steps in [*runs, (1, {"batch_size": 400}, runs[-1][2], 3)]:
        loaders = ranks(Mix(sources, shares, by=by, epoch_size=900), world_size, window=window, **batching)
        for loader in loaders if state else []:
            loader.load_state_dict(json.loads(state))
        batches = [list(itertools.islice(loader, steps)) for loader in loaders]
        assert len(set(map(len, batches))) == 1
        seen.update(drawn(flat(batches)))
        (state,) = {json.dumps(loader.state_dict()) for loader in loaders}
    for source, name in enumerate(SIZES):
        own = Counter({number: count for (owner, number), count in seen.items() if owner == source})
        if own:
            alone = Mix({name: sources[name]}, epoch_size=own.total())
            assert own == Counter(number for _, number in drawn(Loader(alone, STARTS, 500, window=window)))


@pytest.mark.parametrize("options", [{"batch_size": 3}, {"max_tokens": 30}])
def test_a_restart_gives_the_same_batches_into_the_next_epoch(sources, small_rounds, options):
    mix = Mix(sources, temperature=2, by="tokens", epoch_size=40)
    loader = Loader(mix, STARTS, **options)
    list(loader)
    states, batches = zip(
        *((loader.state_dict(), drawn([batch])) for _ in range(2) for batch in loader), strict=True
    )
    for step in range(0, len(loader), 3):
        resumed = Loader(mix, STARTS, **options)
        resumed.load_state_dict(json.loads(json.dumps(states[step])))
        assert drawn(resumed) + drawn(resumed) == flat(batches[step + 1 :])


@pytest.mark.parametrize("window", [0, 1])
def test_packed_ranks_see_what_one_process_would_across_a_restart(texts, small_rounds, window):
    mix = Mix({name: data[:25] for name, data in texts.items()}, by="tokens")
    options = {"features": IDS, "pack": 64, "window": window}
    alone = segments(Loader(mix, **options))
    assert len(set(alone)) == len(alone)
    assert sum(size for *_, size in alone) == sum(data.token_counts().sum() for data in mix.sources.values())
    first = ranks(mix, 3, batch_size=2, **options)
    before = segments(flat(itertools.islice(loader, 4) for loader in first))
    assert sorted(before) == sorted(alone[: len(before)])
    resumed = Loader(mix, batch_size=5, **options)
    resumed.load_state_dict(first[0].state_dict())
    assert segments(resumed) == alone[len(before) :]


def test_a_source_may_join_but_not_leave_or_change(sources):
    def loader_of(*names, **others):
        return Loader(Mix({name: sources[name] for name in names} | others, epoch_size=40), STARTS, 10)

    first = loader_of("large")
    seen = {number for _, number in drawn(itertools.islice(first, 2))}
    joined = loader_of("small", "large")
    joined.load_state_dict(first.state_dict())
    pairs = drawn(joined)
    assert {source for source, _ in pairs} == {0, 1}
    assert not seen & {number for source, number in pairs if source == 1}
    for other, cause in (
        (loader_of("small"), "keep it in the Mix with the weight 0"),
        (loader_of(large=sources["medium"]), "'large' in this state is of other data"),
        (Loader(sources["large"], STARTS), "of a Mix"),
    ):
        with pytest.raises(UsageError, match=cause):
            other.load_state_dict(first.state_dict())
    for damage in ({"place": None}, {"place": {"skipped": 0, "began": {}, "now": {}}}, {"sources": 3}):
        with pytest.raises(UsageError, match="damaged"):
            first.load_state_dict(first.state_dict() | damage)


def test_a_vocabulary_counts_each_source_once_and_an_error_names_its_file(sources):
    mix = Mix({"sample": TESTDATA / "sample.conllu", "small": sources["small"]}, temperature=5)
    assert set(Vocabulary.build(mix)) == {*Vocabulary.build(TESTDATA / "sample.conllu"), "w"}
    with pytest.raises(FormatError, match=r"small.*record \d.*'w' is not in"):
        list(Loader(mix, {"word": Vocabulary.build(TESTDATA / "sample.conllu", closed=True)}))


def test_bad_settings_are_refused(sources, texts):
    ones = dict.fromkeys(SIZES, 1)
    for options, cause in (
        ({"weights": {"small": 1}}, "each of small, large, medium"),
        ({"weights": ones | {"small": -1}}, "weight of 'small' is"),
        ({"weights": ones | {"small": float("nan")}}, "weight of 'small' is"),
        ({"weights": dict.fromkeys(SIZES, 0)}, "all the weights are 0"),
        ({"weights": ones, "temperature": 2}, "not both"),
        ({"temperature": 0}, "above 0"),
        ({"by": "words"}, "records, tokens"),
    ):
        with pytest.raises(UsageError, match=cause):
            Mix(sources, **options)
    with pytest.raises(UsageError, match="'small' has nothing to draw"):
        Loader(Mix(sources | {"small": sources["small"][:0]}, ones), STARTS)
    with pytest.raises(UsageError, match="'large' has Sentences, and 'web' has"):
        Loader(Mix({"large": sources["large"], "web": texts["web"]}), STARTS)
    with pytest.raises(UsageError, match="its own 'source'"):
        Loader(Mix(sources), {"source": Feature(int, source="start")})
