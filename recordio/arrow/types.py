"""Arrow's types that JSON lacks. A row holds their values in a plain type, and a note of what they were.

The note is JSON: `{"rank": "int8", "meta": {"seen": ["timestamp", "us", "UTC"]}}`. It leaves out whatever the
values show by themselves, so most rows have none.
"""

from typing import Any

import pyarrow as pa
from pyarrow import types

from ..errors import FormatError

Note = Any  # None, a type's name, a list of a type's name and its parameters, or a dict for a struct

MAX_FIELDS = 10_000
PLAIN = (pa.null(), pa.bool_(), pa.int64(), pa.float64(), pa.string(), pa.binary())
_WIDE = {pa.large_string(): pa.string(), pa.large_binary(): pa.binary()}
_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
_EXTENSIONS = {"uuid": pa.uuid(), "json": pa.json_()}
_DECIMALS = {f"decimal{bits}": getattr(pa, f"decimal{bits}") for bits in (32, 64, 128, 256)}
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_ISO_SECONDS = range(-62167219200, 253402300800)  # the years 0 to 9999


def is_any_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType | pa.MapType)


def is_json(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.JsonType)


def plain_type(kind: pa.DataType) -> pa.DataType | None:
    """What holds the values of a type that is not nested, if anything does."""
    if types.is_dictionary(kind):
        return plain_type(kind.value_type)
    if isinstance(kind, pa.UuidType | pa.JsonType):
        return plain_type(kind.storage_type)
    if kind in PLAIN or kind == pa.uint64():
        return kind
    if kind in _WIDE or kind in _VIEWS:
        return _WIDE[_VIEWS.get(kind, kind)]
    if types.is_integer(kind) or types.is_duration(kind):
        return pa.int64()
    if types.is_floating(kind):
        return pa.float64()
    if types.is_timestamp(kind) or types.is_date(kind) or types.is_time(kind) or types.is_decimal(kind):
        return pa.string()
    return pa.binary() if types.is_fixed_size_binary(kind) else None


def without_dictionaries(kind: pa.DataType) -> pa.DataType:
    if types.is_struct(kind):
        return pa.struct({field.name: without_dictionaries(field.type) for field in kind})
    if types.is_map(kind):
        return pa.map_(without_dictionaries(kind.key_type), without_dictionaries(kind.item_type))
    if is_any_list(kind):
        return pa.list_(without_dictionaries(kind.value_type), getattr(kind, "list_size", -1))
    return kind.value_type if types.is_dictionary(kind) else kind


def check_type(kind: pa.DataType, name: str) -> None:
    if types.is_struct(kind):
        if kind.num_fields > MAX_FIELDS:
            cause = f"{kind.num_fields:,} columns are over the limit of {MAX_FIELDS:,}"
            raise FormatError(f"{cause}; name some with --fields")
        if len({field.name for field in kind}) < kind.num_fields:
            raise FormatError(f"{f'the column {name}' if name else 'this table'} has two fields of one name")
        for field in kind:
            check_type(field.type, f"{name}/{field.name}" if name else field.name)
    elif is_any_list(kind):
        check_type(kind.field(0).type, name)
    elif plain_type(kind) is None:
        raise FormatError(
            f"a row cannot hold {kind}, the type of the column {name}; name the others with --fields"
        )


def to_plain(array: pa.Array, name: str) -> pa.Array:
    """An array that is not nested, in its plain type or the large form of that. Times become ISO 8601."""
    kind = array.type
    if types.is_dictionary(kind):
        return to_plain(array.dictionary_decode(), name)
    if isinstance(kind, pa.BaseExtensionType):
        return to_plain(array.storage, name)
    if kind in PLAIN or kind in _WIDE or kind == pa.uint64():
        return array
    if types.is_timestamp(kind) or types.is_date(kind):
        return _iso_strings(array, name)
    return array.cast(_VIEWS.get(kind) or plain_type(kind))


