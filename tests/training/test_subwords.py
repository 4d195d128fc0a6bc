"""Rows of pieces, with a tokenizer that spells words out. tests/interop has the real ones."""

import io
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recordio import Dataset, Feature, FormatError, Loader, Sentence, UsageError, Vocabulary
from recordio.tokenizer import load_tokenizer
from support.tokenizers import CLS, SEP, ids, write_letter_tokenizer
from support.training import example, whole, write

TAGS = Vocabulary(["O", "B", "I"], closed=True)
LABELS = {"labels": Feature(TAGS, source="ner", per="piece")}
X = -100


@pytest.fixture(scope="module")
def letters(tmp_path_factory):
    return load_tokenizer(write_letter_tokenizer(tmp_path_factory.mktemp("tokenizer")))


def sentence(words, tags=None, heads=None):
    tokens = [{"word": word, "ner": tag} for word, tag in zip(words, tags or "O" * len(words), strict=True)]
    for token, head in zip(tokens, heads or (), strict=False):
        token["head"] = head - 1
    return Sentence(docid=words[0] if words else "none", token=tokens, explicit_roots=True)


def test_a_batch_has_the_pieces_and_each_words_place(tmp_path, letters):
    path = write(tmp_path / "data", [sentence(["The", "is", "\u200b"], "OBI"), sentence(["ferry"], "B")])
    assert whole(path, LABELS | {"ner": TAGS}, tokenizer=letters) == {
        "input_ids": [ids("[CLS] the i ##s [UNK] [SEP]"), ids("[CLS] ferry [SEP] [PAD] [PAD] [PAD]")],
        "attention_mask": [[1] * 6, [1, 1, 1, 0, 0, 0]],
        "first_piece": [[1, 2, 4], [1, 0, 0]],
        "piece_count": [[1, 2, 1], [1, 0, 0]],
        "first_word": [0, 0],
        "labels": [[X, 0, 1, X, 2, X], [X, 1, X, X, X, X]],
        "ner": [[0, 1, 2], [1, X, X]],
        "length": [3, 1],
        "index": [0, 1],
    }


def test_a_long_sentence_is_cut_between_words_and_its_heads_count_within_the_row(tmp_path, letters):
    long = sentence(["ab", "the", "cd", "e", "vwxyz"], "OBIOB", heads=[2, 0, 4, 2, 4])
    path = write(tmp_path / "data", [long, sentence([])])
    batch = whole(path, LABELS | {"head": int, "docid": str, "char": str}, tokenizer=letters, max_length=5)
    rows = ["a ##b the [SEP]", "c ##d e [SEP]", "v ##w ##x [SEP]", "[SEP] [PAD] [PAD] [PAD]"]
    assert batch["input_ids"] == [ids(f"[CLS] {row}") for row in rows]
    assert (batch["index"], batch["first_word"], batch["length"]) == (
        [0, 0, 0, 1],
        [0, 2, 4, 0],
        [2, 2, 1, 0],
    )
    assert batch["labels"] == [[X, 0, X, 1, X], [X, 2, X, 0, X], [X, 1, X, X, X], [X] * 5]
    assert batch["head"] == [[2, 0], [2, X], [X, X], [X, X]]
    assert batch["docid"] == ["ab", "ab", "ab", "none"]
    assert ["".join(word) for word in batch["char"][1]] == ["cd", "e"]


@given(
    st.lists(
        st.lists(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=9), min_size=1, max_size=12
    ),
    st.integers(6, 14),
    st.integers(1, 3),
    st.sampled_from([1, 4]),
)
@settings(max_examples=15)
def test_each_word_is_in_one_row_and_max_tokens_counts_pieces(
    tmp_path_factory, letters, texts, limit, ranks, multiple
):
    data = Dataset(write(tmp_path_factory.mktemp("data") / "data", map(sentence, texts)))
    options = {"max_length": limit, "max_tokens": 40, "pad_multiple": multiple, "even": False}
    found = [[] for _ in texts]
    for rank in range(ranks):
        for batch in Loader(data, {}, tokenizer=letters, rank=rank, world_size=ranks, **options):
            assert batch["input_ids"].shape[1] <= limit
            assert batch["input_ids"].size <= 40 or len(set(batch["index"])) == 1
            for row, (number, length) in enumerate(zip(batch["index"], batch["length"], strict=True)):
                assert batch["first_word"][row] == len(found[number])
                pieces = batch["input_ids"][row, : batch["attention_mask"][row].sum()].tolist()
                assert (pieces[0], pieces[-1], len(pieces)) == (CLS, SEP, 2 + batch["piece_count"][row].sum())
                spans = zip(batch["first_piece"][row, :length], batch["piece_count"][row], strict=False)
                found[number] += [pieces[first : first + count] for first, count in spans]
    assert found == [[ids(" ##".join(word)) for word in words] for words in texts]


