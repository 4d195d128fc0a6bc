"""Dividing inputs into consecutive shares of about equal size, each the work of one task.

The planner reads no data. It asks workers for a boundary near each place where it would cut, and then for the
records and lines in each section, from which later sections get their docids and line numbers.
"""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise
from operator import add, itemgetter
from typing import Any, NamedTuple

from ..documents import ReadSettings
from ..documents.descriptors import load_portable, portable
from ..errors import UsageError
from ..storage import Place, name_of
from ..storage.ranges import RangeFile
from ..storage.sources import is_path, map_places, path_of
from ..storage.urls import is_url
from .sections import Position, Section, find_cut, measure

# Runs calls anywhere, and gives their results in order.
Run = Callable[[Sequence[Callable[[], Any]]], Iterable[Any]]

SLACK = 8  # a share may be off by an eighth to end where a file does, as a file that is cut is read twice


class InputFile(NamedTuple):
    place: str
    size: int
    version: str


class Reading:
    """ReadSettings that can be sent to a worker. Whether to skip faults goes along, but not how to report them."""

    def __init__(self, settings: ReadSettings) -> None:
        on_error: Any = "raise" if settings.on_error == "raise" else "skip"
        self._settings = settings._replace(options=dict(settings.options), on_error=on_error, message=None)
        self._message = settings.message and portable(settings.message)

    @property
    def settings(self) -> ReadSettings:
        return self._settings._replace(message=self._message and load_portable(self._message))

    def __repr__(self) -> str:
        return repr((self._settings, self._message))


def absolute(place: Place) -> str:
    """Workers run in other folders. A link is not followed, as docids come from its name."""
    return path_of(place) if is_url(place) else os.path.join(os.getcwd(), path_of(place))


def input_files(places: Iterable[Place]) -> list[InputFile]:
    return map_places(_input_file, list(places))


def _input_file(place: Place) -> InputFile:
    if not is_path(place):
        raise UsageError("workers cannot read a pipe or file object; give a path or URL", name_of(place))
    file = RangeFile(absolute(place))
    file.close()
    return InputFile(absolute(place), file.size, file.version)


def plan_shares(files: Sequence[InputFile], count: int, reading: Reading, run: Run) -> list[list[Section]]:
    """`count` shares. Some are empty if an input cannot be cut, such as compressed text."""
    starts = [0, *accumulate(file.size for file in files)]
    wanted = {}
    for number in range(1, count if starts[-1] else 0):
        target = starts[-1] * number // count
        file = bisect_right(starts, target) - 1
        if min(target - starts[file], starts[file + 1] - target) > starts[-1] // (SLACK * count):
            wanted[number] = file, target - starts[file]
    found = run(
        [partial(_call, find_cut, reading, files[file].place, offset) for file, offset in wanted.values()]
    )
    opens = {(wanted[share][0], cut): share for share, cut in zip(wanted, found, strict=True) if cut}
    sections = _sections(files, sorted(opens), reading, run)

    shares: list[list[Section]] = [[] for _ in range(count)]
    share = 0
    for number, file_size in enumerate(file.size for file in files):
        for section in sections.get(number) or [Section(files[number].place)]:
            middle = starts[number] + (section.start + (section.stop or file_size)) // 2
            by_middle = min(middle * count // max(starts[-1], 1), count - 1)
            latest = opens.get((number, section.stop or 0), count) - 1  # the next section opens a share
            share = max(share, opens.get((number, section.start), min(by_middle, latest)))
            shares[share].append(section)
    return shares


def _sections(
    files: Sequence[InputFile], cuts: list[tuple[int, int]], reading: Reading, run: Run
) -> dict[int, list[Section]]:
    """The sections of each file that is cut. A file with a damaged section or a false boundary stays whole."""
    sections = {
        file: [
            Section(files[file].place, start or 0, stop, file_size=files[file].size)
            for start, stop in pairwise([None, *(cut for _, cut in group), None])
        ]
        for file, group in groupby(cuts, itemgetter(0))
    }
    sizes = iter(run([partial(_call, measure, reading, one) for some in sections.values() for one in some]))
    sound = {}
    for file, some in sections.items():
        own_sizes = [next(sizes) for _ in some]
        if None not in own_sizes:
            befores = accumulate(own_sizes, lambda a, b: Position(*map(add, a, b)), initial=Position())
            sound[file] = [one._replace(before=before) for one, before in zip(some, befores, strict=False)]
    return sound


def _call(task: Callable[..., Any], reading: Reading, *arguments: Any) -> Any:
    return task(*arguments, reading.settings)
