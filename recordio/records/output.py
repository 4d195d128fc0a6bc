"""Opening an output for blocks of records."""

import os

from ..errors import RecordioError, UsageError
from ..kernels.framing import HEADER_SIZE, boundary_after
from ..streams import Output, Place, name_of, open_input
from ..streams.compression import choose_codec
from ..streams.sources import is_path
from .block import RecordBlock
from .scanner import MAX_RECORD_SIZE, RecordScanner

FAILURE_MARK = RecordBlock.of([b"?"]).data[:HEADER_SIZE]  # a header with no payload


def open_record_output(
    place: Place,
    compression: str | None = None,
    *,
    append: bool = False,
    max_record_size: int = MAX_RECORD_SIZE,
    jobs: int | None = 1,
) -> Output:
    if append and is_path(place) and os.path.isfile(name_of(place)) and os.path.getsize(name_of(place)):
        compression = _check_before_appending(place, compression, max_record_size)
    return Output(
        place, compression, append=append, boundary=boundary_after, failure_mark=FAILURE_MARK, jobs=jobs
    )


def _check_before_appending(place: Place, compression: str | None, max_record_size: int) -> str:
    """Records after a damaged tail could not be read. Returns the compression that the file has."""
    with open_input(place) as source:
        found = choose_codec(source.compression or "none", "")
        if compression is not None and choose_codec(compression, "") != found:
            raise UsageError(
                f"its compression is {source.compression or 'none'}, not {compression}", source.name
            )
        if found is not None and found.member_size is None:
            raise UsageError(
                f"TensorFlow would not see records appended to {found.name}; use gzip", source.name
            )
        for block in RecordScanner(source, max_record_size=max_record_size).blocks():
            if isinstance(block, RecordioError):
                raise block
        return source.compression or "none"
