"""The engine: inputs are divided into sections, workers take one each, and the results are used in order."""

from ..streams.workers import Workers
from .engine import Hooks, process, scan

__all__ = ["Hooks", "Workers", "process", "scan"]
