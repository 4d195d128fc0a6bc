"""Estimating what share of a job's content lies before a place in its stored inputs."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from ..errors import RecordioError
from ..storage import Place, name_of
from ..streams import open_stream
from ..streams.compression import choose_codec

PROBE_SIZE = 2 << 20


class ContentScale:
    """A compressed byte stands for more content than a plain one. The largest file of each codec tells how much."""

    def __init__(self, places: Sequence[Place], sizes: Sequence[int]) -> None:
        codecs = [choose_codec(None, name_of(place)) for place in places]
        by_size = sorted(range(len(places)), key=sizes.__getitem__)
        largest = {codecs[number]: places[number] for number in by_size}
        ratios = {
            codec: _expansion(place) if codec and len(largest) > 1 else 1 for codec, place in largest.items()
        }
        self._ratios = [*(ratios[codec] for codec in codecs), 0]
        self._stored = [0, *accumulate(sizes)]
        self._content = [
            0,
            *accumulate(size * ratio for size, ratio in zip(sizes, self._ratios, strict=False)),
        ]

    def share_before(self, stored: int) -> float:
        """`stored` counts the bytes of all inputs in turn."""
        file = bisect_right(self._stored, stored) - 1
        content = self._content[file] + (stored - self._stored[file]) * self._ratios[file]
        return content / (self._content[-1] or 1)


def _expansion(place: Place) -> float:
    try:
        with open_stream(place) as stream:
            return max(len(stream.peek(PROBE_SIZE)) / max(stream.stored_offset, 1), 1)
    except (RecordioError, OSError):  # reported in its turn
        return 1
