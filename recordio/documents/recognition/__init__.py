"""Telling what an input is: its format, and the layout of a corpus in columns."""

from .formats import holds_records, recognise_format

__all__ = ["holds_records", "recognise_format"]
