import contextlib
from array import array

from hypothesis import given
from hypothesis import strategies as st

from recordio import Dataset, RecordioError
from recordio.dataset import build_index
from recordio.index import Index, write_sidecar
from recordio.index.index import Facts
from support.datasets import PAYLOADS, write
from support.records import frame


@given(st.lists(st.binary(max_size=40), max_size=6))
def test_any_payloads_are_found_where_the_framing_puts_them(tmp_path_factory, payloads):
    (path := tmp_path_factory.getbasetemp() / "any.tfrecord").write_bytes(frame(*payloads))
    index = build_index(str(path))
    assert index.offsets.tolist() == [len(frame(*payloads[:n])) for n in range(len(payloads))]
    assert index.sizes.tolist() == [len(payload) + 16 for payload in payloads]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 20)), max_size=12), st.integers(1, 50))
def test_chunks_follow_cntks_rule(records, limit):
    starts, ends, expected = array("q"), array("q"), []
    for number, (gap, size) in enumerate(records):
        if not number or ends[-1] - starts[expected[-1]] + size > limit:
            expected.append(number)
        starts.append(gap + (ends[-1] if ends else 0))
        ends.append(starts[-1] + size)
    index = Index(Facts("ctf", len(records), 0, 0, ""), {"starts": starts, "ends": ends})
    assert index.chunk_starts(limit) == [*expected, len(records)]


places = st.one_of(st.integers(-20, 400), st.sampled_from([0, 16, 69, 159, 2**40, 2**63 - 1, -(2**63)]))


@given(st.sampled_from(["a", "a.gz"]), st.data())
def test_an_index_with_a_good_checksum_and_wrong_places_invents_nothing(tmp_path_factory, name, choices):
    path = str(write(tmp_path_factory.mktemp("wrong") / name, PAYLOADS[:3]))
    index = build_index(path)
    columns = dict(index.columns)
    name = choices.draw(st.sampled_from([name for name in columns if columns[name].format == "q"]))
    size = len(columns[name])
    columns[name] = array("q", choices.draw(st.lists(places, min_size=size, max_size=size)))
    write_sidecar(path, Index(index.facts, columns))
    for read in (lambda data: [data[2], data[0], data[1]], list, lambda data: list(data[[2, 0]])):
        with contextlib.suppress(RecordioError):
            assert set(read(Dataset(path, None))) <= set(PAYLOADS[:3])
