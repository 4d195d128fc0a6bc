import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from recordio import Dataset, Example, Sentence, SequenceExample, Token
from recordio.jobs.index import index_files
from recordio.kernels.messages.index_entries import IndexEntries, document_starts
from support import TESTDATA
from support.datasets import forbid_building, write
from support.encodings import examples
from support.records import frame

MARKED = [0, 3, 4, 9]


def corpus(path, marked=MARKED, count=12):
    path.write_text(
        "".join(
            f"# newdoc id = {n}\n" * (n in marked) + f"1\tw{n}\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
            for n in range(count)
        )
    )
    return path


def example(**features):
    made = Example()
    for name, values in features.items():
        made.features.feature[name].int64_list.value.extend(values)
    return made.SerializeToString()


def forbid_reading(monkeypatch):
    monkeypatch.delattr("recordio.dataset.parts.Part.blocks")


@pytest.mark.parametrize(
    ("fields", "opens"),
    [
        ({"comment": ["# newdoc"]}, True),
        ({"comment": ["# a = b", "#newdoc id = x"]}, True),
        ({"boundary_before": ["-DOCSTART- -X- O O"]}, True),
        ({"comment": ["# newdocs", "# text_en = newdoc", "# newpar", "#", ""]}, False),
        ({"boundary_after": ["-DOCSTART-"]}, False),
    ],
)
def test_what_opens_a_document(fields, opens):
    sentences = [Sentence(token=[Token(word="a")], **more).SerializeToString() for more in ({}, fields)]
    assert list(document_starts(frame(*sentences))) == [1] * opens


@pytest.mark.parametrize("name", ["a.tfrecord", "a.tfrecord.gz", "a@5.tfrecord"])
def test_the_index_of_records_knows_their_documents(tmp_path, monkeypatch, name):
    recordio.convert(corpus(tmp_path / "a.conllu"), tmp_path / name)
    forbid_reading(monkeypatch)
    assert Dataset(tmp_path / name).document_starts().tolist() == [*MARKED, 12]


def test_the_documents_of_a_corpus_are_found_once(tmp_path, monkeypatch):
    assert Dataset(path := corpus(tmp_path / "a.conllu")).document_starts().tolist() == [*MARKED, 12]
    forbid_reading(monkeypatch)
    assert Dataset(path).document_starts().tolist() == [*MARKED, 12]


def test_each_file_opens_a_document_and_each_example_is_one(tmp_path):
    files = [corpus(tmp_path / "a.conllu", [2], 4), corpus(tmp_path / "b.conllu", [], 3)]
    assert Dataset(files).document_starts().tolist() == [0, 2, 4, 7]
    assert Dataset(write(tmp_path / "c", [example(x=[1])] * 3)).document_starts().tolist() == [0, 1, 2, 3]
    assert Dataset(write(tmp_path / "d", [])).document_starts().tolist() == [0]


def test_views_have_their_own_starts_and_the_same_numbers(tmp_path):
    data = Dataset(corpus(tmp_path / "a.conllu"))
    assert data[2:10].document_starts().tolist() == [0, 1, 2, 7, 8]
    picked = data[[10, 11, 1, 5, 2]]
    assert picked.document_starts().tolist() == [0, 2, 3, 4, 5]
    assert picked.document_numbers(range(5)).tolist() == [3, 3, 0, 2, 0]


@pytest.mark.parametrize("name", ["sentences-v1.tfrecord", "sentences-v1.conllu", "entities-v1.conll2003"])
def test_an_index_that_lacks_the_documents_gives_them_all_the_same(name):
    data = Dataset(TESTDATA / "index" / name, cache=False)
    assert "documents" not in data.indexes[0].columns
    marked = [n for n, one in enumerate(data) if one.boundary_before or "# newdoc" in "".join(one.comment)]
    assert marked
    assert data.document_starts().tolist() == sorted({0, *marked, len(data)})


@pytest.mark.compiled_only
def test_every_index_counts_input_ids(tmp_path, monkeypatch):
    lengths = [0] * 30_000 + [3, 0, 1000, 1]  # the feature first comes in a later block
    payloads = [
        example(input_ids=range(-2, 900 * n - 2, 900)) if n else example(other=[1, 2]) for n in lengths
    ]
    index_files(path := write(tmp_path / "a", payloads))
    forbid_reading(monkeypatch)
    data = Dataset(path, Example, cache=False)
    assert data.token_counts().tolist() == lengths
    assert data[[-2, -4]].token_counts().tolist() == [1000, 3]


@pytest.mark.parametrize("has_sidecar", [False, True])
def test_other_features_are_counted_once(tmp_path, monkeypatch, has_sidecar):
    path = write(tmp_path / "a", [example(a=range(n), b=range(2 * n)) for n in range(5)])
    if has_sidecar:
        index_files(path)
    for _ in range(2):
        for name, factor in (("a", 1), ("b", 2), ("absent", 0)):
            assert Dataset(path, Example).token_counts(name).tolist() == (factor * np.arange(5)).tolist()
        monkeypatch.setattr("recordio.dataset.parts.Part.blocks", None)


def test_a_pickle_takes_the_counts_along(tmp_path, monkeypatch):
    data = Dataset(write(tmp_path / "a", [example(a=[1, 2])]), Example, cache=False)
    data.token_counts("a")
    forbid_reading(monkeypatch)
    assert pickle.loads(pickle.dumps(data)).token_counts("a").tolist() == [2]


def test_the_tokens_of_a_sentence_are_its_words():
    data = Dataset(TESTDATA / "sample.conllu")
    assert data.token_counts().tolist() == [len(sentence.token) for sentence in data]


@given(st.sampled_from([bytes, float, int]).flatmap(examples), st.sampled_from(["x", "xx", "steps"]))
def test_the_count_is_the_runtimes_for_any_encoding(payload, name):
    payload = example(first=[1]) + payload
    parsed = SequenceExample.FromString(payload)
    features = [parsed.context.feature[name], *parsed.feature_lists.feature_list[name].feature]
    expected = sum(len(getattr(one, one.WhichOneof("kind") or "int64_list").value) for one in features)
    assert IndexEntries(frame(payload), feature=name).tokens[0] == expected


def test_stored_indexes_give_their_documents_and_tokens(monkeypatch):
    forbid_building(monkeypatch)
    forbid_reading(monkeypatch)
    documents, tokens = (
        Dataset(TESTDATA / "index" / f"{name}-v1.tfrecord", None) for name in ("documents", "tokens")
    )
    assert documents.document_starts().tolist() == [0, 2, 3]
    assert tokens.token_counts().tolist() == [3, 1, 2]
