"""CoNLL-U, the format of Universal Dependencies."""

import re

from recordio import ColumnFormat, Confidence, Sample, register_format
from recordio.documents.columns import CONLLU_COLUMNS, declared_columns

_ROW = re.compile(r"(1|1-\d+|0\.1)(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}")
# A file with mostly these is meant to be CoNLL-U, and its damage is to be reported.
_DAMAGED = r'"?#|\d+([-.]\d+)?(\t[^\t]*){9}\t*$'
_WITHOUT_HEAD = r"\d+(\t[^\t]*){5}\t[A-Za-z]"  # ten columns of another kind, such as Frog's
_ALL_BUT_DELIMITERS = bytes(range(256)).translate(None, b"\t\n")


@register_format
class Conllu(ColumnFormat):
    """Everything: a valid file comes back byte for byte."""

    name = "conllu"
    extensions = (".conllu",)
    columns = tuple(CONLLU_COLUMNS.values())
    declaration = " ".join(CONLLU_COLUMNS)

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        declared = declared_columns(sample.first_line)
        if declared and " ".join(declared).upper() != cls.declaration:
            return Confidence.NO  # CoNLL-U Plus
        if _has_further_cells(sample):
            return super().recognise(sample)
        if _ROW.fullmatch(sample.first_row):
            # CoNLL-X has no comments, and its ninth column, PHEAD, may hold a number, which DEPS may not.
            is_conllx = sample.first_row == sample.first_line and sample.first_row.split("\t")[8].isdecimal()
            return Confidence.LIKELY if is_conllx else Confidence.CERTAIN
        has_rows = re.search(rb"(?m)^\d+(\t[^\t\n]*){9}", sample.data)
        is_other = sample.first_row.startswith("0\t") or (has_rows and sample.mostly(_WITHOUT_HEAD))
        if has_rows and not is_other and sample.mostly(_DAMAGED):
            return max(Confidence.LIKELY, super().recognise(sample))
        return super().recognise(sample)


def _has_further_cells(sample: Sample) -> bool:
    """Whether whole sentences have more than ten columns, as in the Universal PropBanks."""
    if b"\t" * 10 not in sample.data.translate(None, _ALL_BUT_DELIMITERS):
        return False
    rows = [line for line in sample.lines if line[:1].isdigit()]
    wide = [row for row in rows if row.count("\t") >= 10]
    is_filled = any(row.startswith("1\t") and row.rstrip("\t").count("\t") >= 10 for row in wide)
    return is_filled and len(wide) > max(1, len(rows) / 4)
