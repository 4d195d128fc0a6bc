"""The two matrix chunks: plain floats, and product quantization."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import FormatError, UsageError
from ..kernels.embeddings.vector_rows import sum_rows
from .arrays import Floats, Integers, check_dims, release, spans
from .chunks import BYTE_TYPE, Chunk, Piece, float_header, read_float_header
from .fields import Fields

MOST_CENTROIDS = 256


class Matrix(Chunk):
    """`rows` vectors of `dims` floats."""

    rows: int
    dims: int

    @abstractmethod
    def take(self, rows: int | slice | Integers) -> Floats:
        """Some rows, in a new array."""

    @abstractmethod
    def sum(self, rows: Any, offsets: Any, sums: Floats) -> None:
        """Set sums[i] to the sum of the rows rows[offsets[i]:offsets[i + 1]]. Both are buffers of int64."""

    @abstractmethod
    def dot(self, vector: Floats, count: int) -> Floats:
        """The product of `vector` with each of the first `count` rows."""

    @abstractmethod
    def release(self, rows: slice) -> None:
        """Let go of the memory of some rows, if they are mapped."""


class FloatMatrix(Matrix):
    id, name = 2, "float matrix"

    def __init__(self, values: ArrayLike) -> None:
        self.values: Floats = np.require(values, np.float32, ["CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])
        if self.values.ndim != 2:
            raise UsageError(f"the matrix has the shape {self.values.shape}, not (rows, dimensions)")
        self.rows, self.dims = self.values.shape
        check_dims(self.dims)

    @classmethod
    def read(cls, fields: Fields, length: int) -> Self:
        rows, dims = read_float_header(fields, "QI")
        check_dims(dims)
        return cls(fields.array(np.float32, rows, dims))

    def body(self, offset: int) -> list[Piece]:
        return [float_header(offset, "QI", self.rows, self.dims), self.values]

    def take(self, rows: int | slice | Integers) -> Floats:
        return self.values[rows].copy()

    def sum(self, rows: Any, offsets: Any, sums: Floats) -> None:
        sum_rows(self.values, self.dims, rows, offsets, sums)

    def dot(self, vector: Floats, count: int) -> Floats:
        return self.values[:count] @ vector

    def release(self, rows: slice) -> None:
        release(self.values[rows])


class QuantizedMatrix(Matrix):
    """Row r joins centroids[j, codes[r, j]] over the parts j; then come `projection` and `scales[r]`."""

    id, name = 4, "quantized matrix"

    def __init__(
        self,
        centroids: ArrayLike,
        codes: ArrayLike,
        projection: ArrayLike | None = None,
        scales: ArrayLike | None = None,
    ) -> None:
        self.centroids: Floats = np.asarray(centroids, np.float32)
        self.codes: NDArray[np.uint8] = np.asarray(codes, np.uint8)
        self.projection = None if projection is None else np.asarray(projection, np.float32)
        self.scales = None if scales is None else np.asarray(scales, np.float32)
        if self.centroids.ndim != 3 or self.codes.shape[1:] != self.centroids.shape[:1]:
            raise UsageError("centroids must have the shape (parts, choices, size), and codes (rows, parts)")
        self.parts, self.choices, size = self.centroids.shape
        self.rows, self.dims = len(self.codes), self.parts * size
        _check_quantizer(self.parts, self.dims, self.choices)
        for array, shape in ((self.projection, (self.dims, self.dims)), (self.scales, (self.rows,))):
            if array is not None and array.shape != shape:
                raise UsageError(f"the projection or the scales have the shape {array.shape}, not {shape}")
        self._path: str | None = None

    @classmethod
    def read(cls, fields: Fields, length: int) -> Self:
        projected, scaled, parts, dims, choices, rows, code_type = read_float_header(fields, "IIIIIQI")
        if code_type != BYTE_TYPE:
            raise FormatError(f"{fields.part} has the code type {code_type}, not {BYTE_TYPE} (uint8)")
        _check_quantizer(parts, dims, choices)
        projection = fields.array(np.float32, dims, dims) if projected else None
        centroids = fields.array(np.float32, parts, choices, dims // parts)
        scales = fields.array(np.float32, rows) if scaled else None
        matrix = cls(centroids, fields.array(np.uint8, rows, parts), projection, scales)
        matrix._path = fields.source.name
        if not fields.options.mmap:  # mapped codes are checked as they are used
            matrix._check_codes(matrix.codes)
        return matrix

    def body(self, offset: int) -> list[Piece]:
        flags = self.projection is not None, self.scales is not None
        sizes = self.parts, self.dims, self.choices, self.rows
        arrays = self.projection, self.centroids, self.scales, self.codes
        header = float_header(offset, "IIIIIQI", *flags, *sizes, BYTE_TYPE)
        return [header, *(array for array in arrays if array is not None)]

    def take(self, rows: int | slice | Integers) -> Floats:
        places = self._centroid_places(rows)
        pieces = self.centroids.reshape(self.parts * self.choices, -1).take(places, axis=0)
        vectors: Floats = pieces.reshape(*places.shape[:-1], self.dims)
        if self.projection is not None:
            vectors = vectors @ self.projection.T
        if self.scales is not None:
            vectors *= self.scales[rows][..., None]
        return vectors

    def sum(self, rows: Any, offsets: Any, sums: Floats) -> None:
        distinct, places = np.unique(np.frombuffer(rows, np.int64), return_inverse=True)
        sum_rows(self.take(distinct), self.dims, places.astype(np.int64), offsets, sums)

    def dot(self, vector: Floats, count: int) -> Floats:
        """Multiplies each centroid once, so that no row has to be rebuilt."""
        if self.projection is not None:
            vector = vector @ self.projection
        products = (self.centroids @ vector.reshape(self.parts, -1, 1)).reshape(-1)
        result = np.empty(count, np.float32)
        for span in spans(count, 8 * self.parts):
            products.take(self._centroid_places(span)).sum(axis=1, out=result[span])
        return result if self.scales is None else result * self.scales[:count]

    def release(self, rows: slice) -> None:
        release(self.codes[rows])

    def _centroid_places(self, rows: int | slice | Integers) -> Integers:
        codes = self.codes[rows]
        self._check_codes(codes)
        places: Integers = codes + self.choices * np.arange(self.parts)
        return places

    def _check_codes(self, codes: NDArray[np.uint8]) -> None:
        if self.choices < MOST_CENTROIDS and (highest := codes.max(initial=0)) >= self.choices:
            cause = f"the quantized matrix has the code {highest}, but only {self.choices} centroids"
            raise FormatError(cause, self._path)


def _check_quantizer(parts: int, dims: int, choices: int) -> None:
    check_dims(dims)
    if not parts or dims % parts:
        raise FormatError(f"{dims} dimensions cannot be shared among {parts} subquantizers")
    if not 0 < choices <= MOST_CENTROIDS:
        raise FormatError(f"a subquantizer has {choices} centroids; there must be 1 to {MOST_CENTROIDS}")
