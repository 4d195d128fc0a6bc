"""What the arrays of a batch hold."""

import numpy as np
import pytest

import recordio
from recordio import Dataset, Feature, FormatError, Loader, Sentence, UsageError, Vocabulary
from support import TESTDATA
from support.training import example, sequence_example, whole, write

SAMPLE = TESTDATA / "sample.conllu"


@pytest.fixture
def records(tmp_path):
    return lambda *messages: Dataset(write(tmp_path / "data", messages), type(messages[0]))


@pytest.fixture
def two(records):
    first = [
        {"word": "Él", "head": 1, "label": "nsubj", "start": 0, "end": 2, "columns": {"SENSE": "a"}},
        {"word": "va", "head": -1, "label": "root", "break_level": 2, "argument": ["A0", "A1"]},
        {"word": "allí", "morphology": {"attribute": [{"name": "Deixis", "value": "Remt"}]}},
    ]
    return records(
        Sentence(docid="one", token=first, explicit_roots=True, comment=["# c"]),
        Sentence(docid="two", token=[{"word": "va", "label": "root"}]),
    )


def test_open_vocabularies_pad_with_0_and_targets_with_minus_100(two):
    features = {"word": Vocabulary(["va", "Él"]), "label": Vocabulary(["root", "nsubj"], closed=True)}
    assert whole(two, features | {"head": int, "end": int, "break_level": int}) == {
        "word": [[3, 2, 1], [2, 0, 0]],
        "label": [[1, 0, -100], [0, -100, -100]],
        "head": [[2, 0, -100], [0, -100, -100]],  # in the second, as in SyntaxNet, no head means the root
        "end": [[2, -100, -100], [-100, -100, -100]],
        "break_level": [[1, 2, 1], [1, -100, -100]],
        "length": [3, 1],
        "index": [0, 1],
    }


def test_strings_columns_lists_and_defaults(two):
    sense = Feature(bytes, source="columns.SENSE", default="-")
    batch = whole(two, {"docid": str, "feats": str, "sense": sense, "comment": str, "argument": str})
    assert batch["docid"] == ["one", "two"]
    assert batch["feats"] == [["", "", "Deixis=Remt"], ["", "", ""]]
    assert batch["sense"] == [[b"a", b"-", b"-"], [b"-", b"", b""]]
    assert (batch["comment"], batch["comment_length"]) == ([["# c"], [""]], [1, 0])
    assert batch["argument"][0] == [["", ""], ["A0", "A1"], ["", ""]]


def test_characters_are_code_points(two):
    letters = Vocabulary(["É", "l", "v", "a"])
    batch = whole(two, {"char": letters, "cut": Feature(letters, (None, 1), source="char")})
    assert batch["char"] == [[[2, 3, 0, 0], [4, 5, 0, 0], [5, 3, 3, 1]], [[4, 5, 0, 0], [0] * 4, [0] * 4]]
    assert batch["char_length"] == [[2, 2, 4], [2, 0, 0]]
    assert (batch["cut"], batch["cut_length"]) == ([[[2], [4], [5]], [[4], [0], [0]]], [[1, 1, 1], [1, 0, 0]])


def test_what_max_length_cuts_off_is_gone_even_if_there_is_room(two):
    batch = whole(two, {"word": str, "head": int, "char": str}, max_length=1, pad_multiple=2)
    assert batch["word"] == [["Él", ""], ["va", ""]]
    assert batch["head"] == [[-100, -100], [0, -100]]
    assert batch["char"][0] == [["É", "l"], ["", ""]]
    assert (batch["length"], batch["char_length"]) == ([1, 1], [[2, 0], [2, 0]])


def test_sentences_without_tokens(records):
    data = records(Sentence(docid="a"), Sentence(docid="b"), Sentence(token=[{"word": "a", "head": -1}]))
    vectors = Feature(recordio.Embeddings(["a"], [[1, 0]]), source="word")
    features = {"word": Vocabulary(["a"]), "head": int, "char": str, "vectors": vectors}
    batch = {
        key: array.tolist() for key, array in next(iter(Loader(data, features, 2, shuffle=False))).items()
    }
    assert batch["word"] == batch["head"] == batch["char"] == batch["vectors"] == [[], []]
    assert batch["length"] == [0, 0]


def test_the_caller_owns_the_arrays():
    features = {"word": Vocabulary.build(SAMPLE), "head": int, "char": str, "docid": str}
    for batch in Loader(SAMPLE, features, 2):
        for array in batch.values():
            assert array.flags.owndata
            assert array.flags.writeable
            assert array.flags.c_contiguous
            assert array.dtype.type in (np.int64, np.object_)


