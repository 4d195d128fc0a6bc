"""What all formats have in common."""

import io
import os
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recordio.formats
from recordio.documents.registry import format_names
from support import Reads, damaged
from support.corpora import CORPORA, RECOGNISED
from support.records import converted, frame
from support.sentences import read

each_corpus = pytest.mark.parametrize(
    ("format", "text", "options"), CORPORA, ids=[name for name, *_ in CORPORA]
)
ONE_WAY = {"segment-train-data", "conll-sentence", "untokenized-text", "english-text", "ctf"}


def outcome(stream, format, options):
    """The messages, and the errors in their places."""
    found = []
    try:
        reader = recordio.TextReader(
            stream, format, on_error=lambda error: found.append(str(error)), **options
        )
        for message in reader:
            found.append(message)
    except recordio.FormatError as error:
        found.append(str(error))
    return found


def test_every_built_in_format_has_a_corpus_here():
    built_in = {path[:-3].replace("_", "-") for path in os.listdir(recordio.formats.__path__[0])}
    tables = {"arrow", "csv", "parquet", "tsv"}  # rows, which have tests of their own
    assert {name for name, *_ in CORPORA} == built_in & set(format_names()) - tables


@each_corpus
@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"]
)
def test_the_result_is_the_same_however_the_input_is_cut_into_reads(format, text, options, saved):
    expected, chance = read(text, format, **options), random.Random(format)
    assert len(expected) >= 2
    choices = [format, None] if (format, text, options) in RECOGNISED else [format]
    for choice in choices:
        for sizes in ([1], [2], *(chance.choices(range(1, 40), k=9) for _ in range(4))):
            assert outcome(Reads(saved(text).encode(), sizes), choice, options) == expected


@pytest.mark.compiled_only
@each_corpus
def test_damage_gives_the_same_messages_and_errors_however_the_input_is_cut(format, text, options):
    chance = random.Random(format)
    for _ in range(60):
        data = damaged(text.encode(), chance)
        reads = Reads(data, chance.choices(range(1, 40), k=9))
        assert outcome(reads, format, options) == outcome(io.BytesIO(data), format, options), data


@each_corpus
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.rstrip("\n"),
        lambda text: f"\n\n{text}\n\n",
        lambda text: text.replace("\n\n", "\n \t\n\n"),
        lambda text: text.replace("\n", "\r\r\n"),
    ],
    ids=["no last line end", "blank lines around", "blank lines between", "CRLF twice over"],
)
def test_blank_lines_and_line_ends_change_nothing(format, text, options, saved):
    assert read(saved(text), format, **options) == read(text, format, **options)


@each_corpus
def test_lines_that_end_in_cr_alone_are_named(format, text, options):
    with pytest.raises(recordio.FormatError, match="CR alone"):
        read(text.replace("\n", "\r"), format, **options)


@each_corpus
def test_a_byte_that_is_not_utf_8_names_its_line_and_the_flag(format, text, options):
    line = next(number for number, line in enumerate(text.split("\n"), 1) if not line.isascii())
    data = bytes(byte if byte < 0x80 else 0xE9 for byte in text.encode())
    with pytest.raises(recordio.FormatError, match="--encoding") as caught:
        read(data, format, **options)
    assert caught.value.line == line


@pytest.mark.parametrize(("format", "text", "options"), [case for case in CORPORA if case[0] not in ONE_WAY])
def test_a_corpus_comes_back_from_records_byte_for_byte(format, text, options):
    records = converted(text.encode(), from_format=format, **options)
    assert converted(records, to_format=format, **options).decode() == text


@each_corpus
def test_an_endless_line_is_refused(format, text, options):
    class Endless(io.RawIOBase):
        given = 0

        def readinto(self, room):
            room[:] = b"x" * len(room)
            self.given += len(room)
            return len(room)

    stream = Endless()
    with pytest.raises(recordio.FormatError, match=r"--max-sentence-size|global\.columns|1 column"):
        next(recordio.TextReader(stream, format, max_sentence_size=1 << 20, **options))
    assert stream.given < 8 << 20


@pytest.mark.parametrize(("format", "text", "options"), CORPORA)
def test_a_sentence_on_a_pipe_that_stays_open_comes_at_once(format, text, options):
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as pipe, open(write_end, "wb", buffering=0) as writer:
        writer.write(text.encode())
        assert next(recordio.TextReader(pipe, format, **options)) == read(text, format, **options)[0]


@each_corpus
@settings(max_examples=25)
@given(data=st.data())
def test_damaged_payloads_are_written_or_refused(format, text, options, data):
    records = converted(text.encode(), from_format=format, **options)
    payload = bytearray(next(recordio.RecordReader(io.BytesIO(records))))
    payload[data.draw(st.integers(0, len(payload) - 1))] = data.draw(st.integers(0, 255))
    errors, out = [], io.BytesIO()
    done = recordio.convert(
        io.BytesIO(records + frame(bytes(payload))), out, to_format=format, on_error=errors.append, **options
    )
    assert done.records + len(errors) == len(read(text, format, **options)) + 1
    out.getvalue().decode()
