"""What all chunks of a finalfusion file share, and the two simplest: metadata and norms."""

import struct
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import FormatError, UsageError
from .arrays import FLOAT_SIZE, Floats
from .fields import LONGEST_ENTRY, Fields

Piece = bytes | NDArray[Any]

BYTE_TYPE, FLOAT_TYPE = 1, 10


class Chunk(ABC):
    """In the file: u32 `id`, u64 length of the body, body."""

    id: ClassVar[int]
    name: ClassVar[str]

    @classmethod
    @abstractmethod
    def read(cls, fields: Fields, length: int) -> Self:
        """Read the body. Some writers understate `length`, so use it only where nothing else tells."""

    @abstractmethod
    def body(self, offset: int) -> list[Piece]:
        """The body for that place in a file, on which its padding depends."""


def padding(offset: int) -> bytes:
    """What comes before floats: 1 to 4 bytes, never none."""
    return bytes(FLOAT_SIZE - offset % FLOAT_SIZE)


def float_header(offset: int, layout: str, *values: int) -> bytes:
    """Some fields, the type id of floats, and the padding."""
    fields = struct.pack(f"<{layout}I", *values, FLOAT_TYPE)
    return fields + padding(offset + len(fields))


def read_float_header(fields: Fields, layout: str) -> list[int]:
    *values, element_type = fields.unpack(layout + "I")
    if element_type != FLOAT_TYPE:
        cause = f"{fields.part} has the element type {element_type}, not {FLOAT_TYPE} (float32)"
        raise FormatError(cause, offset=fields.source.offset - 4)
    fields.skip(len(padding(fields.source.offset)))
    return values


class Metadata(Chunk):
    """A TOML table. One that was read and not changed is written back as it was, comments and all."""

    id, name = 5, "metadata"

    def __init__(self, table: dict[str, Any], text: str | None = None) -> None:
        self.table = table
        self._text = text

    @classmethod
    def read(cls, fields: Fields, length: int) -> Self:
        import tomllib

        fields.require(length)
        if length > LONGEST_ENTRY:
            raise FormatError(f"the metadata claims {length} bytes, and may have {LONGEST_ENTRY >> 20} MiB")
        try:
            text = fields.read(length).decode()
            return cls(tomllib.loads(text), text)
        except (ValueError, RecursionError) as error:
            raise FormatError(f"the metadata is not valid TOML ({error})") from None

    def body(self, offset: int) -> list[Piece]:
        import tomllib

        import tomli_w

        # Compared as text, in which NaN equals itself and 1 differs from true.
        if self._text is not None and repr(tomllib.loads(self._text)) == repr(self.table):
            return [self._text.encode()]
        try:
            text = tomli_w.dumps(self.table).encode()
        except (TypeError, ValueError) as error:
            raise UsageError(f"the metadata cannot be written as TOML ({error})") from None
        if len(text) > LONGEST_ENTRY:
            raise UsageError(f"the metadata has {len(text)} bytes, and may have {LONGEST_ENTRY >> 20} MiB")
        return [text]


class Norms(Chunk):
    """The length that each word's vector had before it was scaled to 1."""

    id, name = 6, "norms"

    def __init__(self, values: ArrayLike) -> None:
        self.values: Floats = np.ascontiguousarray(values, np.float32).reshape(-1)

    @classmethod
    def read(cls, fields: Fields, length: int) -> Self:
        (count,) = read_float_header(fields, "Q")
        return cls(fields.array(np.float32, count))

    def body(self, offset: int) -> list[Piece]:
        return [float_header(offset, "Q", len(self.values)), self.values]