def test_embeddings_give_a_vector_for_each_token_and_weights_for_a_vocabulary():
    vectors = recordio.Embeddings.read(TESTDATA / "embeddings/sample.fifu")
    data, words = Dataset(SAMPLE), Vocabulary.build(SAMPLE)
    (batch,) = Loader(data, {"word": vectors, "id": Feature(words, source="word")})
    assert (batch["word"].shape, batch["word"].dtype) == ((4, 8, vectors.dims), np.float32)
    assert "Sundays" not in vectors
    for row, number in zip(batch["word"], batch["index"], strict=True):
        expected = [vectors[token.word] for token in data[number].token]
        np.testing.assert_allclose(row[: len(expected)], expected, atol=1e-6)
        assert not row[len(expected) :].any()
    weights = vectors.matrix_for(words)
    np.testing.assert_allclose(weights[batch["id"]], batch["word"], atol=1e-6)
    assert not weights[:2].any()
    tags = Vocabulary(["ferry"], closed=True)
    np.testing.assert_allclose(vectors.matrix_for(tags), [vectors["ferry"]], atol=1e-6)


@pytest.mark.compiled_only
@pytest.mark.parametrize("name", ["en_ewt-ud-dev", "he_iahltwiki-ud-test", "vi_vtb-ud-test"])
def test_real_treebanks_equal_their_columns(reference, name):
    path = reference / f"ud/{name}.conllu"
    blocks = path.read_text().strip().split("\n\n")
    rows = [[line.split("\t") for line in block.split("\n")] for block in blocks]
    rows = [[row for row in block if row[0].isdigit()] for block in rows]
    words, labels = Vocabulary.build(path), Vocabulary.build(path, "label", closed=True)
    for batch in Loader(path, {"word": words, "label": labels, "head": int}, max_tokens=999):
        for at, (number, length) in enumerate(zip(batch["index"], batch["length"], strict=True)):
            assert words.decode(batch["word"][at, :length]) == [row[1] for row in rows[number]]
            assert batch["head"][at, :length].tolist() == [int(row[6]) for row in rows[number]]
            assert labels.decode(batch["label"][at, :length]) == [row[7] for row in rows[number]]


def test_examples_of_fixed_shape_with_defaults(records):
    data = records(example(n=[-1], box=[1.0, 2.0, 3.0, 4.5], s=[b"\xff"]), example(n=[2**63 - 1], s=None))
    features = {
        "n": int,
        "box": Feature(float, (2, 2), default=0.5),
        "name": Feature(bytes, default="?", source="s"),
    }
    assert whole(data, features) == {
        "n": [-1, 2**63 - 1],
        "box": [[[1, 2], [3, 4.5]], [[0.5, 0.5], [0.5, 0.5]]],
        "name": [b"\xff", b"?"],
        "index": [0, 1],
    }


def test_examples_of_varying_length(records):
    data = records(example(ids=[5, 6, 7, 8], words=[b"a"]), example(words=[b"b", b"a"]))
    features = {
        "ids": Feature(int, [None], default=-1),
        "pairs": Feature(int, (None, 2), default=[], source="ids"),
        "words": Feature(Vocabulary.build(data, "words"), [None]),
    }
    batch = whole(data, features)
    assert (batch["ids"], batch["ids_length"]) == ([[5, 6, 7, 8], [-1] * 4], [4, 0])
    assert (batch["pairs"], batch["pairs_length"]) == ([[[5, 6], [7, 8]], [[0, 0], [0, 0]]], [2, 0])
    assert batch["words"] == [[2, 0], [3, 2]]
    assert [batch["ids"].shape for batch in Loader(data, features, max_tokens=4, shuffle=False)] == [
        (1, 4),
        (1, 0),
    ]


def test_integer_labels_are_padded_with_minus_100_and_any_feature_with_its_own_padding(records):
    data = records(example(labels=[0, 1], w=[b"a"]), example(labels=[0], w=[b"b", b"c"]))
    features = {
        "labels": Feature(int, [None]),
        "tags": Feature(int, [None], source="labels", padding=-1),
        "w": Feature(str, [None], padding="<pad>"),
    }
    batch = whole(data, features)
    assert (batch["labels"], batch["tags"]) == ([[0, 1], [0, -100]], [[0, 1], [0, -1]])
    assert batch["w"] == [["a", "<pad>"], ["b", "c"]]
    with pytest.raises(FormatError, match="'tag' is missing"):
        whole(data, {"tag": Feature(int, [None], padding=-100)})


def test_integers_are_read_as_floats_when_asked(records):
    data = records(example(x=[1, -(2**40)]), example(x=[0.5]))
    assert whole(data, {"x": Feature(float, [None])})["x"] == [[1.0, -(2.0**40)], [0.5, 0.0]]
    with pytest.raises(FormatError, match="holds float values, not int64"):
        whole(data, {"x": Feature(int, [None])})


def test_the_option_that_an_unseen_label_advises_makes_it_minus_100(two):
    labels = Vocabulary(["root"], closed=True)
    with pytest.raises(FormatError, match=r"'nsubj' is not in the closed.*Feature\(\.\.\., unknown=-100\)"):
        whole(two, {"label": labels})
    assert whole(two, {"label": Feature(labels, unknown=-100)})["label"] == [[-100, 0, -100], [0, -100, -100]]


