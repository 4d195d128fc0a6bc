"""Embeddings: words, their vectors, and what is asked of them."""

import os
from array import array
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import FormatError, UsageError, check_number
from ..forking import cached_property
from ..kernels.base.memory import Fault
from ..kernels.base.terms import encode
from ..storage import Place
from ..streams import Output
from .arrays import FLOAT_SIZE, Floats, normalise, spans
from .chunks import Metadata, Norms
from .fields import MappedInput
from .finalfusion import Contents
from .formats import WRITERS, open_format, output_format
from .lookup import Found, compose, look_up
from .matrices import FloatMatrix, Matrix
from .neighbours import NeighbourSearch
from .options import ReadOptions
from .rows import ImportedRows
from .vocabs import SimpleVocab, Vocab
from .words import PackedWords

FIRST = array("q", [0])


class Embedding(NamedTuple):
    vector: Floats
    norm: float

    @property
    def original(self) -> Floats:
        """The vector before it was scaled to length 1."""
        return self.vector * np.float32(self.norm)


class Neighbour(NamedTuple):
    word: str
    similarity: float  # the cosine


class NumberedTerms(Protocol):
    """What `matrix_for` needs of a Vocabulary: its terms in id order, the first `reserved` being no words."""

    @property
    def reserved(self) -> int: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[str]: ...


