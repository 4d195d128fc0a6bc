import datetime
import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from support.messages import build
from support.records import converted, frame
from support.rows import dicts_in, examples_in, features_of, records_of, rows, spelt

TESTDATA = Path(__file__).parents[2] / "testdata" / "records"


def written(*rows):
    out = io.BytesIO()
    with recordio.ProtoRecordWriter(out, dict) as writer:
        for row in rows:
            writer.write(row)
    return out.getvalue()


def edited(row, edit):
    (example,) = examples_in(written(row))
    edit(example.features.feature)
    records = frame(example.SerializeToString())
    (result,) = dicts_in(records)
    assert spelt(json.loads(converted(records, to_format="jsonl"))) == spelt(result)
    return result


@given(rows)
def test_a_dict_comes_back_also_after_protobuf_has_rewritten_it(row):
    (example,) = examples_in(written(row))
    assert spelt(dicts_in(written(row) + frame(example.SerializeToString(deterministic=True)))) == spelt(
        [row, row]
    )


def test_the_stored_form_still_opens_and_is_what_is_written():
    lines = (TESTDATA / "rows-v1.jsonl").read_bytes()
    records = (TESTDATA / "rows-v1.tfrecord").read_bytes()
    assert spelt(dicts_in(records)) == spelt([json.loads(line) for line in lines.splitlines()])
    assert converted(lines) == records


def test_a_layout_is_as_the_proto_describes_it():
    (example,) = examples_in(written({"a": [1, 2, None], "b": {"c": 0.1}}))
    exact = b"\x9a\x99\x99\x99\x99\x99\xb9\x3f"
    assert example.layout == b"\xff\0\1a\2\x56\2\4\3\0\1b\1\0\1c\x38" + exact + b"\3"


@pytest.mark.parametrize("kind", ["i1", "u2", ">i4", "i8", "u8", "f2", "f4", "f8", "?", "U3"])
def test_an_array_is_written_as_its_list(kind):
    matrix = np.arange(6).reshape(2, 3).astype(kind)
    for value in (matrix, matrix[0], matrix[:, 1], matrix[0, 1], matrix[0, :0]):
        assert written({"x": value}) == written({"x": value.tolist()})


def test_bytes_stay_bytes_and_json_says_that_it_cannot_tell(caplog):
    records = written({"image": b"\xff\0", "name": "x"})
    assert dicts_in(records) == [{"image": b"\xff\0", "name": "x"}]
    assert converted(records, to_format="jsonl") == b'{"image":"/wA=","name":"x"}\n'
    assert "base64" in caplog.text


def test_integers_after_a_float_are_stored_as_floats():
    records = written({"x": 0.5}, {"x": 1})
    assert features_of(examples_in(records)[1]) == {"x": ("float", [1])}
    assert spelt(dicts_in(records)) == '[{"x": 0.5}, {"x": 1}]'


def test_a_foreign_example_is_a_dict_of_lists():
    features = {"a/b": {"int64_list": {"value": [1]}}, "s": {"bytes_list": {"value": [b"x"]}}, "e": {}}
    example = build(
        recordio.Example, features={"feature": features | {"f": {"float_list": {"value": [0.5, 2]}}}}
    )
    assert dicts_in(frame(example.SerializeToString())) == [
        {"a/b": [1], "s": [b"x"], "e": [], "f": [0.5, 2.0]}
    ]


def test_lines_with_only_a_text_are_dicts_from_records_too():
    assert dicts_in(records_of([{"text": "a"}])) == [{"text": "a"}]


def test_an_edited_feature_wins():
    row = {
        "t": 0.1,
        "ok": True,
        "m": {"ids": [1, 2], "n": 1},
        "gone": "x",
        "none": [],
        "to": [{"k": "a"}, {"k": "b"}],
    }

    def edit(features):
        features["t"].float_list.value[0] = 2.5
        features["ok"].int64_list.value[0] = 7
        features["m/ids"].int64_list.value.append(3)
        features["m/n"].bytes_list.value.extend([b"one", b"two"])
        features["none"].float_list.value.append(0.5)
        features["to/k"].bytes_list.value.append(b"c")
        del features["gone"]

    assert edited(row, edit) == {
        "t": 2.5,
        "ok": 7,
        "m": {"ids": [1, 2, 3], "n": ["one", "two"]},
        "none": [0.5],
        "to": [{"k": "a"}, {"k": "b"}],
        "to/k": ["c"],
    }
    assert edited({"a": [1, 2]}, lambda features: features["a"].int64_list.value.pop()) == {"a": [1]}
    assert edited({"a": None}, lambda features: features["a"].int64_list.value.append(1)) == {"a": [1]}


@given(rows, st.data())
def test_a_damaged_layout_gives_a_dict_or_an_error(row, data):
    (example,) = examples_in(written(row))
    layout = bytearray(example.layout)
    layout[data.draw(st.integers(0, len(layout) - 1))] = data.draw(st.integers(0, 255))
    example.layout = bytes(layout)
    errors = []
    reader = recordio.ProtoRecordReader(
        io.BytesIO(frame(example.SerializeToString())), dict, on_error=errors.append
    )
    assert len(list(reader)) + len(errors) == 1
    json.loads(converted(frame(example.SerializeToString()), to_format="jsonl"))


@pytest.mark.parametrize("layout", [b"\xff\x09", b"\xff\0\1a" + b"\2" * 300], ids=["no key", "too deep"])
def test_a_bad_layout_is_named_as_a_dict_and_stays_encoded_in_json(layout):
    records = frame(recordio.Example(layout=layout).SerializeToString())
    with pytest.raises(recordio.FormatError, match=r"record 0.*is no row"):
        dicts_in(records)
    assert converted(converted(records, to_format="jsonl")) == records


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"a": {"b": [datetime.date(2020, 1, 1)]}}, "the value at 'a/b' is a date"),
        ({"a": np.array([1], "M8[ns]")}, "the value at 'a' is a ndarray"),
        ({"a": {1: 2}}, "the key 1 at 'a' is no str"),
        (recordio.Example(), "takes dicts, not Example"),
    ],
)
def test_what_a_row_cannot_hold_is_named_and_left_out(row, cause):
    out = io.BytesIO()
    with recordio.ProtoRecordWriter(out, dict) as writer:
        with pytest.raises(recordio.RecordioError, match=cause):
            writer.write(row)
        writer.write({"a": 1})
    assert dicts_in(out.getvalue()) == [{"a": 1}]


def test_a_dict_that_holds_itself_is_refused():
    row = {}
    row["a"] = row
    with pytest.raises(recordio.FormatError, match="nested more than 200 deep"):
        written(row)


@pytest.mark.parametrize("options", [{}, {"message": dict}])
def test_a_text_writer_writes_dicts_as_json_lines(options):
    out = io.BytesIO()
    with recordio.TextWriter(out, **options) as writer:
        writer.write({"ids": np.array([1, 2]), "meta": {"ok": True}})
    assert out.getvalue() == b'{"ids":[1,2],"meta":{"ok":true}}\n'
