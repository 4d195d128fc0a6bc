"""Saving what can be saved from damaged record files."""

from typing import NamedTuple

from ..documents.registry import RECORDS
from ..documents.target import format_of_name
from ..errors import RecordioError, UsageError
from ..records import MAX_RECORD_SIZE
from ..streams import Place, Sources, name_of
from ..streams.sources import is_path
from .convert import convert_inputs
from .destination import WriteSettings
from .inputs import Inputs


class Repaired(NamedTuple):
    records: int
    losses: list[RecordioError]  # `lost` of each is the range of bytes


def repair(
    source: Sources,
    destination: Place,
    *,
    compression: str | None = None,
    shard_size: int | None = None,
    overwrite: bool = False,
    max_record_size: int = MAX_RECORD_SIZE,
) -> Repaired:
    """Copy every record whose checksums hold to `destination`."""
    name = name_of(destination)
    if is_path(destination) and (named := format_of_name(name)) not in (None, RECORDS):
        raise UsageError(f"repair writes records, and this name suggests {named}; name it *.tfrecord", name)
    losses: list[RecordioError] = []
    inputs = Inputs.of(source, from_format=RECORDS, on_error=losses.append, max_record_size=max_record_size)
    result = convert_inputs(
        inputs, destination, WriteSettings(RECORDS, {}, compression, None, shard_size, overwrite)
    )
    return Repaired(result.records, losses)
