"""Tables, against Polars, DuckDB, pandas and Hugging Face's `datasets`."""

from collections import Counter

import datasets
import duckdb
import polars
import pyarrow as pa
import pytest

import recordio
from support import TESTDATA
from support.tables import NER, hub_table, lines_of

SAMPLE = TESTDATA / "sample.conllu"
ROWS = [{"id": n, "meta": {"score": n / 3}, "chat": [{"role": "user"}] * n} for n in range(4)]
READERS = {
    "pyarrow": lambda data: pa.table(data).to_pylist(),
    "polars": lambda data: polars.from_dataframe(data).to_dicts(),
    "duckdb": lambda data: pa.table(duckdb.sql("SELECT * FROM data")).to_pylist(),
}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"):
        monkeypatch.setattr(datasets.config, name, True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)


def loaded(path):
    return datasets.load_dataset(
        "parquet", data_files=str(path), split="train", cache_dir=str(path.parent / "hf")
    )


@pytest.mark.parametrize("reader", READERS)
def test_sentences_rows_and_examples_are_handed_over(reader, tmp_path):
    sentences = recordio.Dataset(SAMPLE)
    found = [(row["docid"], row["word"]) for row in READERS[reader](sentences)]
    assert found == [(one.docid, [token.word for token in one.token]) for one in sentences]
    (tmp_path / "a.jsonl").write_bytes(lines_of(ROWS))
    assert READERS[reader](recordio.Dataset(tmp_path / "a.jsonl")) == ROWS
    example = recordio.Example(features={"feature": {"s": {"bytes_list": {"value": [b"\xff"]}}}})
    with recordio.ProtoRecordWriter(tmp_path / "a.tfrecord", message=recordio.Example) as out:
        out.write(example)
    assert READERS[reader](recordio.Dataset(tmp_path / "a.tfrecord")) == [{"s": [b"\xff"]}]
    assert READERS[reader](sentences[:0]) == []


def test_duckdb_joins_a_dataset_with_itself(reference):
    data = recordio.Dataset(reference / "ud/en_ewt-ud-dev.conllu")
    [(count,)] = duckdb.sql("SELECT count(*) FROM data a JOIN data b USING (text)").fetchall()
    assert count == sum(times**2 for times in Counter(one.text for one in data).values())


def test_datasets_opens_a_treebank(reference, tmp_path):
    path = reference / "ud/en_ewt-ud-dev.conllu"
    recordio.convert(path, tmp_path / "a.parquet")
    table = loaded(tmp_path / "a.parquet")
    assert list(table["word"]) == [[token.word for token in one.token] for one in recordio.TextReader(path)]
    table.to_parquet(tmp_path / "b.parquet")
    recordio.convert(tmp_path / "b.parquet", tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_bytes() == path.read_bytes()


def test_datasets_opens_rows_with_mixed_lists(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text":"Zoë","label":[[0,3,"PER"]]}\n')
    recordio.convert(tmp_path / "a.jsonl", tmp_path / "a.parquet")
    assert loaded(tmp_path / "a.parquet")[0] == {"text": "Zoë", "label": [[0, 3, "PER"]]}


def test_class_names_come_from_datasets_and_go_back_to_it(tmp_path):
    table = datasets.Dataset.from_dict(hub_table().to_pydict())
    table = table.cast_column("ner_tags", datasets.List(datasets.ClassLabel(names=NER)))
    table.to_parquet(tmp_path / "a.parquet")
    table.save_to_disk(tmp_path / "saved")
    for source in (tmp_path / "a.parquet", tmp_path / "saved"):
        assert recordio.Dataset(source, columns="word=tokens,ner=ner_tags")[1].token[0].ner == "B-LOC"
        assert list(recordio.Vocabulary.of_classes(source, "ner_tags")) == NER
        recordio.shuffle(source, tmp_path / "b.parquet")
        assert loaded(tmp_path / "b.parquet").features == table.features


def test_a_treebank_that_polars_or_duckdb_has_rewritten_is_still_one(tmp_path):
    data = recordio.Dataset(SAMPLE)
    polars.from_dataframe(data).write_parquet(tmp_path / "polars.parquet")
    polars.from_dataframe(data).write_ipc(tmp_path / "polars.arrow")
    duckdb.sql("SELECT * FROM data").write_parquet(str(tmp_path / "duckdb.parquet"))
    for path in list(tmp_path.iterdir()):
        recordio.convert(path, tmp_path / "back.conllu")
        assert (tmp_path / "back.conllu").read_bytes() == SAMPLE.read_bytes()


def test_csv_reads_as_data_frames_and_duckdb_save_it(tmp_path):
    rows = [{"text": 'a, "b"\nc', "n": 1, "x": 0.1}, {"text": "Zoë; d", "n": -2, "x": 1e-07}]
    frame = polars.DataFrame(rows)
    frame.to_pandas().to_csv(tmp_path / "pandas.csv", index=False, encoding="utf-8-sig", sep=";")
    frame.to_pandas().to_csv(tmp_path / "pandas.tsv", index=False, sep="\t")
    frame.write_csv(tmp_path / "polars.csv")
    duckdb.sql("SELECT * FROM frame").write_csv(str(tmp_path / "duckdb.csv"))
    for path in list(tmp_path.iterdir()):
        assert list(recordio.Dataset(path, message=dict)) == rows, path.name
