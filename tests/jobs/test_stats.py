import io
import math
import statistics
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from recordio import Example, Sentence, SequenceExample, Token
from recordio.jobs import figures as figures_module
from recordio.jobs import stats as stats_module
from support import Trickle
from support.messages import build
from support.records import frame
from support.sentences import conllu_corpora, read, row

# From the SOURCES.md beside each file: sentences, words, multiword tokens and empty nodes.
CORPORA = {
    "ud/en_ewt-ud-dev.conllu": (2001, 25147, 359, 4),
    "ud/en_ewt-ud-test.conllu": (2077, 25094, 354, 2),
    "ud/fi_tdt-ud-test.conllu": (1555, 21070, 27, 29),
    "ud/fr_gsd-ud-test.conllu": (416, 10018, 280, 0),
    "ud/he_iahltwiki-ud-test.conllu": (393, 10734, 2604, 0),
    "ud/ja_gsd-ud-dev.conllu": (507, 12287, 0, 0),
    "ud/vi_vtb-ud-test.conllu": (800, 11692, 0, 0),
    "ud/zh_gsd-ud-test.conllu": (500, 12010, 0, 0),
    "conll/wnut17-train.conll": (3394, 62730, 0, 0),
    "conll/wnut17-dev.conll": (1009, 15733, 0, 0),
    "conll/wikigold.conll.txt": (1696, 39007, 0, 0),
    "conll/sec-fin3.conll2003.txt": (303, 13246, 0, 0),
    "conll/set.hr.test.conll": (100, 2258, 0, 0),
    "conll/ronec-first200.conllup": (200, 6793, 0, 0),
    "syntaxnet/mini-training-set": (54, 964, 0, 0),
    "syntaxnet/small/small.conll": (5, 24, 0, 0),
    "syntaxnet/document": (1, 16, 0, 0),
}
# Likewise: what the payloads are, their number and bytes, and how many features have no kind.
RECORD_FILES = {
    "magenta-iterator_test.tfrecord": ("other", 3, 23, 0),
    "nucleus-test_reads.fastq.tfrecord.gz": ("other", 4, 408, 0),
    "torchdata-example.tfrecord": ("Example", 4, 459, 0),
    "torchdata-sequence_example.tfrecord": ("SequenceExample", 4, 2696, 0),
    "tfx-penguin-00000-of-00001.gz": ("Example", 234, 31824, 0),
    "tfx-taxi@2.gz": ("Example", 9988 + 5012, 5061450 + 2539177, 17223 + 8626),
    "tfx-sequence-eval.gz": ("SequenceExample", 4500, 268200, 900),
}


def stats_of(*records, **options):
    payloads = [one if isinstance(one, bytes) else one.SerializeToString() for one in records]
    return recordio.stats(io.BytesIO(frame(*payloads)), from_format="tfrecord", **options)


def example(**features):
    return build(Example, features={"feature": features})


def values(kind, *items):
    return {f"{kind}_list": {"value": items}}


@pytest.mark.compiled_only
@pytest.mark.parametrize("name", CORPORA)
def test_real_corpora_have_their_published_counts(reference, name):
    figures = recordio.stats(reference / name)
    assert (
        tuple(figures[key] for key in ("sentences", "words", "multiword_tokens", "empty_nodes"))
        == CORPORA[name]
    )
    assert recordio.count(reference / name) == CORPORA[name][0]


@pytest.mark.compiled_only
@pytest.mark.parametrize("name", RECORD_FILES)
def test_real_record_files_have_their_published_counts(reference, name):
    kind, records, size, without_kind = RECORD_FILES[name]
    figures = recordio.stats(reference / "tfrecord" / name)
    assert (figures["kinds"], figures["bytes"]) == ({kind: records}, size)
    assert sum(feature["no_kind"] for feature in figures.get("features", {}).values()) == without_kind
    assert recordio.count(reference / "tfrecord" / name) == records


@pytest.mark.parametrize("column", ["tag", "category", "label"])
def test_frequencies_are_those_in_syntaxnets_own_maps(reference, column):
    folder = reference / "syntaxnet" / "small"
    entries = (line.split() for line in (folder / f"{column}-map").read_text().splitlines()[1:])
    frequencies = recordio.stats(folder / "small.conll")["columns"][column]["frequencies"]
    assert list(frequencies.items()) == [(tag, int(count)) for tag, count in entries]


@given(conllu_corpora.filter(bool))
def test_figures_are_those_of_the_messages(text):
    sentences = read(text)
    tokens = [token for sentence in sentences for token in sentence.token]
    lengths = [len(sentence.token) for sentence in sentences]
    figures = recordio.stats(io.BytesIO(text.encode()), from_format="conllu")
    assert figures["length_histogram"] == Counter(lengths)
    assert figures["length"]["median"] == statistics.median(lengths)
    assert figures["words_with_head"] == sum(token.HasField("head") for token in tokens)
    assert figures["columns"]["word"]["distinct"] == len({token.word for token in tokens})
    for name in ("category", "tag", "label", "lemma", "misc"):
        cells = Counter(getattr(token, name) for token in tokens if getattr(token, name))
        column = figures["columns"].get(name, {"filled": 0})
        assert (column["filled"], column.get("frequencies", cells)) == (cells.total(), cells)


