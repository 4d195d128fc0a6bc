"""Subwords and predictions beside transformers, seqeval and UD's scorer, with real tokenizers and models."""

import json
import subprocess
import sys
from itertools import groupby

import pytest
import torch
import transformers

import recordio
import recordio.torch
import recordio.transformers
from recordio import Dataset, Feature, Loader, Sentence, Vocabulary
from support import ROOT, TESTDATA
from support.tokenizers import TOKENS, write_letter_tokenizer
from support.training import write

MODELS = [
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "openai-community/gpt2",
]
SAMPLE = TESTDATA / "sample.conllu"
# transformers needs tokenizers 0.23, so 1.x runs in the environment of `make test`.
WITH_TOKENIZERS_1 = """
import json, sys, recordio, tokenizers
assert tokenizers.__version__.startswith("1.")
rows = []
for batch in recordio.Loader(sys.argv[2:], {}, shuffle=False, tokenizer=sys.argv[1], max_length=10**6):
    rows += [row[mask == 1].tolist() for row, mask in zip(batch["input_ids"], batch["attention_mask"])]
print(json.dumps(rows))
"""


@pytest.fixture(scope="module")
def treebanks(reference):
    paths = sorted((reference / "ud").glob("*.conllu"))
    return paths, [[token.word for token in sentence.token] for sentence in Dataset(paths)]


def pieces_by_word(loader):
    for batch in loader:
        for ids, mask, firsts, counts in zip(
            *(batch[key].tolist() for key in ("input_ids", "attention_mask", "first_piece", "piece_count")),
            strict=True,
        ):
            yield (
                ids[: sum(mask)],
                [(first, count) for first, count in zip(firsts, counts, strict=True) if count],
            )


@pytest.mark.parametrize("name", MODELS)
def test_every_sentence_has_the_ids_and_alignment_of_transformers(treebanks, name):
    paths, sentences = treebanks
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    expected = tokenizer(sentences, is_split_into_words=True)
    rows = list(pieces_by_word(Loader(paths, {}, shuffle=False, tokenizer=name, max_length=10**6)))
    assert len(rows) == len(sentences) > 5000
    for number, (ids, spans) in enumerate(rows):
        owners = expected.word_ids(number)
        assert ids == expected["input_ids"][number]
        assert spans == [
            (owners.index(word), len([*run])) for word, run in groupby(owners) if word is not None
        ]
    command = [ROOT / ".venv/bin/python", "-c", WITH_TOKENIZERS_1, name, *paths]
    assert json.loads(subprocess.check_output(command)) == expected["input_ids"]


@pytest.mark.parametrize("name", MODELS)
def test_odd_words_are_kept_as_text_and_the_models_limit_cuts_rows(tmp_path, name):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    controls = [token for token in tokenizer.all_special_tokens if token != tokenizer.unk_token] + [
        "<|endoftext|>"
    ]
    words = [*controls, "\u200b", " ", "\ufffd", *["York"] * 1100]
    path = write(tmp_path / "data", [Sentence(token=[{"word": word} for word in words])])
    rows = list(pieces_by_word(Loader(path, {}, tokenizer=tokenizer)))
    assert max(len(ids) for ids, _ in rows) == tokenizer.model_max_length
    pieces = [ids[first : first + count] for ids, spans in rows for first, count in spans]
    assert len(pieces) == len(words)
    for word, ids in zip(controls, pieces, strict=False):
        assert not set(ids) & set(tokenizer.all_special_ids)
        assert tokenizer.decode(ids).replace(" ", "") == word
    assert tokenizer.decode(pieces[-1] * 2).strip() == "York York"


def test_trainer_learns_the_tags_and_its_model_writes_them_back(tmp_path):
    torch.manual_seed(0)
    tags = Vocabulary.build(SAMPLE, "category", closed=True)
    features = {"labels": Feature(tags, source="category", per="piece")}
    loader = recordio.torch.Loader(
        SAMPLE, features, 4, tokenizer=write_letter_tokenizer(tmp_path), max_length=24
    )
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(TOKENS), num_labels=len(tags), hidden_dropout_prob=0, **sizes
    )
    model = transformers.BertForTokenClassification(config)
    settings = transformers.TrainingArguments(
        tmp_path, num_train_epochs=60, learning_rate=0.01, save_strategy="no", report_to=[], use_cpu=True
    )
    recordio.transformers.Trainer(model, settings, train_dataset=loader).train()
    with loader.predictions(tmp_path / "predicted.conllu") as out:
        for batch in loader:
            assert batch["first_word"].any()
            out.write(batch, labels=model.eval()(**batch).logits.argmax(-1))
    assert (tmp_path / "predicted.conllu").read_bytes() == SAMPLE.read_bytes()


def test_the_ner_example_trains_on_wnut_and_scores_every_word(reference, tmp_path):
    sentences = (reference / "conll/wnut17-dev.conll").read_text().split("\n\n")[:60]
    (test := tmp_path / "dev.conll").write_text("\n\n".join(sentences) + "\n\n")
    files = reference / "conll/wnut17-train.conll", test, tmp_path / "predicted.conll"
    options = "--model", "distilbert/distilbert-base-uncased", "--steps", "3", "--max-tokens", "128"
    report = subprocess.check_output([sys.executable, ROOT / "examples/ner.py", *files, *options], text=True)
    gold, predicted = ([line.split("\t") for line in path.read_text().splitlines()] for path in files[1:])
    assert [cells[0] for cells in gold] == [cells[0] for cells in predicted]
    assert gold != predicted
    (micro,) = (line for line in report.splitlines() if "micro avg" in line)
    assert int(micro.split()[-1]) == sum(cells[-1].startswith("B-") for cells in gold)
    assert len((ROOT / "examples/ner.py").read_text().splitlines()) < 60
