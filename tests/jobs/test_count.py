import io

import pytest
from hypothesis import given

import recordio
from support import TESTDATA, Trickle
from support.records import frame
from support.sentences import conllu_corpora, read, row


@given(conllu_corpora)
def test_the_count_is_that_of_the_sentences_read(text):
    assert recordio.count(Trickle(text.encode(), 50), from_format="conllu") == len(read(text))


def test_inputs_of_any_kind_add_up():
    records = TESTDATA / "records" / "sentences-v1.tfrecord.gz"
    expected = 4 + len(list(recordio.RecordReader(records))) + 2
    assert (
        recordio.count([TESTDATA / "sample.conllu", records, io.BytesIO(), io.BytesIO(frame(b"", b"a"))])
        == expected
    )


def test_a_damaged_record_raises_or_is_left_out():
    data = frame(b"one", b"two", b"six").replace(b"two", b"twp")
    with pytest.raises(recordio.CorruptRecordError, match="record 1"):
        recordio.count(io.BytesIO(data))
    losses = []
    assert (recordio.count(io.BytesIO(data), on_error=losses.append), len(losses)) == (2, 1)


def test_a_corpus_cut_inside_its_last_line_raises():
    with pytest.raises(recordio.FormatError, match="line 3"):
        recordio.count(io.BytesIO(f"{row(1)}\n{row(1)[:6]}".encode()), from_format="conllu")


def test_with_skip_only_sentences_that_parse_are_counted():
    text = f"{row(1)}\n{row(1, head='x')}\n{row(1)}\n".encode()
    assert recordio.count(io.BytesIO(text), from_format="conllu", on_error="skip") == 2


def test_a_format_that_gives_several_messages_a_line_is_parsed():
    class Halves(recordio.DocumentFormat):
        name = "halves"

        def from_string(self, key, text):
            return [recordio.Sentence(text=half) for half in text.split("|")]

    assert recordio.count(io.BytesIO(b"a|b\nc\n"), from_format=Halves) == 3
