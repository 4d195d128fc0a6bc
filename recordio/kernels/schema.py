"""The wire tags of Sentence and its parts, taken from the descriptor."""

from __future__ import annotations

from array import array

import cython

from .table import STRING_FIELDS

if not cython.compiled:
    from .memory import int32s_of, uint32s_of
    from .wire import length_tag, varint_tag

DOCID_TAG = length_tag("Sentence", "docid")
TEXT_TAG = length_tag("Sentence", "text")
TOKEN_TAG = length_tag("Sentence", "token")
COMMENT_TAG = length_tag("Sentence", "comment")
RANGE_TAG = length_tag("Sentence", "multiword_token")
EMPTY_TAG = length_tag("Sentence", "empty_node")
ROOTS_TAG = varint_tag("Sentence", "explicit_roots")
DERIVED_TAG = length_tag("Sentence", "derived_docid")
BEFORE_TAG = length_tag("Sentence", "boundary_before")
AFTER_TAG = length_tag("Sentence", "boundary_after")

FIRST_TAG = varint_tag("MultiwordToken", "first")  # and EmptyNode.after
LAST_TAG = varint_tag("MultiwordToken", "last")
INNER_TAG = length_tag("MultiwordToken", "token")  # and EmptyNode.token

WORD_TAG = length_tag("Token", "word")
START_TAG = varint_tag("Token", "start")
END_TAG = varint_tag("Token", "end")
HEAD_TAG = varint_tag("Token", "head")
BREAK_TAG = varint_tag("Token", "break_level")
COLUMN_TAG = length_tag("Token", "columns")
ARGUMENT_TAG = length_tag("Token", "argument")
MORPHOLOGY_TAG = length_tag("Token", "morphology")
ATTRIBUTE_TAG = length_tag("TokenMorphology", "attribute")

KEY_TAG = length_tag("Token.ColumnsEntry", "key")  # of every map, and Attribute.name
VALUE_TAG = length_tag("Token.ColumnsEntry", "value")

_slot_tags = array("I", [length_tag("Token", field) for field in STRING_FIELDS])
slot_tags = uint32s_of(_slot_tags)

# For a tag below TAG_LIMIT, its slot in a table's row, or -1.
TAG_LIMIT = max(_slot_tags) + 1
_tag_slots = array("i", [-1]) * TAG_LIMIT
for _slot, _tag in enumerate(_slot_tags):
    _tag_slots[_tag] = _slot
tag_slots = int32s_of(_tag_slots)
