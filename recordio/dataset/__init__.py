"""Random access: the index builders for corpora, the index cache, and Dataset."""

from typing import TYPE_CHECKING, Any

from .indexes import build_index, find_index

if TYPE_CHECKING:
    from .dataset import Dataset

__all__ = ["Dataset", "build_index", "find_index"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name != "Dataset":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .dataset import Dataset  # it needs NumPy, which the commands that use indexes do not

        return Dataset