class Embeddings:
    """Word vectors. `in`, `len` and iteration cover the known words; look-ups also use n-grams."""

    format: str | None = None  # of the file that was read
    _mapped: tuple[str, tuple[int, int]] | None = None  # that file's path and stamp, if the matrix lies in it

    def __init__(
        self, words: Iterable[str], vectors: ArrayLike, metadata: Mapping[str, Any] | None = None
    ) -> None:
        """A row of `vectors` for each word. They are copied and scaled to length 1, with the norms kept."""
        packed, matrix = PackedWords.of(words), np.asarray(vectors)
        if matrix.ndim != 2 or len(matrix) != len(packed) or matrix.dtype.kind not in "fiub":
            given = f"{matrix.dtype} of the shape {matrix.shape}"
            raise UsageError(
                f"{len(packed)} words need numbers of the shape ({len(packed)}, dimensions), not {given}"
            )
        rows = ImportedRows(matrix.shape[1], ReadOptions(), len(packed))
        for span in spans(len(packed), matrix.shape[1] * FLOAT_SIZE):
            rows.add(packed.part(span), matrix[span].astype(np.float32, order="C"))
        self._contents = rows.finish("Embeddings")
        self.metadata = None if metadata is None else dict(metadata)

    @classmethod
    def from_chunks(
        cls, vocab: Vocab, matrix: Matrix, norms: Norms | None = None, metadata: Metadata | None = None
    ) -> Self:
        """Any vocabulary with any matrix, as they are. With `norms`, the words' rows must have length 1."""
        embeddings = cls.__new__(cls)
        embeddings._contents = Contents(vocab, matrix, norms, metadata)
        return embeddings

    @classmethod
    def read(
        cls,
        source: Place,
        *,
        mmap: bool = False,
        format: str | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        scratch: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Read any of the formats, compressed or not.

        With `mmap` the matrix stays on disk: in a plain finalfusion file itself, else in a nameless file in
        the folder `scratch`. `encoding` and `errors` ("strict" or "replace") apply to other formats' words.
        """
        options = ReadOptions(mmap, encoding, errors, None if scratch is None else os.fspath(scratch))
        embeddings = cls.__new__(cls)
        with open_format(source, format, options) as (found, fields):
            embeddings._contents = found.read(fields)
            embeddings.format = found.name
            if mmap and found.name == "finalfusion" and isinstance(fields.source, MappedInput):
                embeddings._mapped = os.path.realpath(fields.source.name), fields.source.stamp
        return embeddings

    @staticmethod
    def read_metadata(source: Place) -> dict[str, Any] | None:
        """A file's metadata, or None. Only the start of the file is read."""
        with open_format(source, None, ReadOptions()) as (found, fields):
            return found.read_metadata(fields)

    def write(self, destination: Place, *, format: str | None = None, compression: str | None = None) -> None:
        """Write finalfusion, or the known words in the format that `format` or the extension names."""
        write = WRITERS[output_format(destination, format)]
        with Output(destination, compression) as out:
            write(self._contents, out)

    @property
    def dims(self) -> int:
        return self._contents.matrix.dims

    @cached_property
    def words(self) -> list[str]:
        """The known words, in the order of their rows."""
        return self._contents.vocab.table.strings()

    @property
    def vocab(self) -> Vocab:
        return self._contents.vocab

    @property
    def matrix(self) -> Matrix:
        return self._contents.matrix

    @property
    def norms(self) -> Floats | None:
        return None if self._contents.norms is None else self._contents.norms.values

    @property
    def metadata(self) -> dict[str, Any] | None:
        return None if self._contents.metadata is None else self._contents.metadata.table

    @metadata.setter
    def metadata(self, table: dict[str, Any] | None) -> None:
        self._contents.metadata = None if table is None else Metadata(table)

    def __len__(self) -> int:
        return len(self._contents.vocab.table)

    def __bool__(self) -> bool:
        return self._contents.matrix.rows > 0  # floret has vectors, but no known words

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._contents.vocab.table.find_string(word) >= 0

    def __repr__(self) -> str:
        return f"<Embeddings: {len(self)} words x {self.dims}, {self.vocab.name}, {self.matrix.name}>"

    def __getitem__(self, word: str) -> Floats:
        """A new array with the word's vector. KeyError if neither the word nor any of its n-grams has one."""
        row = self._contents.vocab.table.find_string(word)
        return self._contents.matrix.take(row) if row >= 0 else self._compose(word)[0]

    def get(self, word: str, default: Floats | None = None) -> Floats | None:
        try:
            return self[word]
        except KeyError:
            return default

    def embedding(self, word: str) -> Embedding:
        """The vector with its norm, which is 1 for a known word of a file without norms."""
        row = self._contents.vocab.table.find_string(word)
        if row < 0:
            vector, norm = self._compose(word)
        else:
            vector, norm = self.matrix.take(row), 1 if self.norms is None else self.norms[row]
        return Embedding(vector, float(norm))

    def lookup(self, words: Iterable[str], *, original: bool = False) -> Floats:
        """A float32 row for each word; zeros for one that has no vector."""
        return self.find(words).scaled(original)

    def lookup_packed(self, text: Any, offsets: ArrayLike, *, original: bool = False) -> Floats:
        """`lookup` of the words text[offsets[i]:offsets[i + 1]], where `text` is any buffer of UTF-8."""
        try:
            return look_up(self._contents, text, np.ascontiguousarray(offsets, np.int64)).scaled(original)
        except Fault as fault:
            raise UsageError(f"the offsets of word {fault.position} fall, or lie outside the text") from None

    def find(self, words: Iterable[str]) -> Found:
        """`lookup`'s `vectors`, with their `norms` and whether each is `present`."""
        packed = PackedWords.of(words)
        return look_up(self._contents, packed.text, packed.offsets)

    def matrix_for(self, vocabulary: NumberedTerms, *, original: bool = False) -> Floats:
        """An embedding layer's weights: row i is for id i. Reserved ids and absent words get zeros."""
        if not hasattr(vocabulary, "reserved"):
            raise UsageError("matrix_for takes a Vocabulary; `lookup` gives the vectors of a list of words")
        weights = self.lookup(vocabulary, original=original)
        weights[: vocabulary.reserved] = 0
        return weights

    def similar(
        self, query: str | ArrayLike, count: int = 10, *, exclude: Iterable[str] = ()
    ) -> list[Neighbour]:
        """The known words nearest to a word (itself aside) or to a vector, by cosine, best first."""
        check_number("count", count, 1)
        unwanted = PackedWords.of(exclude)
        table = self._contents.vocab.table
        excluded = table.find_packed(unwanted.text, unwanted.offsets).tolist()
        if isinstance(query, str):
            excluded.append(table.find_string(query))
            query = self[query]
        if np.asarray(query).dtype.kind not in "fiu":
            raise UsageError("the query is one word, or a vector of numbers")
        direction = np.array(query, np.float32)
        if direction.shape != (self.dims,):
            raise UsageError(f"the vector has the shape {direction.shape}, not ({self.dims},)")
        normalise(direction[None])
        rows, cosines = self._search.nearest(direction, count, [row for row in excluded if row >= 0])
        return [
            Neighbour(table.term(row).decode(), float(cosine))
            for row, cosine in zip(rows, cosines, strict=True)
        ]

    def subset(self, words: Iterable[str]) -> Self:
        """Only those of `words` that have a vector, all as known words, without the n-grams.

        Known words keep their order. The others follow in sorted order, with the vectors of their n-grams.
        """
        wanted = PackedWords.of(words)
        rows = np.frombuffer(self.vocab.table.find_packed(wanted.text, wanted.offsets), np.int64)
        chosen = [self.vocab.table.term(row).decode() for row in np.unique(rows[rows >= 0]).tolist()]
        if self.vocab.buckets:
            chosen += sorted(
                {wanted[index].decode(errors="replace") for index in np.flatnonzero(rows < 0).tolist()}
                - {*chosen}
            )
        vectors, norms, present = self.find(chosen)
        vocab = SimpleVocab(word for word, has_vector in zip(chosen, present, strict=True) if has_vector)
        has_norms = self.norms is not None or not (rows >= 0).any()
        kept_norms = Norms(norms[present]) if has_norms else None
        return self.from_chunks(
            vocab, FloatMatrix(vectors[present]), kept_norms, deepcopy(self._contents.metadata)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        contents = self._contents
        if self._mapped is not None:
            return self._map_again, (*self._mapped, contents.metadata)
        return self.from_chunks, (contents.vocab, contents.matrix, contents.norms, contents.metadata)

    @classmethod
    def _map_again(cls, path: str, stamp: tuple[int, int], metadata: Metadata | None) -> Self:
        embeddings = cls.read(path, mmap=True)
        if embeddings._mapped is None or embeddings._mapped[1] != stamp:
            raise FormatError(
                "this file has changed since the pickled Embeddings mapped it; read it again", path
            )
        embeddings._contents.metadata = metadata
        return embeddings

    @cached_property
    def _search(self) -> NeighbourSearch:
        return NeighbourSearch(self._contents)

    def _compose(self, word: str) -> tuple[Floats, Any]:
        if self._contents.vocab.subwords is not None:
            text = encode(word)
            vectors, norms, starts = compose(self._contents, text, array("q", [0, len(text)]), FIRST)
            if starts[1]:
                return vectors[0], norms[0]
        raise KeyError(word)
