"""Text in another encoding, as UTF-8."""

import codecs

from ..errors import FormatError, UsageError
from .input import FileStream, InputStream


def check_encoding(encoding: str | None) -> str | None:
    """The codec's own name, or None for UTF-8."""
    try:
        "".encode(encoding or "utf-8").decode(encoding or "utf-8")
        name = codecs.lookup(encoding or "utf-8").name
    except (LookupError, UnicodeError):
        raise UsageError(f"encoding is {encoding!r}; try a name such as latin-1, cp1252 or utf-16") from None
    return None if name in ("utf-8", "utf-8-sig") else name


class RecodedStream(InputStream):
    def __init__(self, encoded: InputStream, encoding: str) -> None:
        super().__init__(encoded.name)
        self.compression = encoded.compression
        self._encoded = encoded
        self._encoding = encoding
        self._decoder = codecs.getincrementaldecoder(encoding)()
        self._ready = memoryview(b"")
        self._line = 1

    @property
    def file(self) -> FileStream:
        return self._encoded.file

    def is_idle(self) -> bool:
        return not self._ready and not self._encoded.available and self._encoded.is_idle()

    def _read_into(self, room: memoryview) -> int:
        while not self._ready:
            final = not self._encoded.want(1)
            self._ready = memoryview(self._recode(self._encoded.read(self._encoded.available), final))
            if final:
                break
        count = min(len(room), len(self._ready))
        room[:count], self._ready = self._ready[:count], self._ready[count:]
        return count

    def _recode(self, data: bytes, final: bool) -> bytes:
        try:
            text = self._decoder.decode(data, final).encode()
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            cause = f"this is not {self._encoding} text ({getattr(error, 'reason', error)}); check --encoding"
            raise FormatError(cause, self.name, line=self._line + before.count(b"\n")) from None
        self._line += text.count(b"\n")
        return text
