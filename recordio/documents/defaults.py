"""The format that records are written in when nobody has chosen one. It is one that loses nothing."""

from ..errors import FormatError, UsageError
from ..kernels.formats.column_renderer import BLURRED
from ..records import RecordBlock
from ..records.messages import kind_of_block
from .format import fields_of
from .registry import RECORDS, make_format
from .sample import has_extension
from .target import TextTarget

# SyntaxNet sets it beside its annotation, for which a treebank is still the format to expect. It gets a warning.
_INCIDENTAL = {"break_level"}
_UNANNOTATED = {"word", "text", "docid", "break_level"}
# Extensions that name no one format, and the default formats that they suit.
_SUITED = {(".conll", ".tsv"): ("conllu", "conllup", "conll2009"), (".csv",): ()}


def default_format(first: RecordBlock) -> str:
    """CoNLL-U for Sentences, or the nearest format that holds all of the first block; JSON Lines for the rest."""
    if kind_of_block(first) != "Sentence":
        return "jsonl"
    fields = fields_of(first)
    if fields & {"unknown fields", "more columns"} or "word" not in fields or _is_segmentation(fields):
        return "jsonl"
    fields -= _INCIDENTAL
    if _holds("conllu", fields):
        return "conllu"
    if fields & {"argument", "FILLPRED"}:  # the number of columns varies, which CoNLL-U Plus does not allow
        return "conll2009" if _holds("conll2009", fields - {"text"}) else "jsonl"
    return "conllup" if all(name.split() == [name] for name in fields) else "jsonl"


def readable_format(first: RecordBlock) -> str:
    """How a terminal is shown the records that a file would get."""
    is_plain = kind_of_block(first) == "Sentence" and "unknown fields" not in fields_of(first)
    return "sentence-prototext" if is_plain else "jsonl"


def refuse_misleading_name(name: str, unchosen: str) -> None:
    for extensions, suited in _SUITED.items():
        if has_extension(name, extensions) and unchosen not in suited:
            if unchosen == RECORDS:
                cause = "this name suggests text, but not which format"
                raise UsageError(f"{cause}; choose a format with --to, or name the records *.tfrecord", name)
            cause = f"these records would be written as {unchosen}, which this name does not suggest"
            raise UsageError(f"{cause}; choose a format with --to (jsonl keeps everything)", name)


def refuse_unchosen_loss(target: TextTarget) -> None:
    if lost := target.dropped.difference(_INCIDENTAL, BLURRED):
        cause = f"{target.format.name} has no place for {', '.join(sorted(lost))}"
        raise FormatError(f"{cause}; choose a format with --to (jsonl keeps everything)", target.output.name)


def _is_segmentation(fields: frozenset[str]) -> bool:
    return "break_level" in fields and fields <= _UNANNOTATED


def _holds(name: str, fields: frozenset[str]) -> bool:
    return fields <= (make_format(name, {}).keeps or fields)
