"""The format that records are written in when nobody has chosen one."""

from ..errors import FormatError
from ..records import RecordBlock
from ..records.messages import kind_of_block
from .registry import FormatChoice
from .target import TextTarget

# What CoNLL-U has no place for, and no format in which one would rather see a treebank has either.
_INCIDENTAL = {"break_level", "unknown fields"}


def default_format(first: RecordBlock) -> FormatChoice:
    if kind_of_block(first) not in ("Sentence", "undecided"):
        raise FormatError("these records are no Sentences; name a format for them with --to", first.path)
    return "conllu"


def readable_format(first: RecordBlock) -> FormatChoice:
    """How a terminal is shown the records that a file would get."""
    return default_format(first)


def refuse_unchosen_loss(target: TextTarget) -> None:
    if lost := target.dropped - _INCIDENTAL:
        cause = f"{target.format.name} has no place for {', '.join(sorted(lost))}"
        raise FormatError(f"{cause}; choose a format with --to (jsonl keeps everything)", target.output.name)
