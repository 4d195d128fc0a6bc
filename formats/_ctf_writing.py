"""From SequenceExamples to CTF."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any

import recordio
from recordio import FormatError, RecordioError
from recordio.documents import Rendered
from recordio.records import RecordBlock
from recordio.records.messages import parse_messages

if TYPE_CHECKING:
    from recordio import SequenceExample

EXACT_INTEGERS = 1 << 24  # in a 32-bit float


def key_of(sequence: SequenceExample) -> str | None:
    """The id as CTF has it. One of 2^63 or more is stored as a negative int64."""
    feature = sequence.context.feature.get("key")
    if feature is not None and len(feature.int64_list.value) == 1:
        return str(feature.int64_list.value[0] % 2**64)
    if feature is not None and len(feature.bytes_list.value) == 1:
        return feature.bytes_list.value[0].decode(errors="surrogateescape")
    return None


def render_block(block: RecordBlock, prefix: str, last_key: list[str]) -> Iterator[Rendered | RecordioError]:
    """`last_key` holds the key that was written last, if any, from one block to the next."""
    for index in range(block.count):
        errors: list[RecordioError] = []
        for sequence in parse_messages(block.part(index, index + 1), recordio.SequenceExample, errors.append):
            own_key = key_of(sequence)
            key = str(block.first + index) if own_key is None else own_key
            try:
                if key in last_key:
                    raise _cannot(f"its neighbour has the key {key} too, so the two would be read as one")
                text = render_sequence(sequence, key, prefix).encode()
            except FormatError as error:
                errors.append(block.blame(index, error))
                continue
            dropped = {
                f"context.{name}" for name in sequence.context.feature if name != "key" or own_key is None
            }
            last_key[:] = [key]
            yield Rendered(text, 1, frozenset(dropped))
        yield from errors


def render_sequence(sequence: SequenceExample, key: str, prefix: str) -> str:
    if not key.isprintable() or not key or " " in key or key.startswith(prefix):
        raise _cannot(f"its key {key!r} is no single word")
    lists = sequence.feature_lists.feature_list
    columns = []
    for name in sorted(lists):
        stream, _, part = name.rpartition("/")
        if part in ("indices", "values") and f"{stream}/indices" in lists and f"{stream}/values" in lists:
            if part == "indices":
                samples = _sparse(stream, lists[name].feature, lists[f"{stream}/values"].feature)
                columns.append(_named(stream, samples, prefix))
        else:
            columns.append(_named(name, _numbers(name, lists[name].feature), prefix))
    if not any(columns):
        raise _cannot("it has no samples")
    return "".join(f"{key}{''.join(samples)}\n" for samples in zip_longest(*columns, fillvalue=""))


def _named(name: str, samples: list[list[str]], prefix: str) -> list[str]:
    if not re.fullmatch(r"[!-~]+", name) or prefix in name or name[0] == "#":
        raise _cannot(f"{name!r} is no stream name: those are ASCII, with no space or {prefix}")
    return [" ".join([f" {prefix}{name}", *values]) for values in samples]


def _sparse(name: str, indices: Any, values: Any) -> list[list[str]]:
    places, numbers = [list(step.int64_list.value) for step in indices], _numbers(name, values)
    if list(map(len, places)) != list(map(len, numbers)) or min(chain(*places), default=0) < 0:
        raise _cannot(f"{name!r} must have one index, not negative, for each value")
    return [list(map("{}:{}".format, *pairs)) for pairs in zip(places, numbers, strict=True)]


def _numbers(name: str, steps: Any) -> list[list[str]]:
    """Each with the fewest digits that give the same 32-bit float."""
    import numpy as np

    if any(step.bytes_list.value for step in steps):
        raise _cannot(f"{name!r} has bytes, and CTF has only numbers")
    if any(abs(value) > EXACT_INTEGERS for step in steps for value in step.int64_list.value):
        raise _cannot(f"{name!r} has an integer that a 32-bit float would round")
    rows = [step.float_list.value[:] or step.int64_list.value[:] for step in steps]
    values = np.array(list(chain.from_iterable(rows)), np.float32)
    if not np.isfinite(values).all():
        raise _cannot(f"{name!r} has a value that is infinite or not a number")
    texts = (text.removesuffix(".0") for text in values.astype(str).tolist())
    return [list(islice(texts, len(row))) for row in rows]


def _cannot(cause: str) -> FormatError:
    return FormatError(f"ctf cannot hold this sequence: {cause}")