def test_named_columns_are_counted_from_whenever_they_appear():
    tokens = [Token(word="a"), Token(word="b", columns={"SEM": "x"}), Token(columns={"A": "y", "SEM": "x"})]
    columns = stats_of(*(Sentence(token=[token]) for token in tokens))["columns"]
    assert columns["columns.SEM"] == {"filled": 2, "distinct": 1, "frequencies": {"x": 2}}
    assert columns["columns.A"]["frequencies"] == {"y": 1}


def test_too_many_named_columns_are_left_out_and_that_is_said():
    figures = stats_of(*(Sentence(token=[Token(word="a", columns={f"C{n}": "x"})]) for n in range(100)))
    assert (figures["too_many_named_columns"], list(figures["columns"]), figures["words"]) == (
        True,
        ["word"],
        100,
    )


_features = st.one_of(
    st.just({}),
    st.lists(st.integers(-(2**63), 2**63 - 1), max_size=3).map(lambda items: values("int64", *items)),
    st.lists(st.floats(width=32), max_size=3).map(lambda items: values("float", *items)),
    st.lists(st.binary(max_size=4), max_size=3).map(lambda items: values("bytes", *items)),
)


@given(st.lists(st.dictionaries(st.sampled_from("abé"), _features, min_size=1), min_size=1, max_size=5))
def test_a_schema_is_that_of_the_examples(rows):
    schema = stats_of(*(example(**features) for features in rows))["features"]
    assert schema.keys() == {name for features in rows for name in features}
    for name, found in schema.items():
        lists = [
            (kind[:-5], held["value"]) for features in rows for kind, held in features.get(name, {}).items()
        ]
        numbers = [(kind, len(item) if kind == "bytes" else item) for kind, items in lists for item in items]
        finite = [pair for pair in numbers if math.isfinite(pair[1])]
        lengths = [len(items) for _, items in lists]
        assert found["types"] == Counter(kind for kind, _ in lists)
        assert (found["missing"], found["not_finite"]) == (len(rows) - len(lists), len(numbers) - len(finite))
        assert found["length"] == (
            {"min": min(lengths), "mean": statistics.mean(lengths), "max": max(lengths)} if lists else None
        )
        assert found["ranges"] == {
            kind: [end(number for other, number in finite if other == kind) for end in (min, max)]
            for kind, _ in finite
        }


def test_of_two_features_with_one_name_the_last_counts_as_in_protobuf():
    payload = (
        example(a=values("int64", 1)).SerializeToString() + example(a=values("float", 2)).SerializeToString()
    )
    assert stats_of(payload)["features"]["a"]["ranges"] == {"float": [2, 2]}


def test_feature_lists_have_steps_and_may_be_missing():
    steps = [values("int64", 1, 2), {}, values("int64", 7)]
    figures = stats_of(
        build(SequenceExample, feature_lists={"feature_list": {"s": {"feature": steps}}}), example(a={})
    )
    found = figures["feature_lists"]["s"]
    assert figures["kinds"] == {"SequenceExample": 2}
    assert (found["missing"], found["no_kind"], found["steps"]["max"], found["length"]["mean"]) == (
        1,
        1,
        3,
        1.5,
    )


def test_each_payload_counts_as_what_it_is_and_an_empty_one_as_most_others():
    sentence, other = Sentence(token=[Token(word="a")]), b"\x0a\x04name\x28\x03"
    figures = stats_of(sentence, sentence, sentence, b"", example(a={}), b"\xff", other)
    assert figures["kinds"] == {"Sentence": 4, "Example": 1, "other": 2}
    assert figures["length_histogram"] == {0: 1, 1: 3}


def test_payloads_of_another_named_message_are_not_looked_into():
    assert stats_of(Sentence(docid="a"), message=recordio.TaskInput)["kinds"] == {"other": 1}


def test_an_empty_input_has_no_records():
    assert recordio.stats(io.BytesIO())["records"] == 0


@given(st.lists(st.lists(st.sampled_from([*b"\0\1\2\3\5\x08\n\r\x12\x1a\xff"]), max_size=14).map(bytes)))
def test_any_payloads_are_counted(payloads):
    assert sum(stats_of(*payloads)["kinds"].values()) == len(payloads)


@pytest.mark.parametrize("limit", [50, 100, 1000])
@pytest.mark.parametrize("jobs", [2, 5])
def test_the_result_is_the_same_for_any_number_of_jobs_even_at_the_limit(monkeypatch, jobs, limit):
    for module in (figures_module, stats_module):
        monkeypatch.setattr(module, "MAX_DISTINCT", limit)
    records = [Sentence(token=[Token(word="a", tag=f"T{n % 100}")] * (1 + n % 3)) for n in range(200)]
    records += [example(**{f"f{n % 100}": values("float", n / 4)}) for n in range(200)]
    data = frame(*(record.SerializeToString() for record in records))
    one, many = (recordio.stats(Trickle(data, 200), jobs=count) for count in (1, jobs))
    assert repr(one) == repr(many)
    assert one["columns"]["tag"]["distinct"] == (100 if limit >= 100 else None)
    assert (one["features"] is None) == (limit < 100)


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_bad_sentence_raises_with_its_line_or_is_skipped(jobs):
    text = (f"{row(1)}\n" * 90 + f"{row(1, head='x')}\n" + f"{row(1)}\n" * 9).encode()
    with pytest.raises(recordio.FormatError, match="line 181"):
        recordio.stats(Trickle(text, 60), from_format="conllu", jobs=jobs)
    figures = recordio.stats(Trickle(text, 60), from_format="conllu", jobs=jobs, on_error="skip")
    assert (figures["sentences"], figures["skipped"]) == (99, 1)
