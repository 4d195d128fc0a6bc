"""SyntaxNet's training data for a word segmenter: rows of a word, a tab, and SPACE or NO_SPACE."""

from recordio import Confidence, KernelFormat, Sample, register_format
from recordio.kernels.formats.syntaxnet_lines import SegmentParser
from recordio.kernels.messages.renderer import Renderer

from .conll_sentence import ConllSentence


@register_format
class SegmentTrainData(KernelFormat):
    """A token for each character, whose break_level marks the words. Written as conll-sentence."""

    name = "segment-train-data"
    record = "block"
    keeps = ConllSentence().keeps

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        if sample.first_row.partition("\t")[2] in ("SPACE", "NO_SPACE"):
            return Confidence.CERTAIN
        return Confidence.LIKELY if sample.mostly(r"(?i)[^\t]*\t(NO_)?SPACE\s*$") else Confidence.NO

    def parser(self) -> SegmentParser:
        return SegmentParser()

    def renderer(self) -> Renderer:
        return ConllSentence().renderer()
