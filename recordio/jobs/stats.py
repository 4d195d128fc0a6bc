"""Statistics of corpora and record files."""

from collections import Counter
from functools import partial
from typing import Any

from ..kernels.messages.payloads import KINDS
from ..kernels.stats.record_counts import Census
from ..pipeline import Workers, process
from ..records import RecordBlock
from ..records.messages import kind_of_class
from ..storage import Sources
from .figures import MAX_DISTINCT, MAX_DISTINCT_BYTES, Figures, feature_figures, sentence_figures, spread
from .inputs import Inputs


def stats(source: Sources, *, jobs: int | None = None, **reading: Any) -> dict[str, Any]:
    """What `recordio stats --json` prints, for record files and corpora. Keywords are `convert`'s for reading."""
    return stats_of_inputs(Inputs.of(source, **reading), jobs)


def stats_of_inputs(inputs: Inputs, jobs: int | None) -> Figures:
    totals = _Totals()
    formats: dict[str, None] = {}
    with Workers(jobs) as workers:
        for source in inputs:
            if not source.is_empty:
                formats[source.format.name] = None
                is_known = source.message is None or kind_of_class(source.message) in KINDS
                process(source, partial(totals.examine, look_inside=is_known), totals.add_lengths, workers)
    read = {"files": len(inputs.places), "formats": list(formats), "skipped": inputs.skipped}
    figures: Figures = read | totals.figures()
    inputs.refuse_total_loss(figures["records"])
    return figures


class _Totals:
    """A thread takes whichever census is idle. They are added up at the end, which no order affects."""

    def __init__(self) -> None:
        self._idle: list[Census] = []
        self._lengths: Counter[int] = Counter()

    def examine(self, block: RecordBlock, look_inside: bool) -> bytes:
        try:
            census = self._idle.pop()
        except IndexError:
            census = Census(MAX_DISTINCT, MAX_DISTINCT_BYTES)
        census.add(block.data, look_inside)
        lengths = census.sentences.lengths.take()
        self._idle.append(census)
        return lengths

    def add_lengths(self, lengths: bytes) -> None:
        self._lengths.update(memoryview(lengths).cast("q"))

    def figures(self) -> Figures:
        censuses = self._idle
        kinds = _settle({kind: sum(one.kinds[n] for one in censuses) for n, kind in enumerate(KINDS)})
        records, size = sum(kinds.values()), sum(one.total_size for one in censuses)
        smallest = min((one.smallest for one in censuses), default=0)
        largest = max((one.largest for one in censuses), default=0)
        figures: Figures = {"records": records, "kinds": kinds, "bytes": size}
        figures["size"] = spread(smallest, largest, size, records)
        if "Sentence" in kinds:
            lengths = self._lengths + Counter({0: kinds["Sentence"] - self._lengths.total()})
            figures |= sentence_figures([one.sentences for one in censuses], lengths)
        if examples := kinds.get("Example") or kinds.get("SequenceExample"):
            figures |= feature_figures([one.examples for one in censuses], examples)
        return figures


def _settle(kinds: dict[str, int]) -> dict[str, int]:
    """An Example is a SequenceExample with no lists, and an empty payload is whatever most others are."""
    if kinds["SequenceExample"]:
        kinds["SequenceExample"] += kinds.pop("Example")
    undecided = kinds.pop("undecided")
    kinds[max(kinds, key=kinds.__getitem__) if any(kinds.values()) else "other"] += undecided
    return {kind: count for kind, count in kinds.items() if count}
