"""Finding a record by its docid or key. Indexes hold hashes of those, so each candidate is read and compared."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import FormatError, UsageError
from ..kernels.messages.index_entries import IndexEntries, docid_key
from ..records import RecordBlock
from ..records.messages import message_class, parse_messages
from .files import Files
from .parts import Numbers, Part


class KeyTable:
    """The sorted keys of the records of `files` with these `numbers`, or of all."""

    def __init__(self, files: Files, numbers: Numbers | None) -> None:
        self._files = files
        self._numbers = numbers
        self._format = next((part.keyed for part in files.parts if part.keyed is not None), None)
        keys = np.concatenate(
            [np.empty(0, np.uint32), *(_keys_of(part) for part in files.parts if len(part.index))]
        )
        if numbers is not None:
            keys = keys[numbers]
        self._order = keys.argsort()
        self._keys = keys[self._order]

    def find(self, key: Any) -> int:
        """The index of the one record with this key."""
        hashed = self._hash(key)
        if hashed is None:
            raise KeyError(key)
        wanted = self._keys.dtype.type(hashed)
        candidates = self._order[self._keys.searchsorted(wanted) : self._keys.searchsorted(wanted, "right")]
        found: list[tuple[int, Part, int]] = []
        for index in sorted(candidates.tolist()):
            place, number = self._files.locate(index if self._numbers is None else int(self._numbers[index]))
            part = self._files.parts[place]
            if not self._has_key(part.payload(number), key):
                continue
            if found:
                other = f"record {found[0][2]} of {found[0][1].file.name}"
                raise part.blame(number, FormatError(f"the key {key!r} is repeated: {other} has it too"))
            found.append((index, part, number))
        if not found:
            raise KeyError(key)
        return found[0][0]

    def _hash(self, key: Any) -> int | None:
        if self._format is not None:
            return self._format.index_key(key)
        return docid_key(key.encode(errors="replace")) if isinstance(key, str) else None

    def _has_key(self, payload: bytes, key: Any) -> bool:
        if self._format is not None:
            return self._format.has_key(payload, key)
        sentences = parse_messages(RecordBlock.of([payload]), message_class(None), lambda error: None)
        return any(sentence.docid == key for sentence in sentences)


def _keys_of(part: Part) -> NDArray[Any]:
    if "keys" in part.index.columns:
        return part.index.keys
    if not part.holds_sentences:
        raise UsageError(
            "by_key needs Sentences or CTF sequences, and these records are neither", part.file.name
        )
    # Only parsing tells a corpus's docids.
    return np.concatenate(
        [np.asarray(IndexEntries(block.data).keys) for block in part.blocks(0, len(part.index))]
    )
