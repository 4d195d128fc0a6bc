"""Arrow files, which are also called Feather, and the Arrow streams that `datasets` saves."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recordio import register_format
from recordio.storage.ranges import RangeFile

from ._tables import TableFormat

if TYPE_CHECKING:
    from recordio.arrow.files import TableFile
    from recordio.arrow.writing import TableWriter


@register_format
class Arrow(TableFormat):
    """Rows, Examples and Sentences, as a table. It needs the extra `arrow`."""

    name = "arrow"
    extensions = (".arrow", ".feather")
    magic = (b"ARROW1", b"\xff\xff\xff\xff")

    def open_table(self, file: RangeFile) -> TableFile:
        from recordio.arrow.files import ArrowFile

        return ArrowFile(file)

    def writer_class(self) -> type[TableWriter]:
        from recordio.arrow.writing import ArrowWriter

        return ArrowWriter
