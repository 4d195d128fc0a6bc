"""What all writers have in common."""

import contextlib
from collections.abc import Iterator
from typing import Self

from ..errors import with_name


class Completable:
    """`close` completes the output, and `abort` leaves what was there. A `with` block ends in one or the other."""

    def close(self) -> None:
        raise NotImplementedError

    def abort(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.close()
        else:
            self.abort()

    @contextlib.contextmanager
    def _aborting_on_failure(self, name: str) -> Iterator[None]:
        """A system error gets the `name` that the user knows."""
        try:
            yield
        except BaseException as error:
            self.abort()
            if isinstance(error, OSError):
                raise with_name(error, name) from None
            raise