def from_plain(array: pa.Array, kind: pa.DataType) -> pa.Array:
    """The reverse of `to_plain`. Raises ArrowInvalid for a value that does not fit."""
    if array.type == kind:
        return array
    if isinstance(kind, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(kind, from_plain(array, kind.storage_type))
    if types.is_dictionary(kind):
        return from_plain(array, kind.value_type).dictionary_encode().cast(kind)
    if types.is_time(kind):  # no cast reads a time alone
        import pyarrow.compute as pc

        array = pc.binary_join_element_wise("1970-01-01", array, "T").cast(pa.timestamp(kind.unit))
    return array.cast(kind)


def leaf_note(kind: pa.DataType, has_values: bool) -> Note:
    """The note for a type that is not nested."""
    kind = _WIDE.get(_VIEWS.get(kind, kind), kind)
    if kind in PLAIN and (has_values or kind == pa.null()):
        return None
    if types.is_dictionary(kind):
        return ["dictionary", str(kind.index_type), leaf_note(kind.value_type, False)]
    if isinstance(kind, pa.BaseExtensionType):
        return kind.extension_name.removeprefix("arrow.")
    if types.is_timestamp(kind):
        return ["timestamp", kind.unit, kind.tz]
    if types.is_decimal(kind):
        return [f"decimal{kind.bit_width}", kind.precision, kind.scale]
    return ["binary", kind.byte_width] if types.is_fixed_size_binary(kind) else str(kind)


def list_note(kind: pa.DataType, item: Note, has_values: bool) -> Note:
    if types.is_map(kind):
        return ["map", item]
    if types.is_fixed_size_list(kind):
        return ["list", item, kind.list_size]
    return None if item is None and has_values else ["list", item]


def noted_type(shown: pa.DataType, note: Note) -> pa.DataType:
    """The type that a note gives to values of the type `shown`. A note that no longer fits them is passed over."""
    try:
        return shown if note is None else _noted_type(shown, note)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, pa.ArrowException):
        return shown


def _noted_type(shown: pa.DataType, note: Note) -> pa.DataType:
    is_unknown = shown == pa.null()
    if isinstance(note, dict):
        if is_unknown:
            return (
                pa.struct({name: noted_type(shown, part) for name, part in note.items()}) if note else shown
            )
        if types.is_struct(shown):
            return pa.struct({field.name: noted_type(field.type, note.get(field.name)) for field in shown})
        return shown
    name, *parameters = [note] if isinstance(note, str) else note
    if name in ("list", "map"):
        if not (is_unknown or types.is_list(shown)):
            return shown
        item = noted_type(shown if is_unknown else shown.value_type, parameters[0])
        if name == "list":
            return pa.list_(item, *parameters[1:])
        key, value = item
        return pa.map_(key.type, value.type)
    kind = _leaf_type(name, parameters)
    fits = plain_type(kind) == shown or (kind == pa.uint64() and shown == pa.int64())
    return kind if fits or (is_unknown and plain_type(kind) is not None) else shown


def _leaf_type(name: str, parameters: list[Any]) -> pa.DataType:
    if name == "dictionary":
        index, values = parameters
        return pa.dictionary(pa.type_for_alias(index), noted_type(pa.null(), values))
    if parameters:
        return {"timestamp": pa.timestamp, "binary": pa.binary, **_DECIMALS}[name](*parameters)
    return _EXTENSIONS.get(name) or pa.type_for_alias(name)


def _iso_strings(array: pa.Array, name: str) -> pa.Array:
    import pyarrow.compute as pc

    kind = array.type
    if types.is_date32(kind):
        counts, seconds = array.view(pa.int32()), 86400.0
    else:
        counts, seconds = array.view(pa.int64()), 1 / _PER_SECOND[getattr(kind, "unit", "ms")]
    for count in pc.min_max(counts).as_py().values():
        if count is not None and round(count * seconds // 1) not in _ISO_SECONDS:
            cause = f"the column {name} has a date outside the years 0 to 9999"
            raise FormatError(f"{cause}, which a row cannot hold; name the others with --fields")
    if types.is_date(kind):
        return array.cast(pa.string())
    text = pc.replace_substring(array.view(pa.timestamp(kind.unit)).cast(pa.string()), " ", "T")
    return pc.binary_join_element_wise(text, "Z", "") if kind.tz else text
