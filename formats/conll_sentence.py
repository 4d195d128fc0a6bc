"""SyntaxNet's reading of CoNLL files. It drops much, so it is never recognised, and must be asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from recordio import ColumnFormat, RecordioError, register_format
from recordio.documents import Rendered, TextBlock
from recordio.documents.prototext import print_text
from recordio.kernels.base.memory import Fault
from recordio.kernels.formats.syntaxnet_columns import SyntaxnetParser, SyntaxnetRenderer
from recordio.records import RecordBlock
from recordio.records.messages import message_class

if TYPE_CHECKING:
    from recordio import Token

_JOINT = "++"
_POS_ATTRIBUTE = "fPOS"


class _Input(ColumnFormat):
    name = "conll-sentence"
    # In the order that the kernel wants.
    columns = ("id", "word", "_", "category", "tag", "feats", "deps", "label", "argument")
    words_only = True


@register_format
class ConllSentence(ColumnFormat):
    """word, category, tag, morphology, head and label; reading drops the rest."""

    name = "conll-sentence"
    columns = ("id", "word", "_", "category", "tag", "feats", "head", "label", "_", "_")
    words_only = True
    options: ClassVar[Mapping[str, Any]] = {
        "join_category_to_pos": False,
        "add_pos_as_attribute": False,
        "serialize_morph_to_pos": False,
    }
    join_category_to_pos: bool
    add_pos_as_attribute: bool
    serialize_morph_to_pos: bool

    def parser(self) -> SyntaxnetParser:
        return SyntaxnetParser(_Input())

    def renderer(self) -> SyntaxnetRenderer:
        return SyntaxnetRenderer(self)

    def explain(self, fault: Fault, record: bytes) -> RecordioError:
        return _Input().explain(fault, record)

    @property
    def parses_as_stored(self) -> bool:
        return not (self.join_category_to_pos or self.add_pos_as_attribute or self.serialize_morph_to_pos)

    def parse_keyed(self, block: TextBlock, key: str) -> Iterator[RecordBlock | RecordioError]:
        has_options = not self.parses_as_stored
        for item in super().parse_keyed(block, key):
            yield (
                _edited(item, self._apply_options) if has_options and isinstance(item, RecordBlock) else item
            )

    @property
    def renders_as_stored(self) -> bool:
        return not (self.join_category_to_pos or self.add_pos_as_attribute)

    def render_block(self, block: RecordBlock) -> Iterator[Rendered | RecordioError]:
        return super().render_block(block if self.renders_as_stored else _edited(block, self._undo_options))

    def _apply_options(self, token: Token) -> None:
        if self.join_category_to_pos:
            token.tag = token.category + _JOINT + token.tag
            token.ClearField("category")
        if self.add_pos_as_attribute and token.tag:
            token.morphology.attribute.add(name=_POS_ATTRIBUTE, value=token.tag)
        if self.serialize_morph_to_pos:
            token.tag = print_text(token.morphology, as_one_line=True, as_utf8=False)

    def _undo_options(self, token: Token) -> None:
        if self.join_category_to_pos and _JOINT in token.tag:
            token.category, _, token.tag = token.tag.partition(_JOINT)
        attributes = token.morphology.attribute
        if self.add_pos_as_attribute and attributes and attributes[-1].name == _POS_ATTRIBUTE:
            del attributes[-1]


def _edited(block: RecordBlock, edit: Callable[[Token], None]) -> RecordBlock:
    from google.protobuf.message import DecodeError

    payloads = block.payloads()
    parse = message_class(None).FromString
    for index, payload in enumerate(payloads):
        try:
            sentence = parse(payload)
            for token in sentence.token:
                edit(token)
        except (DecodeError, TypeError):  # no Sentence, or no UTF-8, which the renderer reports
            continue
        payloads[index] = sentence.SerializeToString(deterministic=True)
    return RecordBlock.of(payloads, block.path, block.first)
