"""`tokenize` beside transformers' own tokenizers."""

import json

import pytest
from transformers import AutoTokenizer

import recordio


@pytest.mark.parametrize("name", ["openai-community/gpt2", "FacebookAI/roberta-base", "google-t5/t5-small"])
def test_the_ids_are_those_of_transformers_and_end_in_the_end_token(reference, tmp_path, name):
    texts = [one.text for one in recordio.TextReader(reference / "ud/*-test.conllu")][::5]
    texts += ["", " two\n\nparagraphs ", " ".join(texts[:300])]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"n": 1, "text": text}) + "\n" for text in texts))
    recordio.tokenize(tmp_path / "a.jsonl", tmp_path / "ids.tfrecord", name)
    theirs = AutoTokenizer.from_pretrained(name)
    end = [theirs.eos_token_id]
    expected = [ids if ids[-1:] == end else ids + end for ids in theirs(texts)["input_ids"]]
    assert [row["input_ids"] for row in recordio.Dataset(tmp_path / "ids.tfrecord", message=dict)] == expected
