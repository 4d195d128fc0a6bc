"""A payload of unknown type: as text if it is that, else as protobuf fields by number, else as hex."""

import struct
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from .tables import Screen, visible

MAX_LINES = 40
MAX_TEXT = 400  # bytes of one value
MAX_HEX = 24  # bytes of one value
MAX_DEPTH = 16  # deeper messages are shown as bytes; each level copies them
HEX_ROW = 16
VARINT, FIXED64, LENGTH, GROUP, FIXED32 = 0, 1, 2, 3, 5


def payload_lines(payload: bytes, screen: Screen) -> Iterator[str]:
    if (fields := _as_fields(payload)) is not None:
        yield from limited(_field_lines(fields, screen, 0), screen)
    elif _is_text(payload):
        yield quoted(payload, screen)
    else:
        yield from limited(_hex_lines(payload), screen)


def limited(lines: Iterator[str], screen: Screen) -> Iterator[str]:
    yield from islice(lines, None if screen.full else MAX_LINES)
    if next(lines, None) is not None:
        yield "… (--full shows the rest)"


def quoted(value: bytes, screen: Screen) -> str:
    """Text in quotes, and other bytes as hex."""
    is_text = _is_text(value)
    start = value if screen.full else value[: MAX_TEXT if is_text else MAX_HEX]
    rest = f"… ({len(value):,} bytes)" if len(start) < len(value) else ""
    if not is_text:
        return f"0x{start.hex()}{rest}"
    text = start.decode(errors="ignore").replace("\\", "\\\\").replace('"', '\\"')  # a cut may split a letter
    return f'"{visible(text)}"{rest}'


def _is_text(value: bytes) -> bool:
    try:
        return "\0" not in value.decode()
    except UnicodeDecodeError:
        return False


def _as_fields(value: bytes) -> Any:
    """The fields, or None. Many short words also parse as messages, so printable text is not tried."""
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.message import DecodeError
    from google.protobuf.unknown_fields import UnknownFieldSet

    if _is_text(value) and value.decode().rstrip("\r\n").isprintable():
        return None
    try:
        return UnknownFieldSet(Empty.FromString(value))
    except DecodeError:
        return None


def _field_lines(fields: Iterable[Any], screen: Screen, depth: int) -> Iterator[str]:
    for field in fields:
        start = f"{'  ' * depth}{field.field_number}"
        inner = field.data if field.wire_type == GROUP else None
        if field.wire_type == LENGTH and depth < MAX_DEPTH:
            inner = _as_fields(field.data)
        if inner is None:
            yield f"{start}: {_value_text(field.wire_type, field.data, screen)}"
        else:
            yield f"{start} {{"
            yield from _field_lines(inner, screen, depth + 1)
            yield f"{'  ' * depth}}}"


def _value_text(wire_type: int, value: Any, screen: Screen) -> str:
    if wire_type == LENGTH:
        return quoted(value, screen)
    if wire_type == VARINT:
        return str(value - (value >> 63 << 64))  # far likelier to be negative than huge
    size, code = (4, "<f") if wire_type == FIXED32 else (8, "<d")
    (number,) = struct.unpack(code, value.to_bytes(size, "little"))
    return f"0x{value:0{2 * size}x} ({number:g} as a float)"


def _hex_lines(payload: bytes) -> Iterator[str]:
    for start in range(0, len(payload), HEX_ROW):
        row = payload[start : start + HEX_ROW]
        letters = "".join(chr(byte) if 0x20 <= byte < 0x7F else "." for byte in row)
        yield f"{start:08x}  {row.hex(' '):<{3 * HEX_ROW}} {letters}"
