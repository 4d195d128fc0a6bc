"""Bytes in order: input, output, compression and text encodings."""

from .input import InputStream, open_stream
from .output import Output

__all__ = ["InputStream", "Output", "open_stream"]
