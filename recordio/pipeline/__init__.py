"""The engine: inputs are divided into sections, workers take one each, and the results are used in order."""

from ..streams.workers import Workers
from .engine import process, scan

__all__ = ["Workers", "process", "scan"]
