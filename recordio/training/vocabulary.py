"""Vocabulary: terms and their ids."""

from __future__ import annotations

import json
import os
import re
from array import array
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..dataset import Dataset
from ..documents.class_names import class_names
from ..errors import FormatError, UsageError, excerpt
from ..forking import cached_property
from ..jobs.sources import Sources
from ..kernels.base.terms import Terms, pack, pick
from ..kernels.training.sentence_cells import MISSING_INTEGER
from ..kernels.training.strings import Lookup, Strings, Tally
from ..storage import Place, Places, name_of
from ..streams import Output, open_stream
from .counting import Lowercase, Ranking, check_limits, make_folding, most_frequent, rank, scan, strings_of
from .datasets import message_of, read_all
from .mix import Mix
from .term_maps import parse_term_map

IGNORED = MISSING_INTEGER  # PyTorch's losses pass over this target
PADDING_ID = 0
UNKNOWN_ID = 1
RESERVED_TERMS = ("<pad>", "<unk>")
NOT_FOUND = -1  # from `ids_of`, in a closed vocabulary

FILE_FORMAT = "recordio vocabulary"
FILE_VERSION = 1
MAX_FILE_SIZE = 1 << 30


class UnknownTermError(FormatError, KeyError):
    """A closed vocabulary has no id for a value."""


