"""The index file, whose layout docs/datasets.md gives."""

import json
import struct
from collections.abc import Iterator

from ..errors import CorruptRecordError, FormatError
from ..kernels.records.checksums import crc32c
from ..storage.ranges import RangeFile
from ..streams.compression import CODECS
from .index import RECORDS, TOKENS, Facts, Index

MAGIC = b"\x89RIOIDX\n"
VERSION = 1
ALIGNMENT = 8
MAP_SIZE = 1 << 18  # a smaller file is read, as a process may have only so many maps
MAX_HEAD_SIZE = 1 << 20

_PREFIX = struct.Struct("<8sIIQ")  # magic, version, CRC-32C of all that follows it, size of the description
_CHECKED_FROM = 16
_TYPES = {"i64": "q", "u64": "Q", "u32": "I"}
_COLUMN_TYPES = {
    "bounds": ["i64"],
    "starts": ["i64"],
    "ends": ["i64"],
    "samples": ["u32"],
    "keys": ["u32", "u64"],
    "checksums": ["u32"],
    "payload_checksums": ["u32"],
    "documents": ["i64"],
    TOKENS: ["u32"],
    "member_offsets": ["i64"],
    "member_starts": ["i64"],
}
_OPTIONAL_FOR_EACH = ("samples", "keys", "payload_checksums", TOKENS)


def encode_index(index: Index) -> Iterator[bytes | memoryview]:
    """The file, in pieces."""
    names = {code: name for name, code in _TYPES.items()}
    columns = [[name, names[column.format], len(column)] for name, column in index.columns.items()]
    description = json.dumps({**index.facts._asdict(), "columns": columns}).encode()
    description += b" " * (-len(description) % ALIGNMENT)
    pieces: list[bytes | memoryview] = [description]
    for column in index.columns.values():
        pieces += [column.cast("B"), bytes(-column.nbytes % ALIGNMENT)]
    checksum = crc32c(len(description).to_bytes(8, "little"))
    for piece in pieces:
        checksum = crc32c(piece, checksum)
    yield _PREFIX.pack(MAGIC, VERSION, checksum, len(description))
    yield from pieces


def read_index(file: RangeFile) -> Index:
    """The index in `file`, whose checksum and shape are checked, but not whether it fits any data."""
    checksum, size = _read_prefix(file)
    mapped = file.map() if file.size >= MAP_SIZE else None
    content = mapped or memoryview(file.read(0, file.size))
    if (_checksum_unmapped(file) if mapped else crc32c(content[_CHECKED_FROM:])) != checksum:
        raise _damaged(file)
    at = _PREFIX.size + size
    facts, layout = _parse_description(file, bytes(content[_PREFIX.size : at]))
    columns = {}
    for name, code, count in layout:
        end = at + count * struct.calcsize(code)
        if not at <= end <= file.size:
            raise _damaged(file)
        columns[name] = content[at:end].cast(code)  # type: ignore[call-overload]
        at = end + -end % ALIGNMENT
    if not _has_shape(facts, {name: len(column) for name, column in columns.items()}):
        raise _damaged(file)
    return Index(facts, columns, is_mapped=mapped is not None)


def read_facts(file: RangeFile) -> Facts:
    """The description alone, unchecked."""
    _, size = _read_prefix(file)
    return _parse_description(file, file.read(_PREFIX.size, _PREFIX.size + size))[0]


def _checksum_unmapped(file: RangeFile) -> int:
    """The index's CRC, read past the map, through which every page would count as this process's memory."""
    checksum = 0
    for start in range(_CHECKED_FROM, file.size, MAP_SIZE):
        checksum = crc32c(file.read(start, start + MAP_SIZE), checksum)
    return checksum


def _read_prefix(file: RangeFile) -> tuple[int, int]:
    prefix = file.read(0, _PREFIX.size)
    if len(prefix) < _PREFIX.size or not prefix.startswith(MAGIC):
        raise FormatError("this is no recordio index; `recordio index` replaces it", file.name)
    _, version, checksum, size = _PREFIX.unpack(prefix)
    if version != VERSION:
        cause = f"this index has version {version}, and this recordio reads version {VERSION}"
        raise FormatError(f"{cause}; upgrade, or replace it with `recordio index`", file.name)
    if size > MAX_HEAD_SIZE or size % ALIGNMENT:
        raise _damaged(file)
    return checksum, size


def _parse_description(file: RangeFile, text: bytes) -> tuple[Facts, list[tuple[str, str, int]]]:
    try:
        description = json.loads(text)
        facts = Facts(*(description[name] for name in Facts._fields))
        layout = [(name, _TYPES[kind], count) for name, kind, count in description["columns"]]
        is_typed = all(
            kind in _COLUMN_TYPES.get(_kind_of(name), _TYPES) and type(count) is int
            for name, kind, count in description["columns"]
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _damaged(file) from None
    if not is_typed or not all(map(isinstance, facts, Facts.__annotations__.values())):
        raise _damaged(file)
    if any(name == "keys" and (code == "I") != (facts.format == RECORDS) for name, code, _ in layout):
        raise _damaged(file)  # records have hashes, and a corpus has the keys themselves
    if facts.compression not in (None, *CODECS) or not (
        0 <= facts.digest < 1 << 64 and 0 <= facts.size < 1 << 63
    ):
        raise _damaged(file)
    return facts, layout


def _has_shape(facts: Facts, counts: dict[str, int]) -> bool:
    records = facts.records
    needed = (
        {"bounds": records + 1}
        if facts.format == RECORDS
        else dict.fromkeys(("starts", "ends", "checksums"), records)
    )
    needed |= {name: records for name in counts if _kind_of(name) in _OPTIONAL_FOR_EACH}
    if "documents" in counts:
        needed["documents"] = min(counts["documents"], records)
    if facts.compression is not None:
        needed |= dict.fromkeys(("member_offsets", "member_starts"), max(2, counts.get("member_starts", 0)))
    known = {name: count for name, count in counts.items() if _kind_of(name) in _COLUMN_TYPES}
    return records >= 0 and known == needed


def _kind_of(name: str) -> str:
    return TOKENS if name.startswith(TOKENS) else name


def _damaged(file: RangeFile) -> CorruptRecordError:
    return CorruptRecordError("this index is damaged; `recordio index` replaces it", file.name)
