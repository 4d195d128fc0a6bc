"""How far a Loader has come, and the JSON that stores it.

Within an epoch, progress is a list of stages: so many steps with one batching, and then so many with another,
after a restart on other ranks. Planning the stages again gives the records that remain, with nothing read.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import UsageError, check_number, excerpt
from .plan import Batching

VERSION = 1


class Stage(NamedTuple):
    batching: Batching
    steps: int


class Progress(NamedTuple):
    """`steps` were taken with the Loader's own batching, after the `earlier` stages."""

    epoch: int
    earlier: tuple[Stage, ...] = ()
    steps: int = 0


def to_state(progress: Progress, batching: Batching, identity: Mapping[str, Any]) -> dict[str, Any]:
    stages = (*progress.earlier, Stage(batching, progress.steps))
    stored = [stage.batching._asdict() | {"steps": stage.steps} for stage in stages if stage.steps]
    return {"version": VERSION, **identity, "epoch": progress.epoch, "stages": stored}


def from_state(state: Mapping[str, Any], batching: Batching, identity: Mapping[str, Any]) -> Progress:
    """`identity` has what the order depends on, which must be as it was."""
    if not isinstance(state, Mapping) or "version" not in state or "stages" not in state:
        raise UsageError("this is not what a Loader's state_dict() returned")
    if state["version"] != VERSION:
        raise UsageError(f"this state has the version {excerpt(repr(state['version']))}; upgrade recordio")
    for name, value in identity.items():
        if state.get(name) != value:
            raise UsageError(_difference(name, excerpt(str(state.get(name)))[1:-1], value))
    try:
        stages = [_checked_stage(**stage) for stage in state["stages"]]
    except TypeError:
        raise UsageError("this state's stages are damaged") from None
    epoch = check_number("the state's epoch", state.get("epoch"), 0)
    if stages and stages[-1].batching == batching:
        return Progress(epoch, tuple(stages[:-1]), stages[-1].steps)
    return Progress(epoch, tuple(stages))


def checked_batching(
    world_size: int,
    even: bool,
    batch_size: int | None,
    max_tokens: int | None,
    max_length: int | None,
    pad_multiple: int,
) -> Batching:
    """Settings that give the same batches come out equal."""
    limits = {"batch_size": batch_size, "max_tokens": max_tokens, "max_length": max_length}
    size, tokens, length = (None if n is None else check_number(name, n, 1) for name, n in limits.items())
    ranks, multiple = check_number("world_size", world_size, 1), check_number("pad_multiple", pad_multiple, 1)
    if size is None and tokens is None:
        raise UsageError("batches need a batch_size or max_tokens")
    return Batching(ranks, bool(even), size, tokens, length if tokens else None, multiple if tokens else 1)


def _checked_stage(steps: int, **batching: Any) -> Stage:
    return Stage(checked_batching(**batching), check_number("the state's steps", steps, 0))


def _difference(name: str, saved: str, value: object) -> str:
    if name in ("records", "fingerprint"):
        return f"this state is of other data: it has {name} {saved}, and this data has {value}"
    if name == "chunks":
        return "this state is of the same records in other chunks; use the same shards and chunk_size"
    return f"this state was saved with {name}={saved}, and this Loader has {name}={value}; make them agree"
