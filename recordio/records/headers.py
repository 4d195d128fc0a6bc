"""Looking at the header of a record that has not been taken yet."""

from ..kernels.records.framing import HEADER_SIZE, claimed_length
from ..streams import Input


def length_ahead(source: Input, distance: int = 0) -> int | None:
    """The payload length in the header that lies `distance` bytes ahead, if that is available and intact."""
    if source.available < distance + HEADER_SIZE:
        return None
    return claimed_length(source.buffer, source.start + distance)
