"""Plain text, one sentence a line."""

from recordio import Confidence, KernelFormat, Sample, register_format
from recordio.kernels.formats.plain_text import LineParser, LineRenderer


@register_format
class Text(KernelFormat):
    """Each line, exactly, with tokens split at spaces and tabs."""

    name = "text"
    extensions = (".txt", ".text")
    keeps = frozenset({"text", "word"})

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        return Confidence.NO if b"\0" in sample.data else Confidence.POSSIBLE  # any corpus may be called .txt

    def parser(self) -> LineParser:
        return LineParser()

    def renderer(self) -> LineRenderer:
        return LineRenderer()
