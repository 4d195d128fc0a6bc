import json

import pytest

import recordio


def load(tmp_path, values, name, kind=int):
    path = tmp_path / "rows.jsonl"
    path.write_text(
        "".join(json.dumps({"id": None, "other": [None, 1], "a": value}) + "\n" for value in values)
    )
    loader = recordio.Loader(path, {name: recordio.Feature(kind, (None,))}, batch_size=2, shuffle=False)
    return next(iter(loader))[name].tolist()


@pytest.mark.parametrize(
    ("name", "whole", "gapped"),
    [
        ("a", [1, 2], [1, None, 2]),
        ("a", [1, 2], [1, 2, None]),
        ("a", [1, 2], [1, "x", 2]),
        ("a", [1, 2], [1, [3], 2]),
        ("a", [1, 2], [1, 2**70]),
        ("a/b", {"b": [1]}, {"b": [None, 1]}),
        ("a/b", [{"b": 1}], [{"b": None}, {"b": 1}]),
        ("a/b", [{"b": 1}], [{"c": 1}, {"b": 1}]),
        ("a/b", [{"b": 1}], [None, {"b": 1}]),
        ("a/b/c", [{"b/c": 1}], [{"b/c": 1}, {"b/c": None}]),
        ("a/ragged_flat_values", [[1], [2]], [[1, None], [2]]),
    ],
)
def test_a_list_whose_values_would_lose_their_places_is_refused(tmp_path, name, whole, gapped):
    with pytest.raises(recordio.FormatError, match="would lose their places") as caught:
        load(tmp_path, [whole, gapped], name)
    assert "line 2" in str(caught.value)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("a", [1, True, 2], [1, 1, 2]),
        ("a", [], []),
        ("a/b", [{"b": 1, "bb": None}, {"c": [None], "b": 2}], [1, 2]),
        ("a/ragged_flat_values", [[0, 6, "PER"], [], [7, 9, "LOC"]], [0, 6, 7, 9]),
    ],
)
def test_nulls_elsewhere_in_a_row_do_not_matter(tmp_path, name, value, expected):
    assert load(tmp_path, [value], name) == [expected]


def test_a_vocabulary_counts_past_nulls(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text('{"tags": ["x", null, "y"]}\n')
    vocabulary = recordio.Vocabulary.build(path, "tags")
    assert "x" in vocabulary
    assert "y" in vocabulary
