"""Shard names: `train@8.gz` stands for `train-00000-of-00008.gz` to `train-00007-of-00008.gz`."""

import re
from typing import NamedTuple

from ..errors import UsageError

MAX_SHARDS = 1_000_000
_SHARD_SET = re.compile(r"(.*[^/])@([0-9]+)(\.[^/@]*)?", re.DOTALL)


class ShardSet(NamedTuple):
    stem: str
    size: int
    extension: str

    def name(self, shard: int) -> str:
        width = max(5, len(str(self.size)))
        return f"{self.stem}-{shard:0{width}}-of-{self.size:0{width}}{self.extension}"

    def names(self) -> list[str]:
        return [self.name(shard) for shard in range(self.size)]


def parse_shard_set(name: str) -> ShardSet | None:
    match = _SHARD_SET.fullmatch(name)
    if match is None:
        return None
    if not 1 <= int(match[2]) <= MAX_SHARDS:
        raise UsageError(f"a shard set has 1 to {MAX_SHARDS:,} shards, not {match[2]}", name)
    return ShardSet(match[1], int(match[2]), match[3] or "")
