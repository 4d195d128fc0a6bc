"""What training needs to know about a Dataset."""

from ..dataset import Dataset
from ..errors import UsageError
from ..records.messages import kind_of_class
from .columns import message_kind


def message_of(data: Dataset) -> str:
    """Sentence, Example or SequenceExample. Where the Dataset gives bytes, its first records decide."""
    if data.message is None:
        return next((message_kind(block) for block in data.blocks() if block.count), "Sentence")
    kind = kind_of_class(data.message)
    if kind.startswith("."):
        raise UsageError(f"training reads Sentence, Example and SequenceExample records, not {kind[1:]}")
    return kind


def mean_record_size(data: Dataset) -> int:
    """In bytes, as stored but uncompressed, over the whole of the files."""
    indexes = [index for index in data.indexes if len(index)]
    total = sum(int(index.ends[-1]) for index in indexes)
    return max(total // max(sum(map(len, indexes)), 1), 1)
