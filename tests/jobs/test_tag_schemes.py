import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recordio
from support import run
from support.corpora import CONLLU
from support.records import converted, frame

# One sentence in each scheme: two people side by side, a place after them, and a name of three words at the end.
TAGS = {
    "bio": "B-PER I-PER B-PER B-LOC O B-ORG I-ORG I-ORG",
    "bioes": "B-PER E-PER S-PER S-LOC O B-ORG I-ORG E-ORG",
    "iob1": "I-PER I-PER B-PER I-LOC O I-ORG I-ORG I-ORG",
}
ALSO_READ = [
    "B-PER L-PER U-PER U-LOC O B-ORG I-ORG L-ORG",
    "B-PER E-PER S-PER S-LOC O B-ORG M-ORG E-ORG",
    "PER-B PER-I PER-B LOC-B O ORG-B ORG-I ORG-I",
    "b_PER i_PER b_PER b_LOC O b_ORG i_ORG i_ORG",
]


def corpus(tags):
    return ("".join(f"wörd\t{tag}\n" for tag in tags.split()) + "\n").encode()


def records(tags):
    return converted(corpus(tags), columns="word,ner")


def entities(tags):
    return recordio.stats(io.BytesIO(records(tags)))["entities"]


@pytest.mark.parametrize("scheme", TAGS)
@pytest.mark.parametrize("tags", [*TAGS.values(), *ALSO_READ])
def test_any_scheme_becomes_the_one_asked_for(tags, scheme):
    assert converted(records(tags), to_format="tfrecord", tags=scheme) == records(TAGS[scheme])


def test_bare_types_become_entities():
    assert converted(corpus("PER PER LOC O"), tags="bio", columns="word,ner") == records(
        "B-PER I-PER B-LOC O"
    )


def test_the_command_rewrites_a_corpus():
    result = run("convert", "-", "--tags", "bioes", "--to", "conll2003", stdin=corpus(TAGS["iob1"]))
    assert result.stdout == corpus(TAGS["bioes"])


def test_sentences_without_entities_stay_as_they_are():
    assert converted(CONLLU.encode(), tags="bioes") == converted(CONLLU.encode())


def test_a_record_that_is_no_sentence_is_named_or_skipped():
    data, errors = records("B-X") + frame(b"\xff") + records("B-X"), []
    assert converted(data, to_format="tfrecord", tags="iob1", on_error=errors.append) == records("I-X") * 2
    assert [error.record for error in errors] == [1]


def test_an_unknown_scheme_is_refused():
    with pytest.raises(recordio.UsageError, match="bio, bioes, iob1"):
        converted(corpus("O"), tags="bilou")


@pytest.mark.parametrize("scheme", TAGS)
def test_stats_names_the_scheme_and_counts_entities(scheme):
    types = {"PER": 2, "LOC": 1, "ORG": 1}
    assert entities(TAGS[scheme]) == {"scheme": scheme, "types": types, "invalid_transitions": {}}


@pytest.mark.parametrize(
    ("tags", "scheme", "invalid"),
    [
        (TAGS["bio"] + " O I-LOC I-PER", "bio", {"O I-X": 1, "I-X I-Y": 1}),
        (TAGS["bioes"] + " B-LOC", "bioes", {"B-X O": 1}),
        ("PER PER O LOC", "io", {}),
    ],
)
def test_stats_counts_invalid_transitions(tags, scheme, invalid):
    assert (entities(tags)["scheme"], entities(tags)["invalid_transitions"]) == (scheme, invalid)
    report = run("stats", "-", stdin=records(tags)).stdout.decode()
    assert all(text in report for text in (scheme, *invalid))


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["O", "B", "I", *(f"{a}-{b}" for a in "BIES" for b in "XY")]), min_size=1))
def test_no_scheme_loses_an_entity(tags):
    original = records(" ".join(tags))
    results = {
        converted(converted(original, to_format="tfrecord", tags=scheme), to_format="tfrecord", tags="bioes")
        for scheme in TAGS
    }
    assert len(results) == 1
