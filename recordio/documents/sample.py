"""The start of an input, from which formats say whether it is theirs."""

from enum import IntEnum
from functools import cached_property

from ..streams.compression import without_compression_extension

SAMPLE_SIZE = 1 << 16


class Confidence(IntEnum):
    NO = 0
    POSSIBLE = 1  # if no other format wants it
    LIKELY = 2
    NAMED = 3  # the file has the format's extension
    CERTAIN = 4  # more text would not change the answer, so a slow pipe need not wait for it


class Sample:
    """`data` is UTF-8, or should be. If `whole`, it is all of the input."""

    def __init__(self, name: str, data: bytes, whole: bool) -> None:
        self.name = name
        self.data = data
        self.whole = whole

    @cached_property
    def lines(self) -> list[str]:
        """The complete lines, without BOMs and line ends. A blank line is ""."""
        lines = self.data.decode(errors="replace").split("\n")
        if not self.whole and len(lines) > 1:
            lines.pop()
        return [
            line if line.strip(" \t") else ""
            for line in (line.lstrip("\ufeff").rstrip("\r") for line in lines)
        ]


def has_extension(name: str, extensions: tuple[str, ...]) -> bool:
    return without_compression_extension(name).lower().endswith(extensions)
