"""Models trained by the vibrato tokenizer, and the MeCab dictionaries that are exported from them."""

from .export import Entry
from .model import DictionaryModel, ModelInfo

__all__ = ["DictionaryModel", "Entry", "ModelInfo"]