class Vocabulary:
    """Terms in id order. Id 0 pads and id 1 is any unknown value, unless it is `closed`, as labels are.

    `lowercase` ("ascii" for A to Z only) and `fold_digits` (0 to 8 become 9) apply to every look-up.
    """

    def __init__(
        self,
        terms: Iterable[str | bytes],
        *,
        closed: bool = False,
        lowercase: Lowercase = False,
        fold_digits: bool = False,
    ) -> None:
        self.closed = bool(closed)
        self.reserved = 0 if closed else len(RESERVED_TERMS)
        self._folding = make_folding(lowercase, fold_digits)
        self._counts: list[int] | None = None
        strings = self._folding.apply(_pack(terms))
        self._table = Terms(len(strings))
        numbers = self._table.add_packed(*strings.packed(b""))
        if self._table.find_term(b"") >= 0:
            raise UsageError("a term is empty, which stands for a missing value")
        if len(self._table) < len(strings):
            again = next(place for place, number in enumerate(numbers) if number != place)
            raise UsageError(f"the term {excerpt(strings.item(again))} is listed twice")

    @classmethod
    def build(
        cls,
        data: Dataset | Mix | Places | Sources,
        field: str = "word",
        *,
        min_count: int = 1,
        max_size: int | None = None,
        closed: bool = False,
        lowercase: Lowercase = False,
        fold_digits: bool = False,
        default: str | bytes | None = None,
        jobs: int | None = None,
    ) -> Self:
        """The values of a Sentence field or a bytes feature, by falling count and then in byte order.

        `max_size` does not count the reserved ids. `default` is counted for each token that has no value.
        `jobs` threads decode, by default one for each core; the result does not depend on it.
        """
        check_limits(min_count, max_size)
        folding = make_folding(lowercase, fold_digits)
        tally = Tally()

        def count(columns: list[Strings]) -> None:
            tally.add(columns[0] if default is None else Strings(*columns[0].packed(as_bytes(default))))

        if isinstance(data, Dataset | Mix):
            message = data.find_message() if isinstance(data, Mix) else message_of(data)
            whole = data.joined() if isinstance(data, Mix) else data
            read_all(whole, lambda block: strings_of(block, message, [field]), count, jobs)
        else:
            scan(data if isinstance(data, Sources) else Sources.of(data), [field], count, jobs)
        if not len(tally):
            raise FormatError(f"no record has a value for {field!r}, so there are no terms to number")
        ranking = most_frequent(rank(tally, folding), min_count, max_size)
        return cls._of(*_unzip(ranking), closed, lowercase, fold_digits)

    @classmethod
    def of_classes(cls, source: Places, field: str) -> Self:
        """The closed vocabulary that numbers a field's classes as Hugging Face's metadata or a TFDS folder does."""
        for opened in Sources.of(source):
            if names := class_names(opened.format, opened.name, field):
                return cls(names, closed=True)
            raise FormatError(f"this has no names for the classes of {field!r}", opened.name)
        raise UsageError("name a file or folder to take the classes from")

    @classmethod
    def load(
        cls,
        source: Place,
        *,
        min_count: int = 1,
        max_size: int | None = None,
        closed: bool | None = None,
        lowercase: Lowercase | None = None,
        fold_digits: bool | None = None,
    ) -> Self:
        """Read what `save` wrote, or a term map of SyntaxNet or `recordio vocab`.

        A saved vocabulary knows its settings. A map is open; `lcword-map` is in ASCII lower case; and an open
        map whose only digit is 9 has its digits folded. The keywords override all that.
        """
        check_limits(min_count, max_size)
        name, text = name_of(source), _read_text(source)
        if text.lstrip().startswith("{"):
            terms, counts, found = _parse_saved(text, name)
        else:
            terms, counts = _unzip(parse_term_map(text, name))
            digits = set(re.findall(rb"\d", b"".join(terms)))
            in_lower_case = os.path.basename(name).startswith("lcword-map")
            found = (False, "ascii" if in_lower_case else False, digits == {b"9"} and not closed)
        given = (closed, lowercase, fold_digits)
        settings: list[Any] = [old if new is None else new for old, new in zip(found, given, strict=True)]
        make_folding(*settings[1:])
        if counts and min(counts) < min_count:
            terms, counts = _unzip(most_frequent(list(zip(terms, counts, strict=True)), min_count, max_size))
        try:
            return cls._of(terms[:max_size], counts and counts[:max_size], *settings)
        except UsageError as error:
            raise FormatError(error.cause, name) from None

    @classmethod
    def _of(
        cls, terms: list[Any], counts: list[int] | None, closed: bool, lowercase: Lowercase, fold_digits: bool
    ) -> Self:
        vocabulary = cls(terms, closed=closed, lowercase=lowercase, fold_digits=fold_digits)
        vocabulary._counts = counts
        return vocabulary

    def save(self, destination: Place) -> None:
        """Write the terms, counts and settings as JSON."""
        content = {"format": FILE_FORMAT, "version": FILE_VERSION, "closed": self.closed}
        content |= {"lowercase": self.lowercase, "fold_digits": self.fold_digits}
        content |= {"terms": self._terms[self.reserved :], "counts": self._counts}
        with Output(destination) as out:  # bytes that are not UTF-8 become JSON's escapes of lone surrogates
            out.write(json.dumps(content, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n")

    @property
    def lowercase(self) -> Lowercase:
        return self._folding.lowercase

    @property
    def fold_digits(self) -> bool:
        return self._folding.digits

    @property
    def padding_id(self) -> int:
        return IGNORED if self.closed else PADDING_ID

    @property
    def counts(self) -> list[int] | None:
        """How often each id's term was seen (0 for reserved ids), or None if the terms were not counted."""
        return None if self._counts is None else [0] * self.reserved + self._counts

    def __len__(self) -> int:
        return self.reserved + len(self._table)

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __contains__(self, term: object) -> bool:
        return isinstance(term, str | bytes) and self._find(term) >= 0

    def __getitem__(self, term: str | bytes) -> int:
        number = self._find(term)
        if number < 0 and self.closed:
            raise self.unknown(as_bytes(term))
        return UNKNOWN_ID if number < 0 else number + self.reserved

    def __eq__(self, other: object) -> bool:
        """Whether both give the same ids."""
        if not isinstance(other, Vocabulary):
            return NotImplemented
        return (self.closed, self._folding, self._terms) == (other.closed, other._folding, other._terms)

    def __hash__(self) -> int:
        return hash((self.closed, self._folding, len(self)))

    def __repr__(self) -> str:
        return f"<Vocabulary: {len(self)} ids, {'closed' if self.closed else 'open'}>"

    def encode(self, terms: Iterable[str | bytes]) -> NDArray[np.int64]:
        """The ids that a Loader would give. An empty string is a missing value."""
        strings = _pack(terms)
        ids = self.ids_of(strings)
        if self.closed and NOT_FOUND in ids:
            raise self.unknown(strings.item(ids.index(NOT_FOUND)))
        return np.frombuffer(ids, np.int64)

    def decode(self, ids: ArrayLike) -> list[str]:
        """The term of each id of one sequence. Padding, -100 too, becomes `<pad>`."""
        numbers: Any = ids
        numbers = numbers.tolist() if hasattr(numbers, "tolist") else numbers
        return pick(self._terms, numbers, self._decode_other)

    def ids_of(self, strings: Strings, unknown: int | None = None) -> array[int]:
        """`encode` for the Loader, which chooses the `unknown` id, or finds the record of a NOT_FOUND itself."""
        usual, missing = (NOT_FOUND, IGNORED) if self.closed else (UNKNOWN_ID, UNKNOWN_ID)
        unknown = usual if unknown is None else unknown
        return self._lookup.ids(self._folding.apply(strings), self.reserved, unknown, missing)

    def unknown(
        self, term: bytes, what: str = "the value", otherwise: str = "or leave it open"
    ) -> UnknownTermError:
        advice = f"build it from all the data that it will meet, {otherwise}"
        return UnknownTermError(f"{what} {excerpt(term)} is not in the closed vocabulary; {advice}")

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._table)

    @cached_property
    def _terms(self) -> list[str]:
        terms = (self._table.term(number) for number in range(len(self._table)))
        return [
            *RESERVED_TERMS[: self.reserved],
            *(term.decode("utf-8", "surrogateescape") for term in terms),
        ]

    def _decode_other(self, number: Any) -> str:
        if not hasattr(number, "__index__") or not (number == IGNORED or 0 <= number < len(self)):
            raise UsageError(f"expected ids from 0 to {len(self) - 1}, and got {excerpt(repr(number))}")
        return RESERVED_TERMS[PADDING_ID] if number == IGNORED else self._terms[number]

    def _find(self, term: str | bytes) -> int:
        folded = self._folding.apply(_pack([term])).item(0) if any(self._folding) else as_bytes(term)
        return self._table.find_term(folded)


def as_bytes(term: str | bytes) -> bytes:
    if isinstance(term, bytes):
        return bytes(term)
    if not isinstance(term, str):
        raise UsageError(
            f"a term is a str or bytes, not {type(term).__name__}; `decode` turns ids into terms"
        )
    try:
        return term.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return term.encode("utf-8", "surrogatepass")


def _pack(terms: Iterable[str | bytes]) -> Strings:
    if isinstance(terms, (str, bytes)):
        raise UsageError(f"expected a list of terms, not the one string {excerpt(terms)}")
    text, offsets = pack(terms, as_bytes)
    return Strings(text, offsets.tobytes())


def _unzip(ranking: Ranking) -> tuple[list[Any], list[int]]:
    return [term for term, _ in ranking], [count for _, count in ranking]


def _read_text(source: Place) -> str:
    with open_stream(source) as stream:
        if (stream.size or 0) > MAX_FILE_SIZE or stream.want(MAX_FILE_SIZE + 1):
            raise FormatError("this is over 1 GiB, so it is no vocabulary", stream.name)
        content = stream.read(stream.available)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        cause = f"byte 0x{error.object[error.start]:02X} is not UTF-8; save the vocabulary as UTF-8"
        raise FormatError(cause, stream.name, line=error.object.count(b"\n", 0, error.start) + 1) from None


def _parse_saved(text: str, name: str) -> tuple[list[Any], list[int] | None, tuple[bool, Lowercase, bool]]:
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = f"this is no complete JSON: {getattr(error, 'msg', error)}"
        raise FormatError(cause, name, line=getattr(error, "lineno", None)) from None
    if saved.get("format") != FILE_FORMAT:
        raise FormatError(
            f"this JSON lacks the format {FILE_FORMAT!r} that `save` writes; pass its terms to Vocabulary()",
            name,
        )
    if saved.get("version") != FILE_VERSION:
        version = excerpt(repr(saved.get("version")))
        raise FormatError(f"this vocabulary has the version {version}; upgrade recordio to read it", name)
    terms, counts = saved.get("terms"), saved.get("counts")
    closed, lowercase, digits = saved.get("closed"), saved.get("lowercase"), saved.get("fold_digits")
    if not (
        _is_list_of(terms, str)
        and (counts is None or (_is_list_of(counts, int) and len(counts) == len(terms)))
        and _is_list_of([closed, digits, lowercase != "ascii" and lowercase], bool)
    ):
        raise FormatError("this vocabulary's terms, counts or settings are damaged", name)
    return terms, counts, (closed, lowercase, digits)


def _is_list_of(items: object, kind: type) -> bool:
    return isinstance(items, list) and set(map(type, items)) <= {kind}
