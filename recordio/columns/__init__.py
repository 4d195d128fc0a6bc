"""A field of many records as flat values, with the offsets that group them.

One pass over a block, without the GIL, collects all the fields that were asked for and no others.
"""

from .column import RAGGED, BadRow, Column, Request, ValueKind
from .reading import message_kind, read_columns

__all__ = ["RAGGED", "BadRow", "Column", "Request", "ValueKind", "message_kind", "read_columns"]
