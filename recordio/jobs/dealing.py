"""Dealing records into parts of given shares, alone or together with those of the same name."""

from collections.abc import Hashable, Sequence

import numpy as np

from .documents import Integers
from .shuffle import random_keys

TOLERANCE = 1 / 3  # of a part's share


class Dealer:
    """Deals a group of records at a time, each part getting what it is owed by then.

    So one pass over a pipe gives sizes within a record or two of their shares, where records are dealt alone, and
    every stretch of the input is shared alike. The part of each name is remembered.
    """

    def __init__(self, ratios: Sequence[float], seed: int) -> None:
        self._shares = np.array(ratios) / sum(ratios)
        self._dealt = np.zeros(len(ratios), np.int64)
        self._keys = random_keys(seed)
        self._parts: dict[Hashable, int] = {}

    @property
    def name_count(self) -> int:
        return len(self._parts)

    @property
    def is_near_shares(self) -> bool:
        owed = self._shares * self._dealt.sum()
        return bool((abs(self._dealt - owed) <= TOLERANCE * owed).all())

    def deal(self, names: Sequence[Hashable], named: Integers) -> Integers:
        """Each record's part. `named` has its index into `names`, or -1 for one that goes alone."""
        fresh: dict[Hashable, int] = {}
        used = np.unique(named[named >= 0]).tolist()
        units = np.full(len(names) + 1, -1)  # among those to be dealt now; the last is for -1
        parts = units.copy()
        for index in used:
            if (part := self._parts.get(names[index])) is None:
                units[index] = fresh.setdefault(names[index], len(fresh))
            else:
                parts[index] = part
        units, parts = units[named], parts[named]
        alone = np.flatnonzero(named < 0)
        units[alone] = len(fresh) + np.arange(len(alone))
        is_new = units >= 0
        self._dealt += np.bincount(parts[~is_new], minlength=len(self._dealt))
        chosen = self._deal_units(np.bincount(units[is_new]))
        self._parts.update(zip(fresh, chosen[: len(fresh)].tolist(), strict=True))
        parts[is_new] = chosen[units[is_new]]
        self._dealt += np.bincount(parts[is_new], minlength=len(self._dealt))
        return parts

    def _deal_units(self, sizes: Integers) -> Integers:
        """Lay them end to end in a random order. Each goes to the part whose quota holds its middle."""
        order = np.argsort(self._keys.random_raw(len(sizes)), kind="stable")
        doubled_middles = 2 * np.cumsum(sizes[order]) - sizes[order]
        parts = np.empty(len(sizes), np.int64)
        parts[order] = np.searchsorted(2 * np.cumsum(self._quotas(int(sizes.sum()))), doubled_middles)
        return parts

    def _quotas(self, count: int) -> Integers:
        owed = self._shares * (self._dealt.sum() + count) - self._dealt
        quotas: Integers = np.maximum(np.floor(owed), 0).astype(np.int64)
        if quotas.sum() > count + len(quotas):  # a part that is ahead cannot give any back
            quotas = quotas * count // quotas.sum()
        while quotas.sum() > count:
            quotas[np.argmin(np.where(quotas > 0, owed - quotas, np.inf))] -= 1
        while quotas.sum() < count:
            quotas[np.argmax(owed - quotas)] += 1
        return quotas
