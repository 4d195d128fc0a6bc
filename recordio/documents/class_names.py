"""The names of numbered classes, such as tags, where a dataset keeps them."""

import contextlib
import os
from collections.abc import Sequence

from ..errors import FormatError
from ..streams import open_stream
from .binary import TFRecord
from .format import DocumentFormat

MAX_FILE_SIZE = 64 << 20


def class_names(found: DocumentFormat, path: str, field: str) -> Sequence[str]:
    """In the order of their numbers, or none. A table has them in its schema, and TFDS beside its records."""
    if not isinstance(found, TFRecord) or path == "-":
        return getattr(found, "classes", {}).get(field, ())  # type: ignore[no-any-return]
    name = os.path.join(os.path.dirname(path), field.replace("/", "-") + ".labels.txt")
    with contextlib.suppress(FileNotFoundError, PermissionError), open_stream(name) as labels:
        try:
            return [line for line in labels.read(MAX_FILE_SIZE).decode("utf-8-sig").splitlines() if line]
        except UnicodeDecodeError:
            raise FormatError("these names are not UTF-8", name) from None
    return ()
