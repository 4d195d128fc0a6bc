"""SyntaxNet's Sentences in protobuf's text format, where the morphology is an extension."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from recordio import Confidence, Sample, register_format

from .prototext import Prototext

_EXTENSION = "[syntaxnet.TokenMorphology.morphology]"
_STRING_COMMENT_OR_EXTENSION = (
    rf"""("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|#.*)|{re.escape(_EXTENSION)}"""
)
_FIRST_FIELD = r"""\s*((docid|text)\s*:\s*(["']).*\3\s*|token\s*:?\s*[{<]\s*)($|(text|token|word)\b)"""


@register_format
class SentencePrototext(Prototext):
    """Every field of a Sentence."""

    name = "sentence-prototext"
    extensions = ()
    options: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        has_token = re.search(rb"\btoken\s*+:?\s*+[{<]\s*+word\s*+:", sample.data)
        if re.match(_FIRST_FIELD, sample.first_row):
            return Confidence.CERTAIN if has_token else Confidence.LIKELY
        return Confidence.LIKELY if has_token and sample.mostly(r"\s*+(\w++\s*+[:{]|\})") else Confidence.NO

    def from_string(self, key: str, text: str) -> Iterator[Any]:
        if _EXTENSION in text:
            text = re.sub(_STRING_COMMENT_OR_EXTENSION, lambda match: match[1] or "morphology", text)
        return super().from_string(key, text)

    def to_string(self, sentence: Any) -> str:
        return super().to_string(sentence).replace("\n  morphology {\n", f"\n  {_EXTENSION} {{\n")
