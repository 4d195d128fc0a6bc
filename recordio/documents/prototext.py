"""Protobuf's text format, with recordio's errors."""

import re
from typing import Any

from ..errors import FormatError

MAX_CAUSE_LENGTH = 200


def parse_text(text: str, message: Any) -> Any:
    from google.protobuf import text_format
    from google.protobuf.message import DecodeError

    try:
        text_format.Parse(text, message, descriptor_pool=message.DESCRIPTOR.file.pool)
        return message.FromString(message.SerializePartialToString())  # text may nest deeper than a payload
    except (DecodeError, RecursionError):
        raise FormatError("messages are nested more deeply than protobuf allows") from None
    except text_format.ParseError as error:
        cause = re.sub(r"^\d+(:\d+)? : ", "", str(error))[:MAX_CAUSE_LENGTH]
        raise FormatError(f"this is no {message.DESCRIPTOR.name}: {cause}", line=error.GetLine()) from None
    except ValueError as error:
        raise FormatError(f"this is no {message.DESCRIPTOR.name}: {error}") from None


def print_text(message: Any, **options: Any) -> str:
    from google.protobuf import text_format

    return text_format.MessageToString(message, descriptor_pool=message.DESCRIPTOR.file.pool, **options)
