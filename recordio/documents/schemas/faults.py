"""The messages for what the JSON parsers find."""

from ...errors import FormatError, excerpt
from ...kernels.base.memory import Fault
from ..faults import reading_error
from .messages import JsonSchema

MAX_LISTED = 16
AS_ROWS = "to read any JSON object as it is, give --message dict, or in Python message=dict"
_CAUSES = {
    "json object": "an object must start at {rest}",
    "json end": "the text goes on after its object: {rest}",
    "json control": "a string has a control character that is not escaped: {rest}",
    "json escape": "this is no valid escape, or half a surrogate pair: {rest}",
    "json bytes": "@bytes must be a string in base64, not {rest}",
    "json depth": "values are nested more than {detail} deep",
    "json scalar": "this is not JSON: a value should come at {rest}",
}


def json_error(fault: Fault, record: bytes, schema: JsonSchema) -> FormatError:
    rest = excerpt(record[fault.position : fault.position + 256])
    if not record:
        cause = "the array lacks an item here, or its closing ]; is it cut off, or a comma too many?"
    elif record.lstrip().startswith(b"["):
        cause = "a row is an object, and this is an array; `jq -c '{items: .}'` puts each into one"
    elif fault.kind.startswith("json") and fault.position >= len(record):
        cause = "the text ends before its object does"
    elif fault.kind == "json":
        cause = f"this is not JSON: {chr(fault.detail)} should come at {rest}"
    elif fault.kind == "json key":
        owner = schema.types[fault.detail]
        names = ", ".join(member.name for member in owner.members[:MAX_LISTED])
        cause = f"{owner.name} has no such key as starts {rest}; it has {names} ({AS_ROWS})"
    elif fault.kind == "json value":
        member = schema.members[fault.detail]
        cause = f"{member.name} takes a valid {member.type_name}, not {rest} ({AS_ROWS})"
    elif fault.kind in _CAUSES:
        cause = _CAUSES[fault.kind].format(rest=rest, detail=fault.detail)
    else:
        return reading_error(fault, record, "jsonl", 1)
    return FormatError(cause)
