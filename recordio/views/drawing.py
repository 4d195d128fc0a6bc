"""Trees in notebooks."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from ..errors import UsageError
from ..records.messages import kind_of_class
from .svg import tree_svg
from .tables import Screen
from .trees import tree_lines

if TYPE_CHECKING:
    from ..protos.sentence_pb2 import Sentence


class Drawing:
    """A sentence's tree. `svg` is an SVG document, and `str()` gives the tree as text."""

    def __init__(self, sentence: Sentence) -> None:
        self.svg = tree_svg(sentence)
        self._text = "\n".join(tree_lines(sentence, Screen()))
        self._shown_in_cell: int | None = None

    def __repr__(self) -> str:
        return self._text

    def _repr_svg_(self) -> str:
        return self.svg

    def _ipython_display_(self) -> None:
        """Once a cell: `display` has shown it already when it turns up as the cell's value."""
        shell = _running_shell()
        if shell is not None and self._shown_in_cell != shell.execution_count:
            self._shown_in_cell = shell.execution_count
            shell.display_pub.publish({"image/svg+xml": self.svg, "text/plain": self._text})


def display(sentence: Sentence) -> Drawing:
    """Draw a sentence's dependency tree. A notebook shows it at once; elsewhere, use the result."""
    if not hasattr(sentence, "DESCRIPTOR") or kind_of_class(type(sentence)) != "Sentence":
        raise UsageError(f"display takes one Sentence, not {type(sentence).__name__}")
    drawing = Drawing(sentence)
    drawing._ipython_display_()
    return drawing


def _running_shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()
