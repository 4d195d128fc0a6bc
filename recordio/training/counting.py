"""Counting terms: the pass over the records, and how terms are folded and ranked."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, cast

from ..columns import BadRow, Request, message_kind, read_columns
from ..errors import UsageError, check_number
from ..jobs.sources import Sources
from ..kernels.training.sentence_cells import INTEGER_FIELDS
from ..kernels.training.strings import Strings, Tally
from ..records import RecordBlock

Lowercase = bool | Literal["ascii"]
Ranking = list[tuple[bytes, int]]

_NINES = bytes.maketrans(b"012345678", b"999999999")


class Folding(NamedTuple):
    """What is done to a value before it is counted or looked up."""

    lowercase: Lowercase = False
    digits: bool = False

    def apply(self, strings: Strings) -> Strings:
        if self.lowercase is True:
            strings = strings.lowered()
        if not self.digits and self.lowercase != "ascii":
            return strings
        text, offsets = strings.packed(b"")
        text = text.lower() if self.lowercase == "ascii" else text
        return Strings(text.translate(_NINES) if self.digits else text, offsets)


def make_folding(lowercase: Lowercase, fold_digits: bool) -> Folding:
    if lowercase not in (False, True, "ascii"):
        raise UsageError(f"lowercase is {lowercase!r}; choose from False, True and 'ascii'")
    return Folding(lowercase if lowercase == "ascii" else bool(lowercase), bool(fold_digits))


def strings_of(block: RecordBlock, message: str, fields: Sequence[str]) -> list[Strings]:
    """All the values of each field or bytes feature. May raise BadRow."""
    if message == "Sentence" and (numbers := [field for field in fields if field in INTEGER_FIELDS]):
        raise UsageError(
            f"{numbers[0]} holds integers, which need no vocabulary; give the Loader `int` for it"
        )
    columns, _ = read_columns(block, message, [Request(field, allows_gaps=True) for field in fields])
    return [cast(Strings, column.values) for column in columns]


def scan(
    sources: Sources,
    fields: Sequence[str],
    consume: Callable[[list[Strings]], object],
    jobs: int | None,
    message: str | None = None,
) -> None:
    """Decode `inputs` on `jobs` cores, and hand each block's values to `consume`, in order."""

    def work(block: RecordBlock) -> list[Strings]:
        try:
            return strings_of(block, message or message_kind(block), fields)
        except BadRow as bad:
            raise block.blame(bad.row, bad.error) from None

    sources.process(lambda source: work, consume, jobs)


def rank(tally: Tally, folding: Folding) -> Ranking:
    """The folded terms by falling count, and then in byte order."""
    strings, counts = tally.result()
    if folding != Folding():  # folding each distinct term is cheaper than folding each occurrence
        folded = Tally()
        folded.add_counted(folding.apply(strings), counts)
        strings, counts = folded.result()
    terms = strings.items()
    order = sorted(range(len(terms)), key=terms.__getitem__)
    order.sort(key=counts.__getitem__, reverse=True)
    return [(terms[index], counts[index]) for index in order]


def check_limits(min_count: int, max_size: int | None) -> None:
    check_number("min_count", min_count, 0)
    if max_size is not None:
        check_number("max_size", max_size, 1)


def most_frequent(ranking: Ranking, min_count: int, max_size: int | None) -> Ranking:
    return [entry for entry in ranking[:max_size] if entry[1] >= min_count]
