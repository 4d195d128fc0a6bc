import io
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from recordio import Dataset, FormatError, SequenceExample, UsageError
from support import TESTDATA, Trickle, run
from support.messages import build
from support.records import converted, frame

SAMPLE = (TESTDATA / "sample.ctf").read_bytes()

# Where CNTK stops or only warns, and the author's meaning is plain: the keys and sample counts.
MEANT = {
    "contains_blank_lines.txt": [(1, 1), (2, 1)],
    "blank_no_ids.ctf": [(0, 1), (2, 1)],
    "trailing_blank.ctf": [(1, 1)],
    "comment_first.ctf": [(1, 2)],
    "comment_line.ctf": [(1, 2)],
    "empty.ctf": [],
    "only_space.ctf": [],
}
READABLE = {"number_leading_dot.ctf", "number_dot_exp.ctf", "staggered.ctf", "main_stream.ctf"}


def streams_of(sequence):
    lists = {name: steps.feature for name, steps in sequence.feature_lists.feature_list.items()}
    streams = {name: [step.float_list.value[:] for step in lists[name]] for name in lists if "/" not in name}
    for name in (name.removesuffix("/values") for name in lists if name.endswith("/values")):
        steps = zip(lists[f"{name}/indices"], lists[f"{name}/values"], strict=True)
        streams[name] = [list(zip(a.int64_list.value, b.float_list.value, strict=True)) for a, b in steps]
    return streams


def read(text, **options):
    return [streams_of(sequence) for sequence in recordio.TextReader(io.BytesIO(text), "ctf", **options)]


def opened(tmp_path, text, **options):
    (tmp_path / "a.ctf").write_bytes(text)
    return Dataset(tmp_path / "a.ctf", **options)


def rows(index):
    return np.column_stack(
        [np.array(c, object) for c in (index.keys, index.samples, index.offsets, index.sizes)]
    ).tolist()


def declared(streams):
    return ",".join(f"{name}:{stream['format']}:{stream['dim']}" for name, stream in streams.items())


def densely(sequence, streams):
    """As float32 rows, in which the order and repeats of sparse indices do not show."""
    result = {}
    for name, samples in sequence.items():
        table = np.zeros((len(samples), streams[name]["dim"]), np.float32)
        for row, sample in zip(table, samples, strict=True):
            for place, value in sample if streams[name]["format"] == "sparse" else enumerate(sample):
                row[place] += np.float32(value)
        result[name] = table.tolist()
    return result


@pytest.fixture(scope="module")
def cntk(reference):
    return json.loads((reference / "cntk" / "expected.json").read_text())


@pytest.mark.parametrize("number", range(56))
def test_indexes_and_values_are_cntks(reference, cntk, number):
    case = cntk["runs"][number]
    path, streams = reference / "cntk" / case["file"], case["streams"]
    options = {
        "format": "ctf",
        "streams": declared(streams),
        "main_stream": case["options"].get("mainStream", ""),
        "skip_ids": case["options"].get("skipSequenceIds", False),
    }
    if case["index"] is None and path.name not in MEANT:
        with pytest.raises(FormatError):
            Dataset(path, **options)
        return
    data = Dataset(path, **options)
    if path.name in MEANT:
        assert [(key, samples) for key, samples, _, _ in rows(data.indexes[0])] == MEANT[path.name]
    else:
        assert rows(data.indexes[0]) == case["index"]
    if path.name == "duplicate_inputs.txt" or ("error" in case and path.name not in {*MEANT, *READABLE}):
        with pytest.raises(FormatError, match="line"):
            list(data)
        return
    assert list(data) == list(data[::-1])[::-1] == list(recordio.TextReader(path, **options))
    if "sequences" in case:
        ours = [densely(streams_of(sequence), streams) for sequence in data]
        assert ours == [densely(sequence, streams) for sequence in case["sequences"]]


