"""Looking at the header of a record that has not been taken yet."""

from ..kernels.records.framing import HEADER_SIZE, claimed_length
from ..streams import InputStream


def length_ahead(stream: InputStream, distance: int = 0) -> int | None:
    """The payload length in the header that lies `distance` bytes ahead, if that is available and intact."""
    if stream.available < distance + HEADER_SIZE:
        return None
    return claimed_length(stream.buffer, stream.start + distance)
