"""What every reader is told beside its input."""

import codecs
from dataclasses import dataclass

from ..errors import UsageError, check_choice
from .arrays import DiskSpool, Spool

DELIMITERS = b"\0\t\n\r +-.0123456789e"


@dataclass(frozen=True)
class ReadOptions:
    mmap: bool = False
    encoding: str = "utf-8"
    errors: str = "strict"
    scratch: str | None = None  # the folder for a matrix that cannot be mapped where it is

    def __post_init__(self) -> None:
        check_choice("errors", self.errors, ("strict", "replace"))
        try:
            readable = DELIMITERS.decode(self.encoding, "replace") == DELIMITERS.decode()
        except (LookupError, ValueError):
            raise UsageError(f"{self.encoding!r} is not a text encoding") from None
        if not readable:
            raise UsageError(f"vectors in {self.encoding} cannot be read; convert the file to UTF-8 first")

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    def spool(self, size: int | None) -> Spool:
        return DiskSpool(self.scratch) if self.mmap else Spool(size)
