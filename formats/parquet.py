"""Apache Parquet, in which the Hugging Face Hub keeps its datasets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recordio import register_format
from recordio.storage.ranges import RangeFile

from ._tables import TableFormat

if TYPE_CHECKING:
    from recordio.arrow.files import TableFile
    from recordio.arrow.writing import TableWriter


@register_format
class Parquet(TableFormat):
    """Rows, Examples and Sentences, as a table. It needs the extra `arrow`."""

    name = "parquet"
    extensions = (".parquet",)
    magic = (b"PAR1",)

    def open_table(self, file: RangeFile) -> TableFile:
        from recordio.arrow.files import ParquetFile

        return ParquetFile(file)

    def writer_class(self) -> type[TableWriter]:
        from recordio.arrow.writing import ParquetWriter

        return ParquetWriter
