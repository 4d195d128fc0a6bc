"""Saving what can be saved from damaged record files."""

from typing import NamedTuple

from ..documents.registry import RECORDS
from ..errors import RecordioError
from ..records import MAX_RECORD_SIZE
from ..storage import Place, Places
from .convert import convert_sources
from .destination import Converted, WriteSettings
from .sources import Sources


class Repaired(NamedTuple):
    records: int
    losses: list[RecordioError]  # `lost` of each is the range of bytes


def repair(
    source: Places,
    destination: Place,
    *,
    compression: str | None = None,
    shard_size: int | None = None,
    overwrite: bool = False,
    max_record_size: int = MAX_RECORD_SIZE,
) -> Repaired:
    """Copy every record whose checksums hold to `destination`."""
    losses: list[RecordioError] = []
    sources = Sources.of(source, from_format=RECORDS, on_error=losses.append, max_record_size=max_record_size)
    writing = WriteSettings(None, {}, compression, None, shard_size, overwrite)
    return Repaired(repair_sources(sources, destination, writing).records, losses)


def repair_sources(sources: Sources, place: Place, writing: WriteSettings) -> Converted:
    return convert_sources(sources, place, writing._replace(format=RECORDS))
