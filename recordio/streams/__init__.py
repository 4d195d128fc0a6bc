"""Bytes in order: input, output, compression and text encodings."""

from .input import Input, open_input
from .output import Output

__all__ = ["Input", "Output", "open_input"]
