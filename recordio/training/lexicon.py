"""SyntaxNet's lexicon: a term map for each kind of term in a corpus, and the category of each tag."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..errors import warn
from ..jobs.sources import Sources
from ..kernels.training.strings import Strings, Tally
from ..storage import refuse_overlap
from ..storage.folders import check_output_folder, output_folder
from ..streams import Output
from .counting import Folding, Ranking, most_frequent, rank, scan
from .term_maps import render_term_map

FIELDS = ("word", "tag", "category", "label")
TAG_TO_CATEGORY = "tag-to-category"
MAPS = ("word-map", "lcword-map", "tag-map", "category-map", "label-map", "char-map", "char-ngram-map")


class Lexicon:
    """Counts the words, tags, categories and labels. Everything else follows from the distinct words."""

    def __init__(self) -> None:
        self.tallies = {field: Tally() for field in FIELDS}
        self.categories: dict[bytes, bytes] = {}

    def add(self, columns: list[Strings]) -> None:
        for tally, strings in zip(self.tallies.values(), columns, strict=True):
            tally.add(strings)
        if len(self.tallies["tag"]) > len(self.categories):
            for tag, category in zip(columns[1].items(), columns[2].items(), strict=True):
                if tag:
                    self.categories.setdefault(tag, category)

    def merge(self, later: "Lexicon") -> None:
        for field, tally in self.tallies.items():
            tally.add_counted(*later.tallies[field].result())
        self.categories = later.categories | self.categories

    def __getstate__(self) -> Any:
        results = {field: tally.result() for field, tally in self.tallies.items()}
        return {
            field: (terms.packed(b""), counts) for field, (terms, counts) in results.items()
        }, self.categories

    def __setstate__(self, state: Any) -> None:
        counted, self.categories = state
        self.tallies = {field: Tally() for field in FIELDS}
        for field, (packed, counts) in counted.items():
            self.tallies[field].add_counted(Strings(*packed), counts)

    def maps(self, min_count: int, max_size: int | None, ngrams: int, boundaries: bool) -> dict[str, Ranking]:
        """The limits apply to the two maps of words."""
        words = rank(self.tallies["word"], Folding(digits=True))
        lower_case = rank(self.tallies["word"], Folding("ascii", digits=True))
        maps = {
            name: most_frequent([entry for entry in ranking if b" " not in entry[0]], min_count, max_size)
            for name, ranking in (("word-map", words), ("lcword-map", lower_case))
        }
        maps |= {f"{field}-map": rank(self.tallies[field], Folding()) for field in FIELDS[1:]}
        maps["char-map"] = _ngrams(words, 1, False)
        if ngrams:
            maps["char-ngram-map"] = _ngrams(words, ngrams, boundaries)
        return {name: _writable(name, ranking) for name, ranking in maps.items()}

    def tag_to_category(self) -> bytes:
        pairs = [pair for pair in sorted(self.categories.items()) if _fits_a_line(b"".join(pair), b"\t\n")]
        if len(pairs) < len(self.categories):
            warn(f"{TAG_TO_CATEGORY} leaves out tags and categories that hold a tab or a line break")
        return b"".join(b"%b\t%b\n" % pair for pair in pairs)


def write_lexicon(
    sources: Sources,
    folder: str,
    *,
    min_count: int = 1,
    max_size: int | None = None,
    ngrams: int = 0,
    boundaries: bool = False,
    overwrite: bool = False,
    jobs: int | None = None,
    executor: Any = None,
) -> dict[str, int]:
    """Write the lexicon of `inputs`, and return the number of terms in each map."""
    check_output_folder(folder, overwrite)
    refuse_overlap(sources.all_read, [os.path.join(folder, name) for name in (*MAPS, TAG_TO_CATEGORY)])
    shares = sources.map_shares(_count, jobs, executor)
    lexicon = next(shares)
    for share in shares:
        lexicon.merge(share)
    sources.refuse_total_loss(len(lexicon.tallies["word"]))
    maps = lexicon.maps(min_count, max_size, ngrams, boundaries)
    files = {name: render_term_map(ranking) for name, ranking in maps.items()}
    with output_folder(folder, overwrite=overwrite, stale=MAPS) as draft:
        for name, content in (files | {TAG_TO_CATEGORY: lexicon.tag_to_category()}).items():
            with Output(os.path.join(draft, name)) as out:
                out.write(content)
    return {name: len(ranking) for name, ranking in maps.items()}


def _count(sources: Sources, jobs: int | None) -> Lexicon:
    lexicon = Lexicon()
    scan(sources, FIELDS, lexicon.add, jobs, "Sentence")
    return lexicon


def _ngrams(words: Ranking, longest: int, boundaries: bool) -> Ranking:
    """Runs of up to `longest` characters, none of them a space. A word's ends may be marked `^ ` and ` $`."""
    by_count: dict[int, Counter[str]] = {}
    for encoded, count in words:  # most words share their count, and Counter.update counts in C
        word = encoded.decode("utf-8", "surrogateescape")
        runs = word if longest == 1 and not boundaries else _runs(word, longest, boundaries)
        by_count.setdefault(count, Counter()).update(runs)
    totals: Counter[bytes] = Counter()
    for count, runs in by_count.items():
        for run, times in runs.items():
            totals[run.encode("utf-8", "surrogateescape")] += count * times
    del totals[b" "]
    return sorted(totals.items(), key=lambda entry: (-entry[1], entry[0]))


def _runs(word: str, longest: int, boundaries: bool) -> Iterable[str]:
    for start in range(len(word)):
        for end in range(start + 1, min(start + longest, len(word)) + 1):
            run = word[start:end]
            if " " not in run:
                yield "^ " * (boundaries and start == 0) + run + " $" * (boundaries and end == len(word))


def _writable(name: str, ranking: Ranking) -> Ranking:
    kept = [entry for entry in ranking if _fits_a_line(entry[0], b"\n")]
    if len(kept) < len(ranking):
        warn(f"{name} leaves out {len(ranking) - len(kept)} terms that hold a line break or are not UTF-8")
    return kept


def _fits_a_line(text: bytes, delimiters: bytes) -> bool:
    return text.translate(None, delimiters) == text and text.decode(errors="ignore").encode() == text
