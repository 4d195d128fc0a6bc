import json
import pickle

import pytest

import recordio
from support.rows import features_of, lines_of, records_of

ROWS = [{"id": n, "meta": {"score": n / 10, "tags": ["a"] * n}, "none": None} for n in range(5)]


@pytest.mark.parametrize(
    "content",
    [lines_of(ROWS), json.dumps(ROWS).encode(), json.dumps(ROWS, indent=2).encode(), records_of(ROWS)],
    ids=["lines", "array", "indented", "records"],
)
def test_a_dataset_gives_rows_as_dicts(content, tmp_path):
    (tmp_path / "rows").write_bytes(content)
    data = recordio.Dataset(tmp_path / "rows", message=dict)
    assert list(data) == [data[index] for index in range(5)] == ROWS
    assert list(pickle.loads(pickle.dumps(data[[3, 0, 4]]))) == [ROWS[3], ROWS[0], ROWS[4]]
    (batch,) = recordio.Loader(data, {"id": int, "meta/score": float}, batch_size=5, shuffle=False)
    assert batch["id"].tolist() == [0, 1, 2, 3, 4]
    assert batch["meta/score"].tolist() == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


def test_lines_with_only_a_text_are_what_the_message_says(tmp_path):
    path = tmp_path / "texts.jsonl"
    path.write_bytes(lines_of([{"text": "a"}]))
    assert recordio.Dataset(path)[0] == recordio.Sentence(text="a")
    assert recordio.Dataset(path, dict)[0] == {"text": "a"}
    assert features_of(recordio.Dataset(path, recordio.Example)[0]) == {"text": ("bytes", [b"a"])}