def test_chunks_are_cntks(reference, cntk):
    for size, chunks in cntk["chunks_derived"].items():
        data = Dataset(reference / "cntk" / cntk["order_file"], chunk_size=int(size))
        assert [keys.tolist() for keys in np.split(data.indexes[0].keys, data.chunk_starts()[1:-1])] == chunks


def test_a_join_gives_cntks_sequences_and_reports_the_key_that_cntk_drops(reference, cntk):
    join, errors = cntk["join"], []
    primary, secondary = (reference / "cntk" / join[name] for name in ("primary", "secondary"))
    options = {"streams": declared(join["streams"]), "secondary": secondary}
    ours = recordio.TextReader(primary, on_error=errors.append, **options)
    assert [densely(streams_of(one), join["streams"]) for one in ours] == [
        densely(one, join["streams"]) for one in join["sequences"]
    ]
    assert [(error.line, "key 2 has no partner" in error.cause) for error in errors] == [(2, True)]


def test_a_dataset_joins_by_key(tmp_path):
    (tmp_path / "b.ctf").write_bytes(b"z |b 0\ny |b 3:1\nx |b 4:1\nw |a 1\n")
    data = opened(
        tmp_path, b"x |a 1\ny |a 2\nv |a 3\nw |a 4\n", keys="symbolic", secondary=tmp_path / "b.ctf"
    )
    assert streams_of(pickle.loads(pickle.dumps(data)).by_key("y")) == {"a": [[2]], "b": [[(3, 1)]]}
    with pytest.raises(FormatError, match=r"line 3.*key v has no partner"):
        data[2]
    with pytest.raises(FormatError, match=r"line 4.*'a'.*too"):
        data[3]


def test_symbolic_keys_are_hashed_as_cntk_does_with_any_prefix(tmp_path):
    data = opened(tmp_path, "a @x 1\n@x 2\né @x 3 @# a | b\n".encode(), keys="symbolic", prefix="@")
    accented = ((5381 * 33 ^ 0xC3 - 256) * 33 ^ 0xA9 - 256) % 2**64
    assert rows(data.indexes[0]) == [[5381 * 33 ^ ord("a"), 2, 0, 12], [accented, 1, 12, 17]]
    assert streams_of(data.by_key("é")) == {"x": [[3]]}
    assert data[1].context.feature["key"].bytes_list.value == ["é".encode()]


def test_numeric_keys(tmp_path):
    data = opened(tmp_path, b"012 |a 1\n12 |a 2\n18446744073709551615|a 3\n5 |a 4\n12 |a 5\n")
    assert data.sample_counts().tolist() == [2, 1, 1, 1]
    assert data.by_key(2**64 - 1) == data[1]
    assert data.by_key("5") == data.by_key(np.int64(5)) == data[2]
    with pytest.raises(FormatError, match="repeated"):
        data.by_key(12)
    for key in (6, "x", 2**64 + 5, None):
        with pytest.raises(KeyError):
            data.by_key(key)


@pytest.mark.parametrize(
    "variant",
    [
        b"\xef\xbb\xbf" + SAMPLE.replace(b"\n", b"\r\n"),
        b"\n \n" + SAMPLE.replace(b"\n", b"\n\n|# note\n\t\n"),
        SAMPLE.replace(b" |", b"|").replace(b" ", b"\t").rstrip(),
        SAMPLE.replace(b"0.5", b".5").replace(b"weight 2", b"weight +2.e0 "),
    ],
)
def test_the_file_as_people_save_it(variant):
    assert read(variant) == read(SAMPLE)
    assert [streams_of(one) for one in recordio.TextReader(Trickle(variant, 3), "ctf")] == read(SAMPLE)


