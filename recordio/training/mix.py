"""Mix: several datasets that a Loader draws from in given shares."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from numbers import Real
from operator import add
from typing import Literal

from ..dataset import Dataset
from ..errors import UsageError, check_choice, check_number, excerpt
from ..storage import Places
from .datasets import message_of


class Mix:
    """Named `sources`, each a Dataset or its files, for a Loader or `Vocabulary.build`.

    `weights` has each name's share of the records, or with `by="tokens"` of the tokens. Without it, shares follow
    the sources' sizes to the power 1 / `temperature`. An epoch has `epoch_size` records, or rows if they are
    packed: by default, as many as all the sources hold.
    """

    def __init__(
        self,
        sources: Mapping[str, Dataset | Places],
        weights: Mapping[str, float] | None = None,
        *,
        by: Literal["records", "tokens"] = "records",
        temperature: float | None = None,
        epoch_size: int | None = None,
    ) -> None:
        if not isinstance(sources, Mapping) or not sources or not all(isinstance(n, str) for n in sources):
            raise UsageError('sources is a dict from names to datasets, such as {"web": web, "code": code}')
        check_choice("by", by, ("records", "tokens"))
        if weights is not None and temperature is not None:
            raise UsageError("give weights or a temperature, not both")
        if temperature is not None and not (_is_number(temperature) and temperature > 0):
            raise UsageError(f"temperature is {excerpt(repr(temperature))}; it must be a number above 0")
        self.names = list(sources)
        self.weights = None if weights is None else _checked_weights(weights, self.names)
        self.by, self.temperature = by, temperature
        self.epoch_size = None if epoch_size is None else check_number("epoch_size", epoch_size, 1)
        self.sources = {
            name: data if isinstance(data, Dataset) else Dataset(data) for name, data in sources.items()
        }

    def __repr__(self) -> str:
        return f"<Mix of {', '.join(self.names)}, by {self.by}>"

    def joined(self) -> Dataset:
        """The sources end to end, as bytes."""
        return reduce(add, (data.as_bytes() for data in self.sources.values()))

    def find_message(self) -> str:
        """How to read all the sources' records."""
        names = {message_of(data): name for name, data in self.sources.items() if len(data)}
        if "Sentence" in names and len(names) > 1:
            other = next(name for message, name in names.items() if message != "Sentence")
            cause = f"the source {names['Sentence']!r} has Sentences, and {other!r} has Examples"
            raise UsageError(f"{cause}; convert one, so that they have the same fields")
        return max(names, default="Sentence")  # every Example can be read as a SequenceExample

    def shares(self, sizes: Sequence[int]) -> list[float]:
        """Each source's share, which add up to 1, if the sources have these sizes."""
        if self.weights is not None:
            weights = [self.weights[name] for name in self.names]
        else:
            power = 1 / (self.temperature or 1)
            weights = [(size / max(sizes)) ** power if size else 0.0 for size in sizes]
        for name, weight, size in zip(self.names, weights, sizes, strict=True):
            if not size and (weight or not any(sizes)):
                raise UsageError(
                    f"the source {name!r} has nothing to draw; remove it, or give it the weight 0"
                )
        return [weight / math.fsum(weights) for weight in weights]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _checked_weights(weights: Mapping[str, float], names: list[str]) -> dict[str, float]:
    if not isinstance(weights, Mapping) or weights.keys() != set(names):
        raise UsageError(f"weights is a dict with a number for each of {', '.join(names)}, and no others")
    for name, weight in weights.items():
        if not (_is_number(weight) and 0 <= weight < math.inf):
            raise UsageError(
                f"the weight of {name!r} is {excerpt(repr(weight))}; it must be a number, at least 0"
            )
    if not any(weights.values()):
        raise UsageError("all the weights are 0; one must be more")
    return {name: float(weights[name]) for name in names}
