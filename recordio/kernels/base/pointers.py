"""What C gives the compiled kernels, for when they run uncompiled. Every access here is checked."""

from __future__ import annotations

from struct import calcsize
from typing import Any, Generic, TypeVar, overload

Item = TypeVar("Item", int, float)


class Pointer(Generic[Item]):
    """A place in a buffer. As in C, it may point anywhere, but may only be followed inside."""

    __slots__ = ("index", "items")

    def __init__(self, items: Any, index: int = 0) -> None:
        self.items = items
        self.index = index

    def cast(self, item_code: Any) -> Pointer[int]:
        """These bytes as wider items."""
        view = memoryview(self.items)[self.index :]
        return Pointer(view[: len(view) - len(view) % calcsize(item_code)].cast(item_code))

    def __add__(self, count: int) -> Pointer[Item]:
        return Pointer(self.items, self.index + count)

    @overload
    def __sub__(self, other: int) -> Pointer[Item]: ...
    @overload
    def __sub__(self, other: Pointer[Item]) -> int: ...
    def __sub__(self, other: int | Pointer[Item]) -> int | Pointer[Item]:
        return self.index - other.index if isinstance(other, Pointer) else self + -other

    @overload
    def __getitem__(self, at: int) -> Item: ...
    @overload
    def __getitem__(self, at: slice) -> bytes: ...
    def __getitem__(self, at: int | slice) -> Any:
        if isinstance(at, slice):
            start = at.start or 0
            return bytes(_span(self + start, at.stop - start))
        if self.index + at < 0:
            raise IndexError("read before the start of a buffer")
        return self.items[self.index + at]

    def __setitem__(self, at: int, value: Item) -> None:
        if self.index + at < 0:
            raise IndexError("write before the start of a buffer")
        self.items[self.index + at] = value


Bytes = Pointer[int]
Integers = Pointer[int]
Floats = Pointer[float]


def point_at(buffer: Any, item_code: Any) -> Pointer[Any]:
    view = memoryview(buffer)
    return Pointer(view.cast("B").cast(item_code) if view.nbytes else memoryview(b""))


def _span(pointer: Pointer[Any] | bytes, size: int) -> memoryview:
    """The `size` bytes at a pointer or in a bytes literal."""
    items, index = (pointer.items, pointer.index) if isinstance(pointer, Pointer) else (pointer, 0)
    view = memoryview(items)
    start = index * view.itemsize
    if start < 0 or size < 0 or start + size > view.nbytes:
        raise IndexError(f"bytes {start} to {start + size} are outside a buffer of {view.nbytes}")
    return view.cast("B")[start : start + size] if size else memoryview(bytearray())


def memcpy(target: Pointer[Any], source: Pointer[Any] | bytes, size: int) -> None:
    _span(target, size)[:] = _span(source, size)


memmove = memcpy


def memset(target: Pointer[Any], byte: int, size: int) -> None:
    _span(target, size)[:] = bytes([byte]) * size


def memcmp(left: Bytes | bytes, right: Bytes | bytes, size: int) -> int:
    first, second = bytes(_span(left, size)), bytes(_span(right, size))
    return (first > second) - (first < second)


def memchr(data: Bytes, byte: int, size: int) -> Bytes | None:
    span = _span(data, size)
    for start in range(0, size, 256):  # in steps, so that a near hit does not copy the whole buffer
        found = bytes(span[start : start + 256]).find(byte)
        if found >= 0:
            return data + start + found
    return None


def prefetch(address: Bytes) -> None:
    """Only a hint, which may name any address."""