def test_a_state_resumes_with_the_unseen_records_and_only_with_the_same_pieces(tmp_path, letters):
    data = Dataset(write(tmp_path / "data", [sentence(["ab"] * (1 + number % 7)) for number in range(40)]))
    loader = Loader(data, {}, max_tokens=30, max_length=8, tokenizer=letters)
    batches = iter(loader)
    seen = {number for _ in range(3) for number in next(batches)["index"].tolist()}
    resumed = Loader(data, {}, 4, max_length=8, tokenizer=letters)
    resumed.load_state_dict(loader.state_dict())
    rest = [number for batch in resumed for number in batch["index"][batch["first_word"] == 0].tolist()]
    assert sorted([*seen, *rest]) == list(range(40))
    for other in ({"tokenizer": letters, "max_length": 9}, {}):
        with pytest.raises(UsageError, match=r"max_length|tokenizer"):
            Loader(data, {}, 4, **other).load_state_dict(loader.state_dict())


def test_a_full_table_a_stream_and_a_pickle_give_the_same_batches(tmp_path, letters, monkeypatch):
    path = write(
        tmp_path / "data", [sentence([first + second, "the"]) for first in "abcd" for second in "wxyz"]
    )
    options = {"batch_size": 3, "shuffle": False, "tokenizer": letters, "cache_bytes": 0}
    expected = [batch["input_ids"].tolist() for batch in Loader(path, LABELS, **options)]
    monkeypatch.setattr("recordio.training.subwords.MAX_TABLE_WORDS", 2)
    monkeypatch.setattr("recordio.training.collation.BLOCK_BYTES", 100)
    for loader in (
        Loader(path, LABELS, jobs=2, **options),
        Loader(io.BytesIO(path.read_bytes()), LABELS, **options),
        pickle.loads(pickle.dumps(Loader(path, LABELS, **options))),
    ):
        assert [batch["input_ids"].tolist() for batch in loader] == expected


def test_rows_with_a_list_of_words(tmp_path, letters):
    rows = [
        example(tokens=[b"ab", b"c", b"the"], tags=[1, 2, 0], topic=[7]),
        example(tokens=[b"d"], topic=[8]),
    ]
    path = write(tmp_path / "data", rows)
    features = {"labels": Feature(int, source="tags", per="piece", default=X), "topic": int}
    batch = whole(
        path, features | {"tags": Feature(int, [None], default=-1)}, tokenizer=letters, max_length=5
    )
    assert batch["labels"] == [[X, 1, X, 2, X], [X, 0, X, X, X], [X] * 5]
    assert (batch["tags"], batch["topic"]) == ([[1, 2], [0, -1], [-1, -1]], [7, 7, 8])
    with pytest.raises(FormatError, match=r"record 0.*'topic' has 1 value for 3 words"):
        whole(path, {"topic": Feature(int, per="word")}, tokenizer=letters)
    path = write(tmp_path / "other", [example(forms=[b"the"])])
    with pytest.raises(FormatError, match=r"'tokens' is missing.*words=.*has forms"):
        whole(path, {}, tokenizer=letters)
    assert whole(path, {}, tokenizer=letters, words="forms")["input_ids"] == [ids("[CLS] the [SEP]")]


@pytest.mark.parametrize(
    ("features", "options", "cause"),
    [
        ({}, {"max_length": 2}, "own tokens take 2"),
        ({"input_ids": Feature(int, source="head")}, {}, "its own 'input_ids'"),
        ({"word": Feature(str, per="piece")}, {}, "needs a number or an id"),
        ({"docid": Feature(TAGS, per="piece")}, {}, "no value for each word"),
        ({}, {"words": "head"}, "choose a string field"),
        ({}, {"words": "lemma", "tokenizer": None}, "its tokenizer too"),
    ],
)
def test_wrong_arguments_are_refused_at_once(tmp_path, letters, features, options, cause):
    with pytest.raises(UsageError, match=cause):
        Loader(write(tmp_path / "data", [sentence(["a"])]), features, **{"tokenizer": letters} | options)
