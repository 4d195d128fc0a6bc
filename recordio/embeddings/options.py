"""What every reader is told beside its input."""

from dataclasses import dataclass

from ..errors import check_choice
from ..streams.encoding import check_encoding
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
        check_encoding(self.encoding)

    @property
    def is_wide(self) -> bool:
        """Whether even the numbers differ from ASCII, as in UTF-16. Otherwise only the words are decoded."""
        return DELIMITERS.decode(self.encoding, "replace") != DELIMITERS.decode()

    @property
    def word_encoding(self) -> str:
        return "utf-8" if self.is_wide else check_encoding(self.encoding) or "utf-8"

    def spool(self, size: int | None) -> Spool:
        return DiskSpool(self.scratch) if self.mmap else Spool(size)
