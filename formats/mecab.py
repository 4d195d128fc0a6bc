"""What MeCab and vibrato print, and train on: surface, tab and features, and `EOS` after each sentence."""

import re

from recordio import ColumnFormat, Confidence, FormatError, Sample, register_format
from recordio.documents import Source


@register_format
class Mecab(ColumnFormat):
    """Each surface as `word`, and its features, as they are, as `feats`."""

    name = "mecab"
    extensions = (".mecab",)
    columns = ("word", "feats")
    comments = False
    placeholder = False
    empty_cells = True
    spaced_text = False
    terminator = "EOS"

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        rows = 0
        for line in filter(None, sample):
            if line == "EOS" and rows:
                return Confidence.CERTAIN
            if line != "EOS" and line.count("\t") != 1:
                break
            rows += line != "EOS"
        if re.search(rb"\nEOS[ \t\r]*(\n|$)", sample.data) and sample.mostly(r"EOS\s*$|[^\t]*\t[^\t]*\t*$"):
            return max(Confidence.LIKELY, super().recognise(sample))  # and its damage is to be reported
        return super().recognise(sample)

    def for_input(self, source: Source) -> ColumnFormat:
        for sample in source.samples():
            if "EOS" in sample.lines:
                return self
        if "EOS\t" in sample.lines:  # which would be a token, and make one sentence of the whole file
            cause = "a tab follows EOS, as when a spreadsheet has saved the file; remove those tabs"
            raise FormatError(cause, line=sample.lines.index("EOS\t") + 1)
        return self
