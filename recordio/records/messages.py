"""Between payloads and protobuf messages. The protobuf runtime is imported only when one is made."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import ErrorHandler, FormatError, UsageError, excerpt, warn
from ..kernels.base.memory import Fault
from ..kernels.messages.completion import Completer
from ..kernels.messages.payloads import kinds_of
from ..kernels.messages.renderer import Renderer
from .block import RecordBlock

if TYPE_CHECKING:
    from google.protobuf.message import Message

AnyMessage = TypeVar("AnyMessage", bound="Message")

SAMPLE_SIZE = 64  # records
_WRONG_KINDS = {
    "Sentence": {"Example", "SequenceExample", "other"},
    "Example": {"Sentence", "SequenceExample"},
    "SequenceExample": {"Sentence"},
}


def message_class(message: type[AnyMessage] | None) -> type[Any]:
    """`message`, or by default Sentence."""
    from google.protobuf.message import Message

    from ..protos.sentence_pb2 import Sentence

    if message is not None and not (isinstance(message, type) and issubclass(message, Message)):
        raise UsageError(f"message is {message!r}; give a protobuf message class, such as recordio.Example")
    return message or Sentence


def kind_of_class(message: type[Message]) -> str:
    """The name of a message that recordio knows, from whichever of these packages, or else its full name."""
    package, _, name = message.DESCRIPTOR.full_name.rpartition(".")
    known = package in ("recordio", "syntaxnet", "tensorflow") and name in _WRONG_KINDS
    return name if known else "." + message.DESCRIPTOR.full_name


def kind_of_block(block: RecordBlock) -> str:
    """Sentence, Example, SequenceExample, "other" or "undecided", going by the first records."""
    sample = block.part(0, SAMPLE_SIZE)
    kinds = kinds_of(sample.data)
    kind = next((kind for kind in kinds if kind != "undecided"), "undecided")
    if kind == "Sentence":
        try:
            Renderer().run(sample.part(0, kinds.index(kind) + 1).data)
        except Fault:
            return "other"
    return "SequenceExample" if kind == "Example" and "SequenceExample" in kinds else kind


def wrong_kind(found: str, wanted: str) -> FormatError:
    if found not in _WRONG_KINDS:
        return FormatError(f"this record is no {wanted}; RecordReader reads any payload as bytes")
    article = "an" if found == "Example" else "a"
    advice = f"convert it --to jsonl, or in Python read it with message=recordio.{found}"
    return FormatError(f"this record is {article} {found}, and no {wanted}; {advice}")


def parse_messages(
    block: RecordBlock, message: type[AnyMessage], on_error: ErrorHandler
) -> Iterator[AnyMessage]:
    from google.protobuf.message import DecodeError

    wanted = kind_of_class(message)
    wrong = _WRONG_KINDS.get(wanted, set())
    kinds = kinds_of(block.data) if wrong else [wanted] * block.count
    parse = message.FromString
    for index, payload in enumerate(block.payloads()):
        if kinds[index] in wrong:
            on_error(block.blame(index, wrong_kind(kinds[index], wanted)))
            continue
        try:
            parsed = parse(payload)
        except (DecodeError, UnicodeDecodeError):
            on_error(block.blame(index, wrong_kind("other", message.DESCRIPTOR.name)))
        else:
            yield parsed


class Serializer:
    """Makes payloads of one kind of message.

    A Sentence gets the text and offsets that it lacks if it is to be `complete`. If so, or if it may have been
    `edited`, spans that do not hold their words are found again.
    """

    def __init__(self, message: type[Message], complete: bool = True, edited: bool = False) -> None:
        from google.protobuf.message import EncodeError

        self._failure = EncodeError
        self._class = message
        self._kind = kind_of_class(message)
        self._completer = Completer(complete) if (complete or edited) and self._kind == "Sentence" else None
        self._has_warned = False

    def __call__(self, message: Message) -> bytes:
        if type(message) is not self._class:
            self._check_class(message)
        if self._completer is not None:
            payload = message.SerializePartialToString(deterministic=True)
            try:
                payload = self._completer.complete(payload)
            except Fault:  # its ranges are wrong, so its words have no place; it is stored as it is
                return payload
            if self._completer.lost_word >= 0 and not self._has_warned:
                self._warn_of_lost_word(message, self._completer.lost_word)
            return payload
        try:
            return message.SerializeToString(deterministic=True)  # IsInitialized would take as long again
        except self._failure:
            if missing := message.FindInitializationErrors():  # type: ignore[attr-defined]
                raise FormatError(f"the message lacks required fields: {', '.join(missing)}") from None
            raise

    def _warn_of_lost_word(self, sentence: Any, index: int) -> None:
        self._has_warned = True
        if index < len(sentence.token):  # another thread may have used the kernel since
            word, text = excerpt(sentence.token[index].word), excerpt(sentence.text)
            advice = 'change the text too, or rebuild it with ClearField("text")'
            warn(
                f"the word {word} is no longer in its text, {text}; {advice}. Others like it are not reported"
            )

    def _check_class(self, message: Message) -> None:
        if not hasattr(message, "DESCRIPTOR") or kind_of_class(type(message)) != self._kind:
            found, wanted = type(message).__name__, self._class.__name__
            raise UsageError(f"this writer takes {wanted} messages, not {found}; its `message` says which")
