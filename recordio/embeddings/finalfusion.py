"""The finalfusion file: a header that lists chunk ids, then [metadata] vocabulary matrix [norms]."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import FormatError, RecordioError, excerpt
from ..streams import Output
from .arrays import FLOAT_SIZE, Floats, bytes_in, release, spans
from .chunks import Chunk, Metadata, Norms
from .fields import Fields
from .matrices import FloatMatrix, Matrix, QuantizedMatrix
from .vocabs import BucketVocab, ExplicitVocab, FastTextVocab, FloretVocab, SimpleVocab, Vocab
from .words import PackedWords

MAGIC = b"FiFu"
VERSION = 0
CHUNK_HEADER = struct.Struct("<IQ")
VOCABS = SimpleVocab, BucketVocab, FastTextVocab, ExplicitVocab, FloretVocab
KINDS: dict[int, type[Chunk]] = {
    kind.id: kind for kind in (Metadata, *VOCABS, FloatMatrix, QuantizedMatrix, Norms)
}
ROLES = Metadata, Vocab, Matrix, Norms  # in file order


@dataclass
class Contents:
    """The chunks of one file, which fit each other. Every format is read into these."""

    vocab: Vocab
    matrix: Matrix
    norms: Norms | None = None
    metadata: Metadata | None = None

    def __post_init__(self) -> None:
        if self.matrix.rows != self.vocab.rows:
            raise FormatError(
                f"the matrix has {self.matrix.rows} rows, but the vocabulary needs {self.vocab.rows}"
            )
        if self.norms is not None and len(self.norms.values) != len(self.vocab.table):
            raise FormatError(f"there are {len(self.norms.values)} norms for {len(self.vocab.table)} words")

    def words(self) -> PackedWords:
        return PackedWords.from_kernel(*self.vocab.table.packed())

    def original_rows(self, words: PackedWords) -> Iterator[tuple[PackedWords, Floats]]:
        """The known words with their vectors at the original length, block by block."""
        for span in spans(len(words), self.matrix.dims * FLOAT_SIZE):
            rows = self.matrix.take(span)
            self.matrix.release(span)
            if self.norms is not None:
                rows *= self.norms.values[span, None]
            yield words.part(span), rows


def read(fields: Fields) -> Contents:
    kinds = _read_header(fields)
    chunks: list[Any] = [_read_chunk(fields, kind) for kind in kinds]
    if Norms not in kinds and not fields.at_end():  # old writers left the norms out of the header
        chunks.append(_read_chunk(fields, Norms))
    if not fields.at_end():
        raise FormatError("there is more data after the last chunk", offset=fields.source.offset)
    metadata = chunks.pop(0) if Metadata in kinds else None
    return Contents(chunks[0], chunks[1], chunks[2] if chunks[2:] else None, metadata)


def read_metadata(fields: Fields) -> dict[str, Any] | None:
    if Metadata not in _read_header(fields):
        return None
    metadata: Metadata = _read_chunk(fields, Metadata)
    return metadata.table


def write(contents: Contents, out: Output) -> None:
    present = contents.metadata, contents.vocab, contents.matrix, contents.norms
    chunks = [chunk for chunk in present if chunk is not None]
    header = struct.pack(f"<4sII{len(chunks)}I", MAGIC, VERSION, len(chunks), *(chunk.id for chunk in chunks))
    out.write(header)
    offset = len(header)
    for chunk in chunks:
        body = chunk.body(offset + CHUNK_HEADER.size)
        length = sum(len(piece) if isinstance(piece, bytes) else piece.nbytes for piece in body)
        out.write(CHUNK_HEADER.pack(chunk.id, length))
        offset += CHUNK_HEADER.size + length
        for piece in body:
            if isinstance(piece, bytes):
                out.write(piece)
                continue
            for span in spans(len(piece), piece[:1].nbytes):
                out.write(bytes_in(piece[span]))
                release(piece[span])


def _read_header(fields: Fields) -> list[type[Chunk]]:
    magic = fields.read(len(MAGIC))
    if magic != MAGIC:
        raise FormatError(f"the magic number is {excerpt(magic)}, not finalfusion's 'FiFu'", offset=0)
    version, count = fields.unpack("II")
    if version != VERSION:
        raise FormatError(f"this is finalfusion version {version}; only version {VERSION} exists", offset=4)
    if count > len(ROLES):
        raise FormatError(f"the header lists {count} chunks; a file has at most {len(ROLES)}", offset=8)
    ids = fields.unpack(f"{count}I")
    for number in ids:
        if number not in KINDS:
            raise FormatError(f"the header lists the unknown chunk id {number}", offset=12)
    kinds = [KINDS[number] for number in ids]
    roles = [role for kind in kinds for role in ROLES if issubclass(kind, role)]
    if roles != [role for role in ROLES if role in (*roles, Vocab, Matrix)]:
        listed = ", ".join(kind.name for kind in kinds) or "no chunks"
        cause = (
            f"the header lists {listed}; expected metadata (optional), vocabulary, matrix, norms (optional)"
        )
        raise FormatError(cause, offset=12)
    return kinds


def _read_chunk(fields: Fields, kind: type[Chunk]) -> Any:
    start = fields.source.offset
    fields.part = f"the {kind.name} chunk"
    try:
        number, length = CHUNK_HEADER.unpack(fields.read(CHUNK_HEADER.size))
        if number != kind.id:
            raise FormatError(f"expected {fields.part} (id {kind.id}), but found the chunk id {number}")
        fields.require(length)
        chunk = kind.read(fields, length)
        actual = fields.source.offset - start - CHUNK_HEADER.size
        if length > actual:
            raise FormatError(f"{fields.part} claims {length} bytes, but its content takes {actual}")
    except RecordioError as error:
        raise error.at(None, offset=start) from None
    return chunk
