"""CoNLL-U, the format of Universal Dependencies."""

import re

from recordio import ColumnFormat, Confidence, Sample, register_format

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
    columns = ("id", "word", "lemma", "category", "tag", "feats", "head", "label", "deps", "misc")
    declaration = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        first_row = next((line for line in sample.lines if line and line[0] != "#"), "")
        if _ROW.fullmatch(first_row):
            return Confidence.CERTAIN
        if any(map(_DAMAGED.match, sample.lines)):
            return max(Confidence.LIKELY, super().recognise(sample))
        return super().recognise(sample)
