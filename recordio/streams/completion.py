"""What all writers have in common."""

from typing import Self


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
