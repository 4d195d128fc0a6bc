"""The text formats: GloVe's, `.vec` (the same below a line `words dimensions`), and floret's."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..errors import FormatError, RecordioError, TruncatedError, excerpt
from ..kernels.base.memory import Fault
from ..kernels.embeddings.vector_text import read_rows, write_rows
from ..streams import InputStream, Output
from .arrays import BLOCK_SIZE, FLOAT_SIZE, Floats, bytes_in, check_dims
from .fields import Fields, fill_entry
from .finalfusion import Contents
from .matrices import FloatMatrix
from .rows import ImportedRows, check_finite, numbered_from, words_to_export
from .vocabs import FloretVocab
from .words import Locate, PackedWords, WordWarning

BLANKS = b" \t\n\r\v\f"
CR_INSIDE = "a carriage return stands inside the line; lines must end in LF or CR LF"
SAMPLE_SIZE = 1 << 16
SAMPLE_LINES = 25
SHAPE_LINE = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})\s*")
FLORET_LINE = re.compile(rb"\s*" + rb"(\d{1,18})\s+" * 6 + rb"([^\s\d]+)\s+([^\s\d]+)\s*")


def trailing_numbers(line: bytes) -> int:
    """How many fields at the end of a line are numbers. The first field is a word, whatever it looks like."""
    fields = line.split()[1:]
    if _is_vector(fields):
        return len(fields)
    return next(count for count, field in enumerate(reversed(fields)) if not _is_vector([field]))


def _is_vector(fields: list[bytes]) -> bool:
    line = b" ".join([b"word", *fields])
    try:
        read_rows(line, 0, len(line), np.empty(len(fields), np.float32), len(fields), np.empty(1, np.int64))
    except Fault:
        return False
    return True


class Lines:
    """Reads a text of vectors from its start, and counts its lines."""

    def __init__(self, source: InputStream) -> None:
        self.source = source
        self.number = 1  # of the next line
        if source.peek(1) == codecs.BOM_UTF8[:1] and source.peek(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
            source.start += len(codecs.BOM_UTF8)

    def first(self) -> bytes:
        """The next line that is not blank, which stays unread."""
        source = self.source
        while True:
            end = source.buffer.find(b"\n", source.start, source.end) + 1
            if not end and fill_entry(source, "the line"):
                continue
            line = source.peek(end - source.start if end else source.available)
            if b"\r" in line.strip():  # with CR line ends, a file of numbers would pass for one long vector
                raise FormatError(CR_INSIDE, line=self.number)
            if not line.isspace():
                return line
            source.start += len(line)
            self.number += 1

    def read_header(self, pattern: re.Pattern[bytes], expected: str) -> tuple[bytes, ...]:
        line = self.first()
        match = pattern.fullmatch(line)
        if match is None:
            raise FormatError(f"expected {expected}, but found {excerpt(line)}", line=self.number)
        self.source.start += len(line)
        self.number += 1
        return match.groups()

    def read_shape(self) -> tuple[int, int]:
        count, dims = self.read_header(SHAPE_LINE, "the numbers of words and dimensions")
        return int(count), int(dims)

    def usual_dims(self) -> int:
        """The commonest count of numbers in the next lines, so that one odd line does not decide it."""
        size = len(self.first())
        sample = self.source.peek(size + SAMPLE_SIZE).split(b"\n")
        whole = sample[: max(len(sample) - 1, 1)][:SAMPLE_LINES]
        whole = [line for line in whole if line[:1].strip()] or whole  # a blank word would count one short
        counts = Counter(filter(None, map(trailing_numbers, whole)))
        return max(counts, key=counts.__getitem__, default=0)

    def rows(self, dims: int, count: int | None = None) -> Iterator[tuple[PackedWords, Floats, Locate]]:
        """All other lines, of which there must be `count`, in blocks. The next block overwrites the rows."""
        check_dims(dims)
        matrix = np.empty((BLOCK_SIZE // (dims * FLOAT_SIZE) + 1, dims), np.float32)
        seen = 0
        for end in self._ends_of_whole_lines():
            while self.source.start < end:
                words, locate = self._parse(end, matrix)
                if count is not None and seen + len(words) > count:
                    cause = f"there are more vectors than the {count} that the first line announces"
                    raise FormatError(cause).at(None, **locate(count - seen))
                seen += len(words)
                yield words, matrix[: len(words)], locate
        if count is not None and seen < count:
            cause = f"the file ends after {seen} vectors, but its first line announces {count}"
            raise TruncatedError(cause, line=self.number - 1)

    def blocks(self) -> Iterator[bytes]:
        """All other lines, unparsed, as many at a time as have come."""
        for end in self._ends_of_whole_lines():
            yield self.source.read(max(end - self.source.start, 0))

    def _ends_of_whole_lines(self) -> Iterator[int]:
        source = self.source
        try:
            while True:
                yield source.buffer.rfind(b"\n", source.start, source.end) + 1
                if not fill_entry(source, "the line"):
                    break
        except RecordioError as error:
            raise error.at(None, line=self.number) from None
        yield source.end

    def _parse(self, end: int, matrix: Floats) -> tuple[PackedWords, Locate]:
        source, first, dims = self.source, self.number, matrix.shape[1]
        lines = np.empty(len(matrix), np.int64)
        try:
            source.start, passed, text, offsets = read_rows(
                source.buffer, source.start, end, matrix, dims, lines
            )
        except Fault as fault:
            line = bytes(source.buffer[fault.position : end].partition(b"\n")[0])
            raise FormatError(_what_is_wrong(line, dims), line=first + fault.detail) from None
        self.number += passed
        return PackedWords.from_kernel(text, offsets), lambda index: {"line": first + int(lines[index])}


def _what_is_wrong(line: bytes, dims: int) -> str:
    fields = line.split()
    if b"\r" in line.strip():
        return CR_INSIDE
    if len(fields) <= dims:
        return f"expected a word and {dims} numbers, but found {len(fields)} fields in {excerpt(line)}"
    return (
        f"{excerpt(fields[-1 - trailing_numbers(line)])}, in the vector of {excerpt(fields[0])}, is no number"
    )


def read_glove(fields: Fields) -> Contents:
    lines = Lines(fields.source)
    dims = lines.usual_dims()
    if not dims:
        cause = f"expected a word and numbers with spaces between them, but found {excerpt(lines.first())}"
        raise FormatError(cause, line=lines.number)
    return _read_words(fields, lines, dims, None)


def read_vec(fields: Fields) -> Contents:
    lines = Lines(fields.source)
    count, dims = lines.read_shape()
    if (usual := lines.usual_dims()) > dims:  # the spare numbers would pass for parts of the words
        cause = f"the first line announces {dims} dimensions, but the vectors have {usual}"
        raise FormatError(cause, line=lines.number)
    return _read_words(fields, lines, dims, count)


def _read_words(fields: Fields, lines: Lines, dims: int, count: int | None) -> Contents:
    size = fields.source.size
    fits = count is not None and size is not None and count * dims * 2 <= size
    rows = ImportedRows(dims, fields.options, count if fits else None)
    doubtful = WordWarning(f"lines with more than {dims} numbers were read as words that end in a number")
    for words, block, locate in lines.rows(dims, count):
        doubtful.add(
            words, [index for index in words.holding(b" \t") if trailing_numbers(words[index])], locate
        )
        rows.add(words, block, locate)
    doubtful.report(fields.source.name)
    return rows.finish(fields.source.name)


def read_floret(fields: Fields) -> Contents:
    lines = Lines(fields.source)
    *numbers, begin, end = lines.read_header(FLORET_LINE, "floret's six numbers and two word marks")
    buckets, dims, min_n, max_n, hashes, seed = map(int, numbers)
    try:
        vocab = FloretVocab(min_n, max_n, buckets, hashes, seed, (begin.decode(), end.decode()))
    except UnicodeDecodeError:
        raise FormatError("the word marks are not UTF-8", line=lines.number - 1) from None
    spool = fields.options.spool(None)
    seen = 0
    for labels, block, locate in lines.rows(dims, buckets):
        for index in range(len(labels)):
            if labels[index] != b"%d" % (seen + index):
                cause = f"expected the row number {seen + index}, but found {excerpt(labels[index])}"
                raise FormatError(cause).at(None, **locate(index))
        check_finite(labels, block, locate)
        spool.add(bytes_in(block))
        seen += len(labels)
    return Contents(vocab, FloatMatrix(spool.finish().view(np.float32).reshape(-1, dims)))


def shape_line(contents: Contents) -> bytes:
    return b"%d %d\n" % (len(contents.vocab.table), contents.matrix.dims)


def lines_of(words: PackedWords, rows: Floats, first: int = 0) -> bytes:
    """A line for each word, with the fewest digits that keep each number. `first` numbers them in errors."""
    check_finite(words, rows, numbered_from(first))
    return write_rows(words.text, words.offsets, rows, rows.shape[1])


def _unfit_for_text(words: PackedWords) -> list[int]:
    def fits(word: bytes) -> bool:
        return b"\n" not in word and b"\r" not in word and (word.isspace() or word == word.strip())

    return [index for index in words.holding(BLANKS) if not fits(words[index])]


def write_glove(contents: Contents, out: Output, header: bytes = b"") -> None:
    words = words_to_export(contents, "text", _unfit_for_text)
    out.write(header)
    written = 0
    for block, rows in contents.original_rows(words):
        out.write(lines_of(block, rows, written))
        written += len(block)


def write_vec(contents: Contents, out: Output) -> None:
    write_glove(contents, out, shape_line(contents))