@pytest.mark.parametrize(
    ("text", "streams", "line", "cause"),
    [
        (b"word |a 1", "", 1, "keys=symbolic"),
        (b"1 |a 1\n 2 |a 1", "", 2, "'2' stands where"),
        (b"1 |a 1\n1 |a 1,5", "", 2, "'1,5' is no number"),
        (b"|a 1\n|a 1e39", "", 2, "too large"),
        (b"|a -1e39", "", 1, "too large"),
        (b"|a 1e", "", 1, "'1e' is no number"),
        (b"|a 1:", "", 1, "no number"),
        (b"|a 1 |a 2", "", 1, "twice"),
        (b"|a 1 | 2", "", 1, "no stream's name"),
        (b"|a", "", 1, "dense or sparse"),
        (b"|a 1 2 3", "a:dense:2", 1, "one value more"),
        (b"|a 1:1 2", "", 1, "no index:value pair"),
        (b"|a 5:1", "a:sparse:5", 1, "dimension, 5"),
        (b"|a 1 |b 1\n\n|a 1", "a:dense,b:dense", 3, "no sample of the stream 'b'"),
    ],
)
def test_a_fault_names_its_line_and_cause(text, streams, line, cause):
    with pytest.raises(FormatError, match=cause) as caught:
        read(text, streams=streams)
    assert caught.value.line == line


def test_leading_zeros_make_no_other_id():
    assert read(b"007 |a 1\n7 |a 2\n07 |a 3\n00 |a 4\n0 |a 5\n") == [
        {"a": [[1], [2], [3]]},
        {"a": [[4], [5]]},
    ]


def test_each_of_many_faults_names_its_own_line():
    errors = []
    assert len(read(b"\n1 |a x\n2 |a 1\n\n3 |a 1\n3 |a y\n4 |a z\n", on_error=errors.append)) == 1
    assert [error.line for error in errors] == [2, 6, 7]


@pytest.mark.parametrize(
    "options", [{"streams": "a"}, {"streams": "a:dense:0"}, {"streams": "a:dense:99999999"}, {"prefix": "1"}]
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        read(SAMPLE, **options)


def test_a_main_stream_that_is_never_there_is_an_error():
    with pytest.raises(FormatError, match="'wrod'"):
        read(SAMPLE, main_stream="wrod")


def test_a_pipe_is_recognised_and_comes_back():
    text = run("convert", "-", "--to", "ctf", stdin=run("convert", "-", stdin=SAMPLE).stdout).stdout
    assert text.startswith(b"10 |tag 2:1 |weight 0.5 |word 4:1\n10 |tag 0:1 |word 17:1\n7 ")
    assert read(text) == read(SAMPLE)


def test_options_reach_a_recognised_input_when_the_output_has_them_too():
    text = run("convert", "-", "--to", "ctf", "--option", "streams=weight:dense:2", stdin=SAMPLE).stdout
    assert text == b"10 |weight 0.5 0\n7 |weight 2 0\n12 |weight 0.001 0\n"


floats = st.floats(width=32, allow_nan=False, allow_infinity=False)
dense = st.lists(st.lists(floats, min_size=1, max_size=3), min_size=1, max_size=3)
sparse = st.lists(st.lists(st.tuples(st.integers(0, 10**17), floats), max_size=2), min_size=1, max_size=3)


@given(
    st.dictionaries(st.integers(0, 2**64 - 1), st.fixed_dictionaries({"a": dense, "b": sparse}), max_size=3)
)
def test_any_values_survive_the_round_trip(sequences):
    lines = []
    for key, streams in sequences.items():
        lines += [f"{key} |a {' '.join(map(repr, sample))}\n" for sample in streams["a"]]
        lines += [f"|b {' '.join(f'{i}:{value!r}' for i, value in sample)}\n" for sample in streams["b"]]
    text, options = "".join(lines).encode(), {"streams": "a:dense,b:sparse"}
    assert read(text, **options) == list(sequences.values())
    records = converted(text, from_format="ctf", **options)
    assert converted(converted(records, to_format="ctf"), from_format="ctf", **options) == records


@given(
    st.lists(st.sampled_from(["1", "2 ", "|a ", "|b", "|#", "\n", "\r\n", " ", ":", "-.e", "\ufeff"])),
    st.booleans(),
)
def test_any_text_is_read_alike_in_order_and_at_random(tmp_path_factory, pieces, skip_ids):
    def outcome(read_all):
        try:
            return read_all()
        except FormatError:
            return None

    text, folder = "".join(pieces).encode(), tmp_path_factory.getbasetemp()
    whole = outcome(lambda: read(text, skip_ids=skip_ids))
    data = outcome(lambda: opened(folder, text, format="ctf", skip_ids=skip_ids, cache=False))
    assert whole == (
        None if data is None else outcome(lambda: [streams_of(data[n]) for n in range(len(data))])
    )


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("a", {"bytes_list": {"value": [b"x"]}}, "bytes"),
        ("a", {"int64_list": {"value": [2**24 + 1]}}, "round"),
        ("a", {"float_list": {"value": [float("nan")]}}, "not a number"),
        ("a", {"int64_list": {"value": [-(2**63)]}}, "round"),
        ("a", {"float_list": {"value": [1, float("-inf")]}}, "infinite"),
        ("a b", {"float_list": {"value": [1]}}, "no stream name"),
    ],
)
def test_what_ctf_cannot_hold_is_refused(name, values, cause):
    sequence = build(SequenceExample, feature_lists={"feature_list": {name: {"feature": [values]}}})
    with pytest.raises(FormatError, match=cause), recordio.TextWriter(io.BytesIO(), "ctf") as out:
        out.write(sequence)


