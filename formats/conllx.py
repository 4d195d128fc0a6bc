"""The ten columns of the CoNLL shared tasks of 2006 and 2007."""

import re

from recordio import ColumnFormat, Confidence, Sample, register_format

_PROJECTIVE_ROW = re.compile(r"\d+(\t[^\t]+){5}\t(\d+|_)\t[^\t]+\t\d+\t[^\t]+")


@register_format
class Conllx(ColumnFormat):
    """Every cell, with the last two as the columns PHEAD and PDEPREL."""

    name = "conllx"
    extensions = (".conllx",)
    columns = ("id", "word", "lemma", "category", "tag", "feats", "head", "label", "PHEAD", "PDEPREL")
    words_only = True

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        return (
            Confidence.CERTAIN if _PROJECTIVE_ROW.fullmatch(sample.first_line) else super().recognise(sample)
        )
