"""SyntaxNet's input for a word segmenter: one sentence a line, and a token for each character."""

from recordio import register_format
from recordio.kernels.formats.syntaxnet_lines import CharacterParser, WordRenderer

from .tokenized_text import TokenizedText


@register_format
class UntokenizedText(TokenizedText):
    """Each line as `text`, with a token for each character. Written as tokenized-text."""

    name = "untokenized-text"

    def parser(self) -> CharacterParser:
        return CharacterParser()

    def renderer(self) -> WordRenderer:
        return WordRenderer(spaces_are_words=True)
