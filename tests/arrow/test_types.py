"""Parquet to records to Parquet."""

import io

import pyarrow as pa
import pytest

import recordio
from support import TESTDATA
from support.records import converted, frame
from support.tables import TYPES, parquet_of, rows_of, stream_of, table_of, typed_table


def same(first, second):
    """Dictionaries may number their values differently."""
    return first.schema == second.schema and all(
        one.to_pylist() == other.to_pylist() if pa.types.is_dictionary(one.type) else one.equals(other)
        for one, other in zip(first.columns, second.columns, strict=True)
    )


def through_records(*tables):
    return table_of(b"".join(converted(parquet_of(table)) for table in tables))


@pytest.mark.parametrize("name", TYPES)
def test_a_type_survives_with_values_and_with_none(name):
    table = typed_table().select([name])
    for part in (table, table.slice(1, 1), table.slice(2)):
        assert same(through_records(part), part)


def test_all_types_survive_an_arrow_stream_in_slices(monkeypatch):
    monkeypatch.setattr("recordio.arrow.files.BATCH_ROWS", 2)
    table = pa.concat_tables([typed_table()] * 3).combine_chunks()
    assert same(table_of(converted(stream_of(table))), table)


def test_an_arrow_file_has_the_values_of_a_dictionary(monkeypatch):
    monkeypatch.setattr("recordio.arrow.tables.BATCH_ROWS", 1)
    table = typed_table()
    back = pa.ipc.open_file(converted(parquet_of(table), to_format="arrow")).read_all()
    assert back["category"].equals(pa.chunked_array([["a", None, "b"]]))
    assert same(back.drop_columns("category"), table.drop_columns("category"))


def test_stored_notes_of_types_still_read():
    stored = (TESTDATA / "records/typed-rows-v1.tfrecord").read_bytes()
    assert same(table_of(stored, fields=list(TYPES)), typed_table())


def test_times_and_decimals_are_readable_as_json():
    row, *_ = rows_of(parquet_of(typed_table().select(["zoned", "timestamp", "date", "json", "map"])))
    assert row == {
        "zoned": "2026-03-01T12:30:05.000000Z",
        "timestamp": "2026-03-01T12:30:05.000",
        "date": "1969-12-31",
        "json": {"a": [1, "x"]},
        "map": [{"key": "a", "value": 1}, {"key": "b", "value": None}],
    }


@pytest.mark.parametrize("kind", [pa.large_string(), pa.string_view()])
def test_other_layouts_of_a_type_give_the_same_records(kind):
    def records(string, make_list):
        return converted(stream_of(pa.table({"a": pa.array([["x", None], None, [""]], make_list(string))})))

    assert records(kind, pa.large_list) == records(pa.string(), pa.list_)


def test_files_that_disagree_about_a_type_lose_no_value():
    narrow = pa.table({"n": pa.array([1], pa.int8()), "x": pa.array([0.5], pa.float32())})
    wide = pa.table({"n": [1000], "x": [0.1]})
    assert through_records(narrow, wide).to_pydict() == {"n": [1, 1000], "x": [0.5, 0.1]}


def test_an_edit_that_outgrows_its_type_is_refused_by_name():
    records = converted(parquet_of(pa.table({"rank": pa.array([1], pa.int8())})))
    (example,) = recordio.ProtoRecordReader(io.BytesIO(records), recordio.Example)
    example.features.feature["rank"].int64_list.value[0] = 300
    with pytest.raises(recordio.FormatError, match="rank came from a column of int8"):
        table_of(frame(example.SerializeToString()))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (
            pa.array([(1, 2, 3)], pa.month_day_nano_interval()),
            "month_day_nano_interval, the type of the column odd",
        ),
        (pa.array([2**62], pa.timestamp("ms")), "the column odd has a date outside"),
    ],
)
def test_what_a_row_cannot_hold_is_refused_by_name_and_can_be_left_out(column, message):
    data = stream_of(pa.table({"text": ["a"], "odd": column}))
    with pytest.raises(recordio.FormatError, match=message):
        converted(data)
    assert rows_of(data, fields="text") == [{"text": "a"}]
