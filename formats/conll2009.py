"""CoNLL-2009: gold and predicted syntax, and a column of semantic roles for each predicate of the sentence."""

import re

from recordio import ColumnFormat, Confidence, Sample, register_format

_ROW = re.compile(r"1(\t[^\t]+){5}\t(?!\d+\t)[^\t]+\t[^\t]+(\t(\d+|_)){2}(\t[^\t]+){2}\t[Y_]\t[^\t]")


@register_format
class Conll2009(ColumnFormat):
    """Every cell: the predicted columns, FILLPRED and PRED by name, and the roles as `argument`."""

    name = "conll2009"
    extensions = (".conll2009", ".conll09")
    columns = (
        *("id", "word", "lemma", "PLEMMA", "tag", "PPOS", "feats", "PFEAT"),
        *("head", "PHEAD", "label", "PDEPREL", "FILLPRED", "PRED", "argument"),
    )
    words_only = True

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        if _ROW.match(sample.first_row) and "global.columns" not in sample.first_line:
            return Confidence.CERTAIN
        return super().recognise(sample)
