"""SyntaxNet's term-frequency maps: the number of terms, and then a line `term count` for each, by rank."""

from ..errors import FormatError, TruncatedError, excerpt
from .counting import Ranking

MAX_DIGITS = 18


def render_term_map(ranking: Ranking) -> bytes:
    """No term may hold a line feed."""
    return b"%d\n" % len(ranking) + b"".join(b"%b %d\n" % entry for entry in ranking)


def parse_term_map(text: str, name: str) -> Ranking:
    lines = [(number, line.rstrip(" \t\r")) for number, line in enumerate(text.split("\n"), 1)]
    lines = [entry for entry in lines if entry[1]]
    first, heading = lines[0] if lines else (1, "")
    heading = heading.lstrip(" \t\r")
    if not _is_number(heading):
        hint = " (its lines end in CR alone)" if "\r" in heading else ""
        cause = f"a term map starts with its number of terms, and this starts with {excerpt(heading)}{hint}"
        raise FormatError(f"{cause}; for a plain list of terms, use Vocabulary(terms)", name, line=first)
    counts: dict[str, int] = {}
    previous = 10**MAX_DIGITS
    for number, line in lines[1:]:
        term, _, count = line.rpartition(" ")  # a term may hold spaces
        if not term or not _is_number(count) or int(count) < 1:
            cause = f"expected a term, a space and a count of at least 1, not {excerpt(line)}"
            raise FormatError(cause, name, line=number)
        if term in counts:
            raise FormatError(f"the term {excerpt(term)} is listed twice", name, line=number)
        if int(count) > previous:
            cause = f"the count rises from {previous} to {count}; the most frequent terms must come first"
            raise FormatError(cause, name, line=number)
        previous = counts[term] = int(count)
    if len(counts) != int(heading):
        kind = TruncatedError if len(counts) < int(heading) else FormatError
        raise kind(f"this line announces {int(heading)} terms, and {len(counts)} follow", name, line=first)
    return [(term.encode(), count) for term, count in counts.items()]


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= MAX_DIGITS
