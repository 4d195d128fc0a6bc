"""JSON Lines through jq, pandas and Hugging Face's loader, and back."""

import json
import math
import subprocess

import datasets
import pandas
import pytest

import recordio
from recordio import Example, Sentence, SequenceExample
from support import TESTDATA

SOURCES = {
    "ud/en_ewt-ud-dev.conllu": Sentence,
    "conll/ronec-first200.conllup": Sentence,
    "tfrecord/tfx-taxi-00000-of-00002.gz": Example,
    "tfrecord/torchdata-sequence_example.tfrecord": SequenceExample,
}


def through_jq(source, target):
    target.write_bytes(subprocess.run(["jq", "-cS", ".", source], capture_output=True, check=True).stdout)


def through_pandas(source, target):
    frame = pandas.read_json(source, lines=True, dtype=False, precise_float=True)
    target.write_text("".join(json.dumps(without_gaps(row)) + "\n" for row in frame.to_dict("records")))


def through_datasets(source, target):
    rows = datasets.Dataset.from_json(str(source), cache_dir=str(source.parent / "cache"))
    target.write_text("".join(json.dumps(row) + "\n" for row in rows))


def without_gaps(row):
    return {key: value for key, value in row.items() if not (isinstance(value, float) and math.isnan(value))}


def messages(path, message):
    records = path.with_suffix(".tfrecord")
    recordio.convert(path, records)
    return [
        item.SerializeToString(deterministic=True) for item in recordio.ProtoRecordReader(records, message)
    ]


@pytest.mark.parametrize("tool", [through_jq, through_pandas, through_datasets])
@pytest.mark.parametrize(("name", "message"), SOURCES.items())
def test_real_data_survives_a_tool(reference, tmp_path, name, message, tool):
    recordio.convert(reference / name, tmp_path / "a.jsonl")
    tool(tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    assert messages(tmp_path / "b.jsonl", message) == messages(tmp_path / "a.jsonl", message) != []


@pytest.mark.parametrize("tool", [through_jq, through_pandas, through_datasets])
def test_awkward_values_survive_a_tool(tmp_path, tool):
    rows = [
        (1, 2.0, b"plain"),
        (2**63 - 1, math.inf, b"\xff\0"),
        (-1, math.nan, "\u2028".encode()),
        (0, 1e-40, b""),
    ]
    with recordio.TextWriter(tmp_path / "a.jsonl") as writer:
        for whole, real, data in rows:
            example = Example()
            example.features.feature["whole"].int64_list.value.append(whole)
            example.features.feature["real"].float_list.value.append(real)
            example.features.feature["data"].bytes_list.value.append(data)
            writer.write(example)
    tool(tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    assert messages(tmp_path / "b.jsonl", Example) == messages(tmp_path / "a.jsonl", Example)


def test_a_treebank_with_sorted_keys_comes_back_byte_for_byte(tmp_path):
    recordio.convert(TESTDATA / "sample.conllu", tmp_path / "a.jsonl")
    through_jq(tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    recordio.convert(tmp_path / "b.jsonl", tmp_path / "b.tfrecord")
    recordio.convert(tmp_path / "b.tfrecord", tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_bytes() == (TESTDATA / "sample.conllu").read_bytes()


@pytest.mark.parametrize(
    "save",
    [
        lambda columns, path: pandas.DataFrame(columns).to_json(path, orient="records", lines=True),
        lambda columns, path: datasets.Dataset.from_dict(columns).to_json(path),
    ],
    ids=["pandas", "datasets"],
)
def test_a_table_that_a_tool_saved_becomes_examples(tmp_path, save):
    save({"tokens": [["Zoë", "a/b"], []], "tags": [[1, 0], []], "score": [1.0, None]}, tmp_path / "a.jsonl")
    first, second = (example.features.feature for example in recordio.TextReader(tmp_path / "a.jsonl"))
    assert first["tokens"].bytes_list.value == ["Zoë".encode(), b"a/b"]
    assert (first["tags"].int64_list.value, first["score"].float_list.value) == ([1, 0], [1.0])
    assert sorted(second) == ["tags", "tokens"]
