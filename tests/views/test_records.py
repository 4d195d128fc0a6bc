import json

import pytest
from google.protobuf.wrappers_pb2 import BytesValue
from hypothesis import given
from hypothesis import strategies as st

from recordio import Example, Sentence, SequenceExample, Token
from recordio.jobs.pick import Picked
from recordio.records import RecordBlock
from recordio.views.records import record_json, record_lines
from recordio.views.tables import Screen
from support import TESTDATA
from support.messages import build
from support.sentences import read

SAMPLE = read((TESTDATA / "sample.conllu").read_bytes())


def picked(record):
    return Picked(
        0, RecordBlock.of([record if isinstance(record, bytes) else record.SerializeToString()]), None
    )


def shown(record, width=None, full=False, **options):
    return list(record_lines(picked(record), Screen(width, full=full), **options))


def test_a_sentence_has_only_the_columns_that_it_fills():
    tokens = [Token(word="Ana", ner="B-PER", columns={"SEM": "x"}), Token(word="rows", ner="O")]
    assert shown(Sentence(docid="d", text="Ana rows", token=tokens)) == [
        "Record 0: d, 2 words",
        "Ana rows",
        "id  word  ner    SEM",
        " 1  Ana   B-PER  x",
        " 2  rows  O      _",
    ]


@pytest.mark.parametrize(("number", "ids"), [(0, "1 2 3-4 3 4 5 6 7 8"), (1, "1 2 3 4 4.1 5 6")])
def test_multiword_tokens_and_empty_nodes_stand_as_in_conllu(number, ids):
    assert [line.split()[0] for line in shown(SAMPLE[number])[-len(ids.split()) :]] == ids.split()


def test_a_narrow_terminal_loses_the_least_needed_columns_and_says_so():
    lines = shown(SAMPLE[0], width=44)
    assert lines[3].split() == ["id", "word", "category", "tag", "head", "label"]
    assert lines[-1] == "(--full adds misc, deps, feats, lemma)"
    assert max(map(len, lines)) <= 44


def test_a_sentence_without_heads_is_a_table_even_as_a_tree():
    assert shown(Sentence(token=[Token(word="Hi")]), tree=True)[1:] == [
        "(no word has a head, so there is no tree)",
        "id  word",
        " 1  Hi",
    ]


def test_an_example_is_a_table_of_features():
    features = {
        "fare": {"float_list": {"value": [6.45]}},
        "ids": {"int64_list": {"value": range(-1, 19)}},
        "raw": {"bytes_list": {"value": [b'a"\x1b', b"\xff\0"]}},
        "tip": {},
    }
    assert shown(build(Example, features={"feature": features})) == [
        "Record 0: Example",
        "feature  type   length  values",
        "fare     float       1  6.45",
        "ids      int64      20  -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, …",
        'raw      bytes       2  "a\\"\\x1b", 0xff00',
        "tip                     (missing)",
    ]


def test_a_long_feature_list_is_shortened_unless_all_is_asked_for():
    steps = [{"int64_list": {"value": [step]}} for step in range(30)]
    example = build(SequenceExample, feature_lists={"feature_list": {"s": {"feature": steps}}})
    assert shown(example)[-1].split() == ["s[…]", "(30", "steps)"]
    assert shown(example, full=True)[-1].split() == ["s[29]", "int64", "1", "29"]


@pytest.mark.parametrize(
    ("payload", "lines"),
    [
        (b"hello world", ['"hello world"']),
        (b"\x08\x96\x01\x22\x04\x0a\x02hi", ["1: 150", "4 {", '  1: "hi"', "}"]),
        (b"\x08" + b"\xff" * 9 + b"\x01", ["1: -1"]),
        (b"\x0d\x00\x00\xc0\x3f", ["1: 0x3fc00000 (1.5 as a float)"]),
        (b"\x0a\x04name\x28\x03", ['1: "name"', "5: 3"]),
        (b"\x89PNG\0", ["00000000  89 50 4e 47 00                                   .PNG."]),
    ],
)
def test_an_unknown_payload_is_text_or_fields_or_hex(payload, lines):
    assert shown(payload) == [f"Record 0: {len(payload)} bytes", *lines]


def test_a_field_that_a_sentence_should_not_have_is_mentioned():
    payload = Sentence(token=[Token(word="Hi")]).SerializeToString() + b"\x28\x03"
    assert "unknown fields" in shown(payload)[-1]
    assert shown(payload, raw=True)[1:] == ["3 {", '  1: "Hi"', "}", "5: 3"]


def test_deep_nesting_ends():
    payload = b"\x08\x01"
    for _ in range(2000):
        payload = BytesValue(value=payload).SerializeToString()
    lines = shown(payload, raw=True, full=True)
    assert sum(line.endswith("{") for line in lines) == 16


@given(
    st.sampled_from(
        [*(sentence.SerializeToString() for sentence in SAMPLE), b"\n\x0c\n\n\n\x01a\x12\x05\n\x03\n\x01b"]
    ),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=3),
    st.booleans(),
)
def test_a_payload_with_any_bytes_changed_is_shown_without_control_characters(payload, changes, tree):
    payload = bytearray(payload)
    for place, value in changes:
        payload[place % len(payload)] = value
    assert all(line.isprintable() for line in shown(bytes(payload), width=60, tree=tree))
    assert isinstance(json.loads(record_json(picked(bytes(payload)))), dict)
