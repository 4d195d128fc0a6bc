import io

import numpy as np
import pytest

import recordio
from recordio import Dataset, Feature, Loader, UsageError, Vocabulary
from support import TESTDATA
from support.tokenizers import write_letter_tokenizer
from support.training import example, write

SAMPLE = TESTDATA / "sample.conllu"
ENTITIES = "-DOCSTART- -X- -X- O\n\nAda NNP B-NP B-PER\nleft VBD B-VP O\nRome NNP B-NP B-LOC\n\nNo DT O O\n\n"
TAGS = Vocabulary(["O", "B-PER", "B-LOC"], closed=True)
LABELS = {"labels": Feature(TAGS, source="ner", per="piece")}


@pytest.fixture
def letters(tmp_path):
    return write_letter_tokenizer(tmp_path)


@pytest.fixture
def entities(tmp_path):
    (tmp_path / "gold.conll").write_text(ENTITIES)
    return tmp_path / "gold.conll"


def predict(loader, path, model, **options):
    with loader.predictions(path, **options) as out:
        for batch in loader:
            out.write(batch, **model(batch))
    return path.read_bytes()


def gold(*keys):
    return lambda batch: {key: batch[key] for key in keys}


def constant(key, value):
    return lambda batch: {key: np.full_like(batch[key], value)}


@pytest.mark.parametrize("name", ["gold.conllu", "gold.tfrecord", "gold.jsonl"])
def test_the_gold_values_give_the_input_back(tmp_path, letters, name):
    recordio.convert(SAMPLE, tmp_path / name)
    features = {
        field: Vocabulary.build(SAMPLE, field, closed=field != "feats") for field in ("label", "feats")
    }
    features |= {"head": int, "lemma": str, "text": str}
    for options in ({"batch_size": 3}, {"max_tokens": 60, "tokenizer": letters}):
        loader = Loader(tmp_path / name, features, **options)
        assert predict(loader, tmp_path / f"out-{name}", gold(*features)) == (tmp_path / name).read_bytes()


def test_pieces_and_rows_become_words_again(tmp_path, letters, entities):
    loader = Loader(entities, LABELS, 1, tokenizer=letters, max_length=6)
    assert predict(loader, tmp_path / "out.conll", gold("labels")).decode() == ENTITIES

    def by_row(batch):  # every piece gets the number of its row's first word
        return {"labels": np.broadcast_to(batch["first_word"][:, None], batch["input_ids"].shape)}

    expected = ENTITIES.replace("B-PER", "O").replace("B-VP O", "B-VP B-PER")
    assert predict(loader, tmp_path / "out.conll", by_row).decode() == expected


def test_heads_count_from_the_start_of_the_sentence_again(tmp_path, letters):
    (tmp_path / "in.conllu").write_text(
        "".join(f"{n}\tab\t_\t_\t_\t_\t0\troot\t_\t_\n" for n in range(1, 6)) + "\n"
    )
    loader = Loader(tmp_path / "in.conllu", {"head": int}, tokenizer=letters, max_length=6)
    text = predict(loader, tmp_path / "out.conllu", lambda batch: {"head": [[2, 0], [0, 1], [0, 9]]})
    assert [line.split(b"\t")[6] for line in text.splitlines()[:-1]] == [b"2", b"0", b"0", b"3", b"0"]
    with pytest.raises(UsageError, match="gets the head 2, in a row of 1 word;"):
        predict(loader, tmp_path / "out.conllu", constant("head", 2))


def test_keep_gold_ends_each_line_in_the_gold_and_the_predicted_tag(tmp_path, entities):
    text = predict(Loader(entities, {"ner": TAGS}), tmp_path / "out.txt", constant("ner", 0), keep_gold=True)
    assert text == b"Ada B-PER O\nleft O O\nRome B-LOC O\n\nNo O O\n\n"
    loader = Loader(SAMPLE, {"category": Vocabulary.build(SAMPLE, "category", closed=True)})
    lines = predict(loader, tmp_path / "out.txt", gold("category"), keep_gold=True).decode().splitlines()
    tokens = [token for sentence in Dataset(SAMPLE) for token in sentence.token]
    assert [line.split() for line in lines if line] == [
        [one.word, one.category, one.category] for one in tokens
    ]


