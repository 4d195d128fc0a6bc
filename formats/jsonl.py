"""JSON Lines: one message a line, of any type."""

import re
from binascii import b2a_base64
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from recordio import Confidence, FormatError, KernelFormat, RecordioError, Sample, register_format
from recordio.documents import Rendered, Source
from recordio.documents.descriptors import KNOWN_KINDS, chosen_message, own_twin
from recordio.documents.json_faults import json_error
from recordio.documents.json_schemas import JsonSchema, json_schema
from recordio.kernels.base.memory import Fault
from recordio.kernels.formats.json_parser import JsonParser
from recordio.kernels.formats.json_renderer import JsonRenderer
from recordio.records import RecordBlock
from recordio.records.messages import kind_of_block, message_class

_START = r'\s*\{\s*("([^"\\]|\\.)*+"\s*:|\}\s*$)'
_LISTS = {"bytes_list", "float_list", "int64_list", "base64_list", "float_strings", "int64_strings", "@bytes"}


@register_format
class Jsonl(KernelFormat):
    """Everything, for any payload."""

    name = "jsonl"
    extensions = (".jsonl", ".ndjson", ".json")
    options: ClassVar[Mapping[str, Any]] = {"message": None, "canonical": False}
    verbatim = True
    moves_as_lines = True  # a flat object would come back as an Example, with rounded floats and no nulls
    canonical: bool  # Examples are nested as in protobuf's own JSON
    _is_guess = False  # the message was told from the first records, and the others may be anything
    _is_opaque = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.message = chosen_message(self.message)

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        if re.match(_START, sample.first_line):
            return Confidence.CERTAIN
        is_damaged = sample.mostly(rf"```|{_START}") and b'{"' in sample.data  # by a title, say
        return max(Confidence.LIKELY if is_damaged else Confidence.NO, super().recognise(sample))

    def for_input(self, source: Source) -> KernelFormat:
        if self.message is not None and self.kind not in ("Example", "SequenceExample"):
            return self
        for sample in source.samples(source.settings.max_sentence_size):
            if found := next(filter(None, map(_settings_of, filter(None, sample))), None):
                return self.with_options(
                    message=self.message or found[0], canonical=self.canonical or found[1]
                )
        return self

    def for_output(self, first: RecordBlock) -> tuple[KernelFormat, bytes]:
        if self.message is not None:
            return self, b""
        kind = kind_of_block(first)
        guessed = self.with_options(message=kind if kind in KNOWN_KINDS else None)
        guessed._is_guess, guessed._is_opaque = True, kind == "other"
        return guessed, b""

    def parser(self) -> JsonParser:
        return JsonParser(self._schema().kernel)

    def renderer(self) -> JsonRenderer:
        return JsonRenderer(self._schema().kernel)

    def explain(self, fault: Fault, record: bytes) -> RecordioError:
        return json_error(fault, record, self._schema())

    def render_block(self, block: RecordBlock) -> Iterator[Rendered | RecordioError]:
        for item in super().render_block(block):
            if isinstance(item, Rendered):
                yield item
            elif self._is_guess:
                index = (item.record or 0) - block.first
                (payload,) = block.part(index, index + 1).payloads()
                yield Rendered(b'{"@bytes":"%b"}\n' % b2a_base64(payload, newline=False), 1)
            else:
                cause = f"this record is no {self._schema().types[0].name}"
                yield FormatError(cause, item.path, record=item.record, offset=item.offset)

    def _schema(self) -> JsonSchema:
        descriptor = None if self._is_opaque else own_twin(message_class(self.message)).DESCRIPTOR
        return json_schema(descriptor, not self.canonical and self.kind in KNOWN_KINDS)


def _settings_of(line: str) -> tuple[str, bool] | None:
    """The message that a line holds and whether it is canonical, or None if the line does not tell."""
    import json

    try:
        fields = {
            key: value for key, value in json.loads(line).items() if value is not None and key != "@bytes"
        }
    except (ValueError, AttributeError, RecursionError):  # the parser will say what is wrong
        return None
    if all(value == {} for value in fields.values()) and fields.keys() <= {
        "context",
        "feature_lists",
        "features",
    }:
        return None
    parts = [value for value in fields.values() if isinstance(value, dict)]
    if len(parts) == len(fields) and not any(map(_is_feature, parts)):
        canonical = any(_is_canonical(part) for part in parts)
        if fields.keys() == {"features"} and canonical:
            return "Example", True
        if fields.keys() <= {"context", "feature_lists", "featureLists"}:
            return "SequenceExample", canonical
    return "Sentence" if _is_sentence(fields) else "Example", False


def _is_sentence(fields: dict[str, Any]) -> bool:
    tokens = fields.get("token", [])
    if tokens != []:  # no feature is a list of objects
        return isinstance(tokens, list) and isinstance(tokens[0], dict)
    sentence = message_class(None).DESCRIPTOR
    return (
        fields.keys() <= {*sentence.fields_by_name, *sentence.fields_by_camelcase_name}
        and not any(isinstance(value, dict) for value in fields.values())
        and all(isinstance(fields.get(name, ""), str) for name in ("docid", "text"))
    )


def _is_feature(part: dict[str, Any]) -> bool:
    return bool(part.keys() & _LISTS) and not any(isinstance(value, dict) for value in part.values())


def _is_canonical(part: dict[str, Any]) -> bool:
    """Whether this is `{"feature": {name: ...}}`, and not one flat feature that is called so."""
    if len(part) != 1 or not part.keys() <= {"feature", "feature_list", "featureList"}:
        return False
    (entries,) = part.values()
    return (
        isinstance(entries, dict)
        and bool(entries)
        and all(isinstance(item, dict) for item in entries.values())
    )
