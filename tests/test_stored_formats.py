"""Text files that 0.1.0 wrote open whole. Records, indexes and states are tested beside their readers."""

import io

import pytest

import recordio
from support import TESTDATA


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sentences", recordio.Sentence),
        ("examples", recordio.Example),
        ("sequences", recordio.SequenceExample),
    ],
)
def test_json_lines_give_the_records_that_they_were_written_from(name, message):
    def payloads(source):
        return [
            one.SerializeToString(deterministic=True) for one in recordio.ProtoRecordReader(source, message)
        ]

    records = io.BytesIO()
    recordio.convert(TESTDATA / f"records/{name}-v1.jsonl", records)
    assert payloads(io.BytesIO(records.getvalue())) == payloads(TESTDATA / f"records/{name}-v1.tfrecord")


@pytest.mark.parametrize("name", ["word", "lcword", "tag", "category", "label", "char"])
def test_a_lexicon_loads_with_its_terms_in_order(name):
    path = TESTDATA / f"training/lexicon-v1/{name}-map"
    terms = [line.rpartition(" ")[0] for line in path.read_text("utf-8").splitlines()[1:]]
    assert list(recordio.Vocabulary.load(path, closed=True).encode(terms)) == list(range(len(terms)))