def test_data_without_the_field_gets_a_column_for_it_or_is_refused(tmp_path):
    (tmp_path / "words.txt").write_text("Ada\nleft\n\n")
    features = {"ner": Feature(TAGS, default="")}
    loader = Loader(Dataset(tmp_path / "words.txt", format="columns", columns="word"), features)
    assert predict(loader, tmp_path / "out.txt", constant("ner", 1)) == b"Ada\tB-PER\nleft\tB-PER\n\n"
    (tmp_path / "titled.tsv").write_text("word\tpos\nAda\tNNP\nleft\tVBD\n\n")
    text = predict(Loader(tmp_path / "titled.tsv", features), tmp_path / "out.tsv", constant("ner", 0))
    assert text == b"word\tpos\tner\nAda\tNNP\tO\nleft\tVBD\tO\n\n"
    loader = Loader(SAMPLE, features)
    predict(loader, tmp_path / "out.conllup", constant("ner", 1))
    assert {token.ner for sentence in Dataset(tmp_path / "out.conllup") for token in sentence.token} == {
        "B-PER"
    }
    with pytest.raises(UsageError, match="conllu has no place for the predicted ner"):
        predict(loader, tmp_path / "out.conllu", constant("ner", 1))


def test_rows_get_their_lists_and_single_values(tmp_path, letters):
    path = write(tmp_path / "rows.tfrecord", [example(tokens=[b"abc", b"d"], tags=[1, 2], score=[0.5])])
    features = {"labels": Feature(int, source="tags", per="piece"), "score": float}
    loader = Loader(path, features, tokenizer=letters, max_length=5)
    assert predict(loader, tmp_path / "out.tfrecord", gold(*features)) == path.read_bytes()
    predict(loader, tmp_path / "out.tfrecord", lambda batch: {"labels": batch["labels"] * 2, "score": [2, 9]})
    expected = example(tokens=[b"abc", b"d"], tags=[2, 4], score=[2.0])
    assert list(Dataset(tmp_path / "out.tfrecord", recordio.Example)) == [expected]


@pytest.mark.parametrize(
    ("options", "model", "cause"),
    [
        ({}, constant("ner", -100), r"gold.conll: line \d, record 0.*word 1 got -100"),
        ({"max_length": 2}, gold("ner"), "record 0.*1 word of 3 got no prediction"),
        (
            {"rank": 0, "world_size": 2, "shuffle": False},
            gold("ner"),
            "record 1.*got no prediction for 'ner'",
        ),
        ({}, constant("ner", 3), "expected ids from 0 to 2"),
        ({}, lambda batch: {"ner": np.zeros((2, 3, 3))}, "take the argmax"),
        ({}, lambda batch: {"ner": np.zeros((2, 3))}, "takes integers, not float64"),
        ({}, lambda batch: {"ner": np.zeros((2, 5), int)}, r"\(2, 5\), and in the batch \(2, 3\)"),
        ({}, lambda batch: {"tags": batch["ner"]}, "no feature 'tags'; choose from ner"),
    ],
)
def test_what_is_no_prediction_for_every_word_writes_nothing(tmp_path, entities, options, model, cause):
    with pytest.raises(UsageError, match=cause):
        predict(Loader(entities, {"ner": TAGS}, **options), tmp_path / "out.conll", model)
    assert not (tmp_path / "out.conll").exists()


def test_no_batches_a_stream_and_the_input_itself_are_refused(tmp_path, entities):
    loader = Loader(entities, {"ner": TAGS})
    with pytest.raises(UsageError, match="no predictions were written"):
        loader.predictions(tmp_path / "out.conll").close()
    with pytest.raises(UsageError, match="also the output"):
        loader.predictions(entities)
    with pytest.raises(UsageError, match="stream"):
        Loader(io.BytesIO(ENTITIES.encode()), {"ner": TAGS}).predictions(tmp_path / "out.conll")


@pytest.mark.compiled_only
@pytest.mark.parametrize(
    "name", ["ud/fr_gsd-ud-test.conllu", "conll/wnut17-dev.conll", "conll/ronec-first200.conllup"]
)
def test_real_corpora_come_back_byte_for_byte(tmp_path, reference, letters, name):
    path = reference / name
    source = "ner" if "wnut" in name else "category"
    features = {"labels": Feature(Vocabulary.build(path, source, closed=True), source=source, per="piece")}
    loader = Loader(path, features, max_tokens=2000, tokenizer=letters, max_length=32)
    assert predict(loader, tmp_path / path.name, gold("labels")) == path.read_bytes().replace(b"\r", b"")


def test_json_rows_come_back_with_their_other_fields(tmp_path, letters):
    line = '{"id":7,"tokens":["Ada","left"],"meta":{"ok":true},"ner":["B-PER","O"]}\n'
    (tmp_path / "rows.jsonl").write_text(line)
    loader = Loader(tmp_path / "rows.jsonl", LABELS, tokenizer=letters, max_length=6)
    assert predict(loader, tmp_path / "out.jsonl", gold("labels")).decode() == line
    assert predict(loader, tmp_path / "out.jsonl", constant("labels", 0)).decode() == line.replace(
        "B-PER", "O"
    )
