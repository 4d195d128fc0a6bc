import io
import os

import pytest

import recordio
from support import TESTDATA, Trickle
from support.records import converted
from support.sentences import read, row, written

SAMPLE = (TESTDATA / "sample.conllu").read_text()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "gb18030", "UTF8", "utf-8-sig"])
def test_another_encoding_is_read_and_written_when_named(encoding):
    sentences = list(recordio.TextReader(Trickle(SAMPLE.encode(encoding), 7), encoding=encoding))
    assert sentences == read(SAMPLE)
    out = io.BytesIO()
    with recordio.TextWriter(out, encoding=encoding) as writer:
        for sentence in sentences:
            writer.write(sentence)
    assert out.getvalue() == SAMPLE.encode(encoding)


def test_a_wrong_encoding_names_the_line():
    with pytest.raises(recordio.FormatError, match="line 2: this is not ascii"):
        read("plain\ncafé\n", "text", encoding="ascii")


@pytest.mark.parametrize("format", [None, "conllu"])
def test_utf_16_names_the_flag(format):
    with pytest.raises(recordio.FormatError, match="--encoding utf-16"):
        read(SAMPLE.encode("utf-16"), format)


@pytest.mark.parametrize(
    "options", [{"encoding": "klingon"}, {"encoding": "hex"}, {"format": "nope"}, {"on_error": "ignore"}]
)
def test_a_wrong_argument_raises_at_construction(options):
    with pytest.raises(recordio.UsageError):
        recordio.TextReader(io.BytesIO(), **options)


@pytest.mark.parametrize("text", ["", "\n\n", "\ufeff"])
def test_empty_input_has_no_sentences(text):
    assert read(text, None) == []


def test_records_are_sent_to_their_own_reader():
    with pytest.raises(recordio.FormatError, match="ProtoRecordReader"):
        read(converted(SAMPLE.encode()), None)


def test_a_sentence_over_the_limit_is_refused_after_those_before_it():
    reader = recordio.TextReader(io.BytesIO(b"short\n" + b"x" * 101 + b"\n"), "text", max_sentence_size=100)
    assert next(reader).text == "short"
    with pytest.raises(recordio.FormatError, match=r"line 2: .*--max-sentence-size"):
        next(reader)


def test_an_endless_line_is_refused():
    class Endless(io.RawIOBase):
        def readinto(self, room):
            room[:] = b"x" * len(room)
            return len(room)

    with pytest.raises(recordio.FormatError, match="over 67108864 bytes"):
        next(recordio.TextReader(Endless(), "text"))


@pytest.mark.parametrize("format", [None, "conllu"])
def test_a_sentence_on_a_slow_pipe_comes_at_once(format):
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as pipe, open(write_end, "wb", buffering=0) as writer:
        reader = recordio.TextReader(pipe, format)
        for word in ("one", "two"):
            writer.write(f"# sent_id = {word}\n{row(1, word)}\n".encode())
            assert next(reader).text == word


def test_reset_starts_the_numbering_again():
    reader = recordio.TextReader(io.BytesIO(b"a b c d\ne f g h\n"), "text")
    first = list(reader)
    reader.reset()
    assert list(reader) == first
    assert [sentence.docid for sentence in first] == ["-:0", "-:1"]


def test_a_writer_names_what_its_format_drops(caplog):
    written(*read(SAMPLE), format="text")
    assert "lemma" in caplog.text
    assert "word" not in caplog.text.replace("multiword", "")
