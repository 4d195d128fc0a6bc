"""What MeCab and vibrato print, and train on: surface, tab and features, and `EOS` after each sentence."""

from recordio import ColumnFormat, Confidence, Sample, register_format


@register_format
class Mecab(ColumnFormat):
    """Each surface as `word`, and its features, as they are, as `feats`."""

    name = "mecab"
    extensions = (".mecab",)
    columns = ("word", "feats")
    comments = False
    placeholder = False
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
        lines = [line for line in sample.lines if line]
        if "EOS" in lines and 2 * sum(line.count("\t") == 1 for line in lines) >= len(lines):
            return max(Confidence.LIKELY, super().recognise(sample))  # and its damage is to be reported
        return super().recognise(sample)
