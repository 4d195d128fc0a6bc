"""CoNLL-U, the format of Universal Dependencies."""

import re

from recordio import ColumnFormat, Confidence, Sample, register_format
from recordio.documents.columns import CONLLU_COLUMNS, declared_columns

_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]+){9}")
# A file with these is meant to be CoNLL-U, and its damage is to be reported, not read as plain text.
_DAMAGED = re.compile(
    r'"?#\s*(sent_id|text)\s*=|\d+([-.]\d+)?(\t[^\t]*){5}|\d+([ \t]+\S+){5}[ \t]+(\d+|_)([ \t]+\S+){3}[ \t]*$'
)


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
        if _ROW.fullmatch(sample.first_row):
            # CoNLL-X has no comments, and its ninth column, PHEAD, may hold a number, which DEPS may not.
            is_conllx = sample.first_row == sample.first_line and sample.first_row.split("\t")[8].isdecimal()
            return Confidence.LIKELY if is_conllx else Confidence.CERTAIN
        if any(map(_DAMAGED.match, sample.lines)):
            return max(Confidence.LIKELY, super().recognise(sample))
        return super().recognise(sample)