def test_feature_lists(records):
    data = records(
        sequence_example(x=[[1.0, 2.0], [3.0, 4.0]], r=[[1], [2, 3]]), sequence_example(x=[], r=[[4]])
    )
    batch = whole(data, {"x": Feature(float, (None, 2)), "r": Feature(int, (None, None))})
    assert (batch["x"], batch["x_length"]) == ([[[1, 2], [3, 4]], [[0, 0], [0, 0]]], [2, 0])
    assert batch["r"] == [[[1, 0], [2, 3]], [[4, 0], [0, 0]]]
    assert (batch["r_length"], batch["r_step_length"]) == ([2, 1], [[1, 2], [1, 0]])
    with pytest.raises(FormatError, match=r"record 0.*'r' has a step of 2 values, not 1"):
        whole(data, {"r": Feature(int, [None])})


@pytest.mark.parametrize(
    ("second", "problem"),
    [
        (example(other=[1]), r"is missing.*This record has other \(int64\)"),
        (example(fare=None), r"is missing.*This record has fare \(no value\)"),
        (example(fare=[b"1"], tip=[1]), r"holds bytes values, not float.*fare \(bytes\), tip \(int64\)"),
        (example(fare=[1.0, 2.0]), "has 2 values, not 1"),
    ],
)
def test_a_bad_feature_names_the_record_and_those_present(records, second, problem):
    with pytest.raises(FormatError, match=f"data: record 1, byte .*the feature 'fare' {problem}"):
        list(Loader(records(example(fare=[1.0]), second), {"fare": float}))


def test_bad_values_name_their_line():
    with pytest.raises(FormatError, match=r"sample.conllu: line 1, record 0.*'NOUN' is not in the closed"):
        whole(SAMPLE, {"category": Vocabulary(["DET"], closed=True)})


def test_a_head_outside_its_sentence_is_no_target(records):
    with pytest.raises(FormatError, match=r"record 0.*head of token\[0\]"):
        whole(records(Sentence(token=[{"word": "a", "head": 1}])), {"head": int})


def test_text_that_is_not_utf8_must_be_read_as_bytes(records):
    with pytest.raises(FormatError, match=r"record 1.*read it as bytes"):
        whole(records(example(s=[b"a"]), example(s=[b"\xff"])), {"s": str})


def test_records_of_another_kind_are_refused(tmp_path):
    path = write(tmp_path / "examples", [example(head=[1])])
    assert whole(path, {"head": int})["head"] == [1]
    with pytest.raises(FormatError, match="Example"):
        whole(Dataset(path, Sentence), {"head": int})


@pytest.mark.parametrize(
    ("features", "options", "cause"),
    [
        (["word"], {}, "features is a dict"),
        ({"upos": str}, {}, "no field 'upos'; choose from word"),
        ({"word": int}, {}, "needs a Vocabulary"),
        ({"head": str}, {}, "needs int"),
        ({"word": list}, {}, "a feature's kind"),
        ({"word": Feature(str, 5)}, {}, "max_length"),
        ({"head": Feature(int, default="a")}, {}, "is no int64"),
        ({"length": Feature(int, source="head")}, {}, "its own 'length'"),
        ({"head": Feature(int, padding=0.5)}, {}, "padding of 'head' is '0.5', and must be an int"),
        ({"head": Feature(int, per="piece")}, {}, "needs a Loader with a tokenizer"),
        ({}, {"batch_size": 0}, "batch_size is 0"),
        ({}, {"max_tokens": 2.5}, "max_tokens is 2.5"),
        ({}, {"rank": 2, "world_size": 2}, "it is 0 to 1"),
        ({}, {"seed": None}, "seed is None"),
    ],
)
def test_wrong_arguments_are_refused_at_once(features, options, cause):
    with pytest.raises(UsageError, match=cause):
        Loader(SAMPLE, features, **options)


def test_a_dataset_of_examples_needs_no_message(tmp_path):
    trips = [recordio.Example() for _ in range(2)]
    for trip, company in zip(trips, (b"Red", b"Blue"), strict=True):
        trip.features.feature["company"].bytes_list.value.append(company)
    data = Dataset(write(tmp_path / "trips", trips))
    companies = Vocabulary.build(data, "company", closed=True)
    assert list(companies) == ["Blue", "Red"]
    for source in (data, data[:], tmp_path / "trips"):
        assert next(iter(Loader(source, {"company": companies}, shuffle=False)))["company"].tolist() == [1, 0]
    with pytest.raises(FormatError, match=r"message=recordio\.Example"):
        data[0]


def test_document_numbers_the_documents_of_the_file(tmp_path):
    row = "1\tab\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    (tmp_path / "data.conllu").write_text(f"# newdoc\n{row}{row}# newdoc id = b\n{row}")
    data = Dataset(tmp_path / "data.conllu")
    for batch in Loader(data, {"document": int, "story": Feature(int, source="document")}, 2):
        expected = [[0, 0, 1][number] for number in batch["index"]]
        assert batch["document"].tolist() == batch["story"].tolist() == expected
    with pytest.raises(UsageError, match="needs int"):
        Loader(data, {"document": str})
