"""The settings that decide which records make a batch."""

from typing import NamedTuple

from ..errors import UsageError, check_number

BUCKETING = 2  # the version of the rules for `max_tokens`. Saved states name theirs, so all of them stay


class Batching(NamedTuple):
    """All that decides the batches, beside the order. Settings that give the same batches are equal."""

    world_size: int
    even: bool
    batch_size: int | None
    max_tokens: int | None
    max_length: int | None
    pad_multiple: int
    drop_last: bool
    bucketing: int | None

    @property
    def fills(self) -> bool:
        """Whether batches fill `max_tokens`, and each epoch has as many.

        Version 1 ended a batch at a tenth of padding, sorted without `shuffle` too, and drew new pools for
        each epoch.
        """
        return self.bucketing == BUCKETING


def checked_batching(
    world_size: int,
    even: bool,
    batch_size: int | None,
    max_tokens: int | None,
    max_length: int | None,
    pad_multiple: int,
    drop_last: bool = False,
    bucketing: int | None = BUCKETING,
) -> Batching:
    limits = {"batch_size": batch_size, "max_tokens": max_tokens, "max_length": max_length}
    size, tokens, length = (None if n is None else check_number(name, n, 1) for name, n in limits.items())
    ranks, multiple = check_number("world_size", world_size, 1), check_number("pad_multiple", pad_multiple, 1)
    if tokens is None:
        if size is None:
            raise UsageError("batches need a batch_size or max_tokens")
        return Batching(ranks, bool(even), size, None, None, 1, bool(drop_last), None)
    if drop_last:
        raise UsageError("drop_last makes every batch batch_size records, so it cannot go with max_tokens")
    if bucketing not in range(1, BUCKETING + 1):
        raise UsageError("this state's batches were made by other rules; upgrade recordio")
    return Batching(ranks, bool(even), size, tokens, length, multiple, False, bucketing)
