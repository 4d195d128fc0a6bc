"""Tables that no format has claimed. To read them as plain text would be wrong, and so would a guess."""

import re
from collections import Counter

from ..errors import FormatError, excerpt
from .sample import Sample, has_extension

FEWEST_ROWS = 3
VECTORS_LOOKED_AT = 10
AGREEMENT = 0.9  # the share of rows that must have one shape
_AS_TEXT = "or give --from text to read each line as a sentence"
_TAG = re.compile(r"[A-Z][-+|=:$\w]*(?<![a-z]{2})|[BI]-\S+|[^\w\s]{1,2}|[a-z]")
_VECTOR = re.compile(r"\S+( -?\d+(\.\d+)?(e-?\+?\d+)?){4,}+ ?")
_SUGGESTED = {2: "word,tag", 3: "word,tag,ner", 4: "word,lemma,tag,ner"}


def refuse_table(sample: Sample) -> None:
    lines = [line for line in sample.lines if line and not line.startswith(("# ", "-DOCSTART-"))]
    if lines and re.match(r'\s*(\[\s*(\{\s*("|$)|$)|\{\s*$)', lines[0]) and '":' in "".join(lines[:4]):
        cause = "this is one JSON document, and no corpus; `jq -c '.[]'` turns an array into JSON Lines"
        raise FormatError(cause, sample.name)
    is_named = has_extension(sample.name, (".csv", ".tsv"))
    is_unfilled = all(line.endswith((" _", "\t_")) for line in lines)
    fewest = 1 if is_named or is_unfilled else 2 if all("\t" in line for line in lines) else FEWEST_ROWS
    if len(lines) >= fewest and (
        table := _vectors(lines) or _unnamed_columns(lines) or _separated_values(lines, is_named)
    ):
        raise FormatError(f"{table}, {_AS_TEXT}", sample.name)
    if lines and has_extension(sample.name, (".conll",)):
        cause = (
            f"the name suggests columns, but the rows fit no known layout (the first is {excerpt(lines[0])})"
        )
        raise FormatError(f"{cause}; name them, as in --columns word,tag, {_AS_TEXT}", sample.name)


def _vectors(lines: list[str]) -> str | None:
    rows = lines[1:VECTORS_LOOKED_AT]  # the first line may give the sizes
    is_even = len({row.count(" ") for row in rows}) == 1
    if is_even and all(map(_VECTOR.fullmatch, rows)) and any("." in row.partition(" ")[2] for row in rows):
        return "these are word vectors, and no corpus; `recordio embeddings` reads them"
    return None


def _unnamed_columns(lines: list[str]) -> str | None:
    rows = _agreeing([line.strip(" \t").split("\t") for line in lines])
    if rows and sum(any(" " in cell.strip() for cell in row) for row in rows) > len(rows) / 2:
        return f"this is a table of {len(rows[0])} columns (TSV), and no corpus; cut out the column of text"
    if not rows:
        rows = _agreeing([line.split() for line in lines])
        columns = list(zip(*rows, strict=True))
        # Prose made from a template may have `I` or `a` in the same place on every line.
        varied = [column for column in columns[1:-1] if len({cell for cell in column if cell[1:]}) > 1]
        if not any(map(_is_annotation, varied + columns[-1:])):
            return None
    count = len(rows[0])
    example = _SUGGESTED.get(count) or ",".join(["word", *["_"] * (count - 2), "tag"])
    found = (
        f"the rows have {count} columns, and nothing says what they hold (the first is {excerpt(lines[0])})"
    )
    return f"{found}; name them, as in --columns {example}"


def _is_annotation(column: tuple[str, ...]) -> bool:
    """Whether it is unfilled, or has tags, which repeat and are unlike the full stops of tokenised prose."""
    if column.count("_") >= AGREEMENT * len(column):
        return True
    cells = [cell for cell in column if cell == "_" or _TAG.fullmatch(cell)]
    tags = [cell for cell in cells if cell[0].isalpha() or cell == "_"]
    is_even = len(column) >= 2 * FEWEST_ROWS and len(cells) >= AGREEMENT * len(column)
    return is_even and len(tags) > len(cells) / 2 and len(set(tags)) < len(tags)


def _separated_values(lines: list[str], is_named: bool) -> str | None:
    import csv

    for separator in ",;":
        try:
            rows = _agreeing(list(csv.reader(lines, delimiter=separator)))
        except csv.Error:
            continue
        # In prose a space follows the mark, or else it stands in a number or at the end of the line.
        like_prose = sum(row[1][:1] in ("", " ") or bool(re.match(r"\d{3} ", row[1])) for row in rows)
        if (
            rows
            and (is_named or like_prose < len(rows) / 2)
            and not any(row[0].endswith(" ") for row in rows[:1])
        ):
            advice = "save the text column alone, or a row for each word with tabs between the columns"
            return f"this is a CSV table of {len(rows[0])} columns, and no corpus; {advice}"
    return None


def _agreeing(rows: list[list[str]]) -> list[list[str]]:
    """The rows that have the usual number of cells, if nearly all do and it is more than one. One title may differ."""
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    enough = count >= AGREEMENT * len(rows) or (
        count == len(rows) - 1 >= FEWEST_ROWS and len(rows[0]) != width
    )
    return [row for row in rows if len(row) == width] if width > 1 and enough else []
