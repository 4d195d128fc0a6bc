"""Splitting records at random into parts of given proportions, such as train, dev and test.

Records are dealt a group at a time, each part getting what it is owed by then. So one pass over a pipe gives
sizes within a record or two of their shares, and every stretch of the input is shared alike.
"""

import contextlib
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ..documents.registry import FormatChoice
from ..errors import UsageError
from ..kernels.records.framing import boundary_after, record_starts
from ..kernels.records.gather import copy_ranges
from ..records import RecordBlock
from ..storage import Sources, path_of, refuse_overlap, storage_of
from ..storage.shards import parse_shard_set
from ..storage.sources import is_file
from ..storage.staging import refuse_to_replace, with_sidecars
from ..streams.compression import split_extension
from .destination import Destination, WriteSettings, replaced_by
from .inputs import Inputs
from .lines import blocks_to_move, moving_lines
from .output_settings import settle_output
from .shuffle import random_keys

DEFAULT_RATIOS = {"train": 80.0, "dev": 10.0, "test": 10.0}
GROUP_SIZE = 4 << 20


def split(
    source: Sources,
    destination: str | os.PathLike[str],
    ratios: Mapping[str, float] = DEFAULT_RATIOS,
    *,
    seed: int = 0,
    to_format: FormatChoice | None = None,
    compression: str | None = None,
    shard_size: int | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> dict[str, int]:
    """Write each record to one part, keeping their order. Returns each part's path and number of records.

    A part's name replaces `{}` in `destination`, or goes before its extension. Other keywords are as for `convert`.
    """
    writing = WriteSettings(to_format, {}, compression, None, shard_size, overwrite)
    return split_inputs(Inputs.of(source, **reading), os.fspath(destination), writing, ratios, seed)


def part_path(template: str, part: str) -> str:
    if "{}" in template:
        return template.replace("{}", part)
    if template.endswith(os.sep) or storage_of(template).is_folder(template):
        return os.path.join(template, f"{part}.tfrecord")
    shards = parse_shard_set(template)
    stem = shards.stem if shards and shards.extension else split_extension(template)[0]
    return f"{stem}-{part}{template[len(stem) :]}"


def split_inputs(
    inputs: Inputs, template: str, writing: WriteSettings, ratios: Mapping[str, float], seed: int
) -> dict[str, int]:
    if (
        not isinstance(ratios, Mapping)
        or len(ratios) < 2
        or not all(0 < ratio < math.inf for ratio in ratios.values())
    ):
        raise UsageError("give two or more named parts with ratios above 0, such as train=80,dev=10,test=10")
    if template == "-":
        raise UsageError("the parts need names; give an output such as data-{}.tfrecord")
    paths = [part_path(template, part) for part in ratios]
    old = [path_of(place) for path in paths for place in replaced_by(path, writing) if is_file(place)]
    refuse_overlap(inputs.all_read, old)
    refuse_to_replace(old, writing.overwrite)
    writing = moving_lines(inputs, settle_output(inputs, paths[0], writing, keeps_format=True))
    dealer = _Dealer(list(ratios.values()), seed)
    with contextlib.ExitStack() as stack:
        parts = [stack.enter_context(Destination(path, writing, inputs.on_error)) for path in paths]
        for group in _groups(blocks_to_move(inputs, writing)):
            for part, share in zip(parts, dealer.deal(group), strict=True):
                if share.count:
                    part.write(share)
        inputs.refuse_total_loss(sum(part.count for part in parts))
        for part in parts:
            part.finish()
        storage_of(template).remove(
            with_sidecars(old)
        )  # a new train beside an old test would share records with it
    return {path: part.count for path, part in zip(paths, parts, strict=True)}


def _groups(blocks: Iterable[RecordBlock]) -> Iterator[RecordBlock]:
    """The same records in groups that do not depend on how the input arrived."""
    pieces: list[bytes] = []
    size = count = 0
    for block in blocks:
        while size + len(block.data) >= GROUP_SIZE:
            taken = block.starts.index(boundary_after(block.data, 0, GROUP_SIZE - size))
            yield RecordBlock(b"".join([*pieces, block.part(0, taken).data]), count + taken)
            pieces, size, count, block = [], 0, 0, block.part(taken, block.count)
        pieces.append(block.data)
        size += len(block.data)
        count += block.count
    yield RecordBlock(b"".join(pieces), count)


class _Dealer:
    def __init__(self, ratios: list[float], seed: int) -> None:
        self._shares = np.array(ratios) / sum(ratios)
        self._dealt = np.zeros(len(ratios), np.int64)
        self._keys = random_keys(seed)

    def deal(self, group: RecordBlock) -> Iterator[RecordBlock]:
        owed = self._shares * (self._dealt.sum() + group.count) - self._dealt
        quotas = np.maximum(np.floor(owed), 0).astype(np.int64)
        while quotas.sum() > group.count:  # a part that is ahead cannot give any back
            quotas[np.argmin(np.where(quotas > 0, owed - quotas, np.inf))] -= 1
        while quotas.sum() < group.count:
            quotas[np.argmax(owed - quotas)] += 1
        self._dealt += quotas
        order = np.argsort(self._keys.random_raw(group.count), kind="stable")
        bounds = np.asarray(record_starts(group.data, group.count))
        for chosen in map(np.sort, np.split(order, np.cumsum(quotas)[:-1])):
            yield RecordBlock(copy_ranges(group.data, bounds[chosen], bounds[chosen + 1]), len(chosen))
