"""The messages for what the JSON parser finds."""

from ..errors import FormatError, excerpt
from ..kernels.base.memory import Fault
from .faults import reading_error
from .json_schemas import JsonSchema

MAX_LISTED = 16
_CAUSES = {
    "json object": "an object must start at {rest}",
    "json end": "the line goes on after its object: {rest}",
    "json control": "a string has a control character that is not escaped: {rest}",
    "json escape": "this is no valid escape, or half a surrogate pair: {rest}",
    "json bytes": "@bytes must be a string in base64, not {rest}",
    "json depth": "messages are nested more than {detail} deep",
    "json nested": "a feature is a number, a string, a flat list of either, or an object with one list: {rest}",
}


def json_error(fault: Fault, line: bytes, schema: JsonSchema) -> FormatError:
    rest = excerpt(line[fault.position : fault.position + 256])
    if line.strip() in (b"{", b"[") or line.lstrip().startswith(b"[{"):
        cause = (
            "JSON Lines has one whole object on each line; `jq -c .` makes that, or `jq -c '.[]'` of an array"
        )
    elif fault.kind.startswith("json") and fault.position >= len(line):
        cause = "the line ends before its object does"
    elif fault.kind == "json":
        cause = f"this is not JSON: {chr(fault.detail)} should come at {rest}"
    elif fault.kind == "json key" and schema.types[fault.detail].name == "Feature":
        cause = f"an Example has no place for a nested object; flatten it, as with jq: {rest}"
    elif fault.kind == "json key":
        owner = schema.types[fault.detail]
        names = ", ".join(member.name for member in owner.members[:MAX_LISTED])
        cause = (
            f"{owner.name} has no such key as starts {rest}; it has {names} (--message names another type)"
        )
    elif fault.kind == "json value":
        member = schema.members[fault.detail]
        cause = f"{member.name} takes a valid {member.type_name}, not {rest}"
    elif fault.kind in _CAUSES:
        cause = _CAUSES[fault.kind].format(rest=rest, detail=fault.detail)
    else:
        return reading_error(fault, line, "jsonl", 1)
    return FormatError(cause)
