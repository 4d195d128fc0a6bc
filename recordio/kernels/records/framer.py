"""The part of a record writer that runs for every record."""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer
    from .framing import add_record

MIN_GIVEN_SIZE = 1 << 17


class Framer:
    """Collects records in `_records`. A subclass says what becomes of them, and of any unusual payload."""

    def __init__(self, threshold: int, max_size: int) -> None:
        self._records = Buffer()
        self._threshold = threshold
        self._max_size = max_size

    def _add(self, payload: Any) -> None:
        """Write one record."""
        if type(payload) is not bytes or len(payload) > self._max_size:
            self._add_unusual(payload)
        elif add_record(self._records, payload) >= self._threshold:
            self._drain()

    def _take(self) -> Any:
        """The records so far. A full buffer is given away and not copied."""
        full = self._records
        if full.size < MIN_GIVEN_SIZE:
            return full.take()
        self._records = Buffer(min(full.capacity, 4 * MIN_GIVEN_SIZE))
        return memoryview(full.storage)[: full.size]

    def _add_unusual(self, payload: Any) -> None:
        raise NotImplementedError

    def _drain(self) -> None:
        raise NotImplementedError
