"""recordio: corpora to checksummed TFRecord files to NumPy batches.

Names are imported on first use, so that a command pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .dictionary import DictionaryModel as DictionaryModel
    from .embeddings import Embeddings as Embeddings
    from .errors import CorruptRecordError as CorruptRecordError
    from .errors import FormatError as FormatError
    from .errors import RecordioError as RecordioError
    from .errors import TruncatedError as TruncatedError
    from .errors import UsageError as UsageError

_EXPORTS = {
    "dictionary": ["DictionaryModel"],
    "embeddings": ["Embeddings"],
    "errors": ["CorruptRecordError", "FormatError", "RecordioError", "TruncatedError", "UsageError"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)

if not TYPE_CHECKING:  # a type checker should still catch a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'recordio' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
