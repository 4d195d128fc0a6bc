"""Opening a job's inputs in turn, and telling how far it has come."""

import os
from collections.abc import Iterator

from ..documents import ReadSettings, Source
from ..streams import Place, Sources, expand_sources, name_of
from ..streams.sources import is_path


class Inputs:
    """The inputs of one job. Another thread may read `total` and `done`, which count stored bytes."""

    def __init__(self, sources: Sources, settings: ReadSettings) -> None:
        self.places = expand_sources(sources)
        self.settings = settings
        self._finished = 0
        self._current: Source | None = None

    def __iter__(self) -> Iterator[Source]:
        for place in self.places:
            with Source(place, self.settings) as self._current:
                yield self._current
            self._finished, self._current = self.done, None

    @property
    def total(self) -> int | None:
        current = self._current
        if len(self.places) == 1 and current is not None:
            return current.input.file.size
        return (
            sum(os.path.getsize(name_of(place)) for place in self.places)
            if all(map(_is_file, self.places))
            else None
        )

    @property
    def done(self) -> int:
        current = self._current
        return self._finished + (current.input.file.offset if current else 0)


def _is_file(place: Place) -> bool:
    return is_path(place) and os.path.isfile(name_of(place))
