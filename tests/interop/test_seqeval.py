"""Entities and tag schemes, against seqeval's."""

import io
import random
from collections import Counter

import pytest
from seqeval import scheme as schemes
from seqeval.metrics.sequence_labeling import get_entities

import recordio
from support.records import converted

STRICT = {"bio": schemes.IOB2, "bioes": schemes.IOBES}


def tags_of(data):
    return [
        [token.ner for token in sentence.token] for sentence in recordio.ProtoRecordReader(io.BytesIO(data))
    ]


@pytest.fixture(params=["wikigold.conll.txt", "wnut17-dev.conll", "sec-fin3.conll2003.txt", "noise"])
def records(request, reference):
    if request.param != "noise":
        return converted((reference / "conll" / request.param).read_bytes())
    chance, tags = (
        random.Random(0),
        ["O", *(f"{prefix}-{name}" for prefix in "BIES" for name in ("A", "B-C"))],
    )
    sentences = ("".join(f"w\t{tag}\n" for tag in chance.choices(tags, k=8)) + "\n" for _ in range(500))
    return converted("".join(sentences).encode())


@pytest.mark.parametrize("scheme", ["bio", "bioes", "iob1"])
def test_rewritten_tags_mark_the_same_spans(records, scheme):
    rewritten = converted(records, to_format="tfrecord", tags=scheme)
    expected = [get_entities(tags) for tags in tags_of(records)]
    assert [get_entities(tags) for tags in tags_of(rewritten)] == expected
    if scheme in STRICT:
        found = schemes.Entities(tags_of(rewritten), STRICT[scheme]).entities
        assert [[(one.tag, one.start, one.end - 1) for one in some] for some in found] == expected
    figures = recordio.stats(io.BytesIO(rewritten))["entities"]
    assert (figures["scheme"], figures["invalid_transitions"]) == (scheme, {})


def test_stats_counts_the_same_entities(records):
    expected = Counter(name for tags in tags_of(records) for name, *_ in get_entities(tags))
    assert recordio.stats(io.BytesIO(records))["entities"]["types"] == expected
