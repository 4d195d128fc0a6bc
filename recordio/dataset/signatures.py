"""Telling whether an index was made by reading a corpus in the way that it is now to be read."""

import os
import sys
from collections.abc import Iterator
from types import CodeType

from ..documents import DocumentFormat, ReadSettings
from ..index import RECORDS
from ..streams.encoding import check_encoding


def format_signature(corpus_format: DocumentFormat, settings: ReadSettings, path: str) -> str:
    """What goes into the index. It is the same on every machine."""
    options = [f"{name}={_plain(getattr(corpus_format, name))}" for name in sorted(corpus_format.options)]
    # The checksums of such a format are those of its messages, whose docids have the file's name in them.
    name = [] if corpus_format.threaded else [os.path.basename(path)]
    return " ".join([corpus_format.name, check_encoding(settings.encoding) or "utf-8", *options, *name])


def fits_signature(stored: str, corpus_format: DocumentFormat, settings: ReadSettings, path: str) -> bool:
    """An index that is older than one of the format's options was made as with that option's default."""
    signature = format_signature(corpus_format, settings, path) + " "
    for name, default in corpus_format.options.items():
        if f" {name}=" not in stored:
            signature = signature.replace(f" {name}={_plain(default)} ", " ", 1)
    return signature == stored + " "


def cache_signature(corpus_format: DocumentFormat | None, settings: ReadSettings, path: str) -> str:
    """What names an entry in the cache. It also changes when the format's code is edited."""
    if corpus_format is None:
        return RECORDS
    parts = [format_signature(corpus_format, settings, path), _plain(vars(corpus_format))]
    for ancestor in type(corpus_format).__mro__[:-1]:
        source = getattr(sys.modules.get(ancestor.__module__), "__file__", None)
        parts.append(ancestor.__qualname__)
        if source is not None and os.path.exists(source):
            parts.append(str(os.stat(source).st_mtime_ns))
        else:  # a notebook's
            for name, value in vars(ancestor).items():
                parts += [name, *(_code(value.__code__) if hasattr(value, "__code__") else [_plain(value)])]
    return " ".join(parts)


def _code(code: CodeType) -> Iterator[str]:
    yield f"{code.co_code.hex()} {code.co_names}"
    for constant in code.co_consts:
        yield from _code(constant) if isinstance(constant, CodeType) else [_plain(constant)]


def _plain(value: object) -> str:
    """Like `repr`, but with no addresses and no order that differs between runs."""
    if isinstance(value, dict):
        return _plain(list(value.items()))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_plain, value))}]"
    if isinstance(value, set | frozenset):
        return f"[{','.join(sorted(map(_plain, value)))}]"
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    return repr(value) if isinstance(value, str | bytes | int | float | None) else type(value).__name__