def sequence_of(**lists):
    """Each step is a list of ints or of floats. `_` in a name stands for `/`."""

    def feature(step):
        return {"float_list" if float in map(type, step) else "int64_list": {"value": step}}

    named = {name.replace("_", "/"): {"feature": list(map(feature, steps))} for name, steps in lists.items()}
    return build(SequenceExample, feature_lists={"feature_list": named})


def test_streams_of_unequal_length_are_written_side_by_side():
    sequence = sequence_of(
        b=[[-(2**24), 0], [0.1, -0.0, 2.0], []], a_indices=[[2**63 - 1, 0], []], a_values=[[1.5, -3.0], []]
    )
    assert converted(frame(sequence.SerializeToString()), to_format="ctf") == (
        b"0 |a 9223372036854775807:1.5 0:-3 |b -16777216 0\n0 |a |b 0.1 -0 2\n0 |b\n"
    )


@pytest.mark.parametrize("indices", [[], [[1]], [[1, 2, 3]], [[1, -2]], [[1.0, 2.0]], [[1, 2], []]])
def test_indices_that_do_not_fit_their_values_cost_that_sequence_alone(indices):
    good, bad = sequence_of(x=[[7]]), sequence_of(a_indices=indices, a_values=[[0.5, 0.25]])
    records = b"".join(frame(sequence.SerializeToString()) for sequence in (good, bad, good))
    errors = []
    assert converted(records, to_format="ctf", on_error=errors.append) == b"0 |x 7\n2 |x 7\n"
    assert [(error.record, "one index" in error.cause) for error in errors] == [(1, True)]


def test_neighbours_with_one_key_are_not_written_as_one_sequence():
    with pytest.raises(FormatError, match="read as one"):
        converted(converted(b"1 |a 1\n", from_format="ctf") * 2, to_format="ctf")


def test_equal_keys_are_refused_where_two_inputs_meet(tmp_path):
    for name in "ab":
        (tmp_path / name).write_bytes(converted(b"7 |x 1\n", from_format="ctf"))
    with pytest.raises(FormatError, match="has the key 7 too"):
        recordio.convert([tmp_path / "a", tmp_path / "b"], io.BytesIO(), to_format="ctf")


def test_the_first_stored_version_still_opens():
    stored = recordio.ProtoRecordReader(TESTDATA / "records" / "sequences-v1.tfrecord", SequenceExample)
    assert list(stored) == list(recordio.TextReader(TESTDATA / "sample.ctf"))
