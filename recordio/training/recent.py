"""A small cache that, unlike `functools.lru_cache`, belongs to one object and lets it be pickled."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """The `size` values that were made last. Two threads may both make the same one."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Recent, (self._size,)

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value = self._values.get(key)
        if value is None:
            for oldest in list(self._values)[: max(len(self._values) + 1 - self._size, 0)]:
                self._values.pop(oldest, None)
            value = self._values[key] = make()
        return value
