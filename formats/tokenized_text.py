"""SyntaxNet's format for text whose tokens are separated by spaces, one sentence a line."""

from recordio import KernelFormat, register_format
from recordio.kernels.formats.syntaxnet_lines import WordParser, WordRenderer
from recordio.kernels.messages.parser import Parser


@register_format
class TokenizedText(KernelFormat):
    """The words. Tags and heads are written as word_tag_head, and not read back."""

    name = "tokenized-text"
    keeps = frozenset({"word", "tag", "head"})

    def parser(self) -> Parser:
        return WordParser()

    def renderer(self) -> WordRenderer:
        return WordRenderer(spaces_are_words=False)
