"""`data[i]` on mapped record files, with no Python code between the subscript and the bytes.

A record's bounds are compared with its file's size before it is copied. Whatever is out of the ordinary, a bad
checksum included, gives None here and is left to the subclass, which reads it the slow way and explains.
"""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, blank_bytes, bytes_of, int64s_of, room_in, uint32s_of
    from ..base.pointers import prefetch
    from ..records.framing import (
        FRAMING,
        HEADER,
        header_is_intact,
        is_intact,
        load32,
        load64,
        payload_checksum,
    )
    from ..records.sigbus import copy_guarded
    from ..records.wire import Fields
    from .payloads import UNDECIDED, classify

MAX_SIZE = 1 << 16  # beside the copying of a larger record, a system call costs nothing
AHEAD = 4  # records
LINE_SIZE = 64
PREFETCH_SIZE = 2048

_frame = Buffer(FRAMING)  # used under the GIL alone


class MappedFile:
    """A record file in memory, with its index's int64 `bounds` and, unless None, its uint32 `checksums`."""

    def __init__(self, data: Any, bounds: Any, checksums: Any, max_record_size: int) -> None:
        self._alive = data, bounds, checksums
        self.data = bytes_of(data)
        self.size = len(data)
        self.bounds = int64s_of(bounds)
        self.count = memoryview(bounds).nbytes // 8 - 1
        self.has_checksums = checksums is not None
        if self.has_checksums:
            self.checksums = uint32s_of(checksums)
            self.count = min(self.count, memoryview(checksums).nbytes // 4)
        self.max_size = min(MAX_SIZE, max_record_size)

    def payload(self, number: int) -> bytes | None:
        if (
            not 0 <= number < self.count
            or not 0 <= self.bounds[number] <= self.bounds[number + 1] <= self.size
        ):
            return None
        start = self.bounds[number]
        size = self.bounds[number + 1] - start - FRAMING
        if not 0 <= size <= self.max_size:
            return None
        self.fetch_ahead(number)  # it arrives while the memory for it is found
        expected = self.checksums[number] if self.has_checksums else 0
        payload = blank_bytes(size)
        content = room_in(payload)
        frame = _frame.data
        if not copy_guarded(frame, content, self.data + start, size):
            return None
        stored = load32(frame + HEADER)
        if (
            load64(frame) != size
            or not header_is_intact(frame)
            or (self.has_checksums and stored != expected)
        ):
            return None
        if payload_checksum(content, size) != stored:
            return None
        return payload if cython.compiled else bytes(payload)

    def fetch_ahead(self, number: int) -> None:
        if 0 <= number < self.count and 0 <= self.bounds[number] < self.size:
            start = self.bounds[number]
            end = min(self.bounds[number + 1], start + PREFETCH_SIZE)
            while start < end:
                prefetch(self.data + start)
                start += LINE_SIZE


class CompressedFile(MappedFile):
    """A record file whose content comes from `read(start, end)`, in place of a map."""

    def __init__(self, read: Any, bounds: Any, checksums: Any, max_record_size: int) -> None:
        MappedFile.__init__(self, b"", bounds, checksums, max_record_size)
        self._read = read

    def payload(self, number: int) -> bytes | None:
        if not 0 <= number < self.count or self.bounds[number] < 0:
            return None
        if not self.bounds[number] <= self.bounds[number + 1] <= self.bounds[number] + self.max_size:
            return None
        record = self._read(self.bounds[number], self.bounds[number + 1])
        data = bytes_of(record)
        end = len(record) - FRAMING + HEADER
        if not is_intact(data, len(record)) or (
            self.has_checksums and load32(data + end) != self.checksums[number]
        ):
            return None
        return data[HEADER:end]


class MappedSequence:
    """The records of mapped files by number. A subclass calls `_select`, and has `_item(index)` for the rest."""

    def _select(
        self, mapped: list[MappedFile | None], firsts: Any, selection: Any, parse: Any, kind: int
    ) -> None:
        """`firsts` are int64s, one more than `mapped`. `selection` is a range or int64s.

        `parse`, unless None, makes a message of a payload of this `kind`; of any if that is -1.
        """
        if memoryview(firsts).nbytes != 8 * (len(mapped) + 1):
            raise ValueError("there must be one more first than there are files")
        self._alive = firsts, selection
        self._mapped = mapped
        self._file_count = len(mapped)
        self._part_starts = int64s_of(firsts)
        self._has_chosen = not isinstance(selection, range)
        if self._has_chosen:
            self._chosen = int64s_of(selection)
            self._count = memoryview(selection).nbytes // 8
        else:
            self._count = len(selection)
            self._start = selection.start
            self._step = selection.step if self._count > 1 else 1
        self._parse = parse
        self._kind = kind
        self._fields = Fields()
        self._place = 0

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        try:
            item = self._quick_item(index if type(index) is int else index.__index__())
        except Exception:  # no number, a huge one, or no such message
            item = None
        return self._item(index) if item is None else item  # type: ignore[attr-defined]

    def _find(self, index: int) -> int:
        """The record's number in the file that `_place` is set to, or -1."""
        if not -self._count <= index < self._count or self._file_count == 0:
            return -1
        if index < 0:
            index += self._count
        number = self._chosen[index] if self._has_chosen else self._start + index * self._step
        low = 0
        high = self._file_count
        while high - low > 1:
            middle = (low + high) // 2
            if self._part_starts[middle] <= number:
                low = middle
            else:
                high = middle
        self._place = low
        return number - self._part_starts[low]

    def _quick_item(self, index: int) -> Any:
        number = self._find(index)
        file = self._mapped[self._place] if number >= 0 else None
        if file is None:
            return None
        payload = file.payload(number)
        if payload is None or self._parse is None:
            return payload
        kind = classify(self._fields, bytes_of(payload), len(payload)) if self._kind >= 0 else UNDECIDED
        return self._parse(payload) if kind == self._kind or kind == UNDECIDED else None

    def _quick_items(self, indices: Any) -> list[Any] | None:
        """The items at int64 `indices`, or None unless all are mapped. Compressed ones are better read in order."""
        wanted = int64s_of(indices)
        count = memoryview(indices).nbytes // 8
        items = []
        for at in range(count):
            number = self._find(wanted[at + AHEAD]) if at + AHEAD < count else -1
            file = self._mapped[self._place] if number >= 0 else None
            if file is not None:
                file.fetch_ahead(number)
            if self._find(wanted[at]) < 0 or type(self._mapped[self._place]) is not MappedFile:
                return None
            try:
                item = self._quick_item(wanted[at])
            except Exception:
                return None
            if item is None:
                return None
            items.append(item)
        return items
