"""The batches of a Loader over one Dataset, whose every epoch has each record, or each packed row, once."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import RecordioError, UsageError
from .batching import Batching
from .feed import Feed
from .order import Order
from .plan import Plan
from .positions import Positions
from .progress import Progress, Stages, parted
from .recent import Recent
from .tasks import divide
from .units import Records, Rows


class DatasetFeed(Feed):
    """`measure` gives the lengths of all records, and `identity` has what those depend on."""

    def __init__(
        self, units: Records, measure: Callable[[], NDArray[Any]], identity: Mapping[str, Any]
    ) -> None:
        self.window, self.size = units.window, len(units)
        self._units, self._measure, self._identity = units, measure, identity
        self._plans: Recent[Plan] = Recent(2)

    def steps(self, progress: Progress, batching: Batching, rank: int) -> int:
        return self._plan(Progress(progress.epoch), batching).steps(rank)

    def steps_left(self, progress: Progress, batching: Batching, rank: int) -> int:
        return self._plan(progress, batching).steps(rank) - parted(progress.stages, batching)[1]

    def left_out(self, progress: Progress, batching: Batching) -> int:
        return self._plan(progress, batching).left_out

    def pools(self, progress: Progress, batching: Batching, rank: int) -> Iterator[Any]:
        """A rank's batches in the rest of the epoch."""
        plan, step = self._plan(progress, batching), parted(progress.stages, batching)[1]
        for pool in plan.pools(rank, step):
            step += len(pool.splits) - 1
            for part in (
                [pool] if self.window else divide(pool, self._units.pool_size)
            ):  # a window is read whole
                yield self._units.pool_of(part, plan.order)
        if isinstance(self._units, Rows) and step < plan.steps(rank):  # the other ranks have one more row
            yield self._units.pool([], np.array([0, 1]))

    def identity(self) -> dict[str, Any]:
        return self._units.identity() | dict(self._identity)

    def blame(self, index: int, error: RecordioError) -> RecordioError:
        return self._units.data.blame(index, error)

    def from_state(self, state: Mapping[str, Any]) -> Progress:
        if isinstance(state, Mapping) and "sources" in state:
            raise UsageError("this state is of a Mix, and this Loader has one Dataset")
        return super().from_state(state)

    def _plan(self, progress: Progress, batching: Batching) -> Plan:
        earlier, _ = parted(progress.stages, batching)
        key = progress.epoch, earlier, batching
        return self._plans.get(key, lambda: self._plan_after(*key))

    def _plan_after(self, epoch: int, earlier: Stages, batching: Batching) -> Plan:
        """That of what the stages with other batchings left of the epoch."""
        order = self._units.order(epoch, is_fixed=(earlier[0].batching if earlier else batching).fills)
        remaining = Positions(order.count)
        for stage in earlier:
            remaining = self._plan_of(order, remaining, stage.batching).unseen(stage.steps)
        return self._plan_of(order, remaining, batching)

    def _plan_of(self, order: Order, remaining: Positions, batching: Batching) -> Plan:
        lengths = self._measure() if batching.max_tokens else None
        return Plan(
            order, remaining, batching, self.window, lengths, has_filler=isinstance(self._units, Rows)
        )
