"""recordio: corpora to checksummed TFRecord files to NumPy batches.

Names are imported on first use, so that a command pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import forking  # noqa: F401 (it makes a fork wait for our imports)
from .version import __version__ as __version__

if TYPE_CHECKING:
    from .dataset import Dataset as Dataset
    from .dictionary import DictionaryModel as DictionaryModel
    from .documents import ColumnFormat as ColumnFormat
    from .documents import Confidence as Confidence
    from .documents import DocumentFormat as DocumentFormat
    from .documents import KernelFormat as KernelFormat
    from .documents import Sample as Sample
    from .documents import register_format as register_format
    from .embeddings import Embeddings as Embeddings
    from .errors import CorruptRecordError as CorruptRecordError
    from .errors import FormatError as FormatError
    from .errors import RecordioError as RecordioError
    from .errors import TruncatedError as TruncatedError
    from .errors import UsageError as UsageError
    from .index import Index as Index
    from .jobs.convert import convert as convert
    from .jobs.count import count as count
    from .jobs.repair import repair as repair
    from .jobs.shuffle import shuffle as shuffle
    from .jobs.split import split as split
    from .jobs.stats import stats as stats
    from .jobs.tokenize import tokenize as tokenize
    from .jobs.verify import verify as verify
    from .pipeline.reader import TextReader as TextReader
    from .pipeline.record_writer import ProtoRecordWriter as ProtoRecordWriter
    from .pipeline.record_writer import RecordWriter as RecordWriter
    from .pipeline.writer import TextWriter as TextWriter
    from .protos.example_pb2 import Example as Example
    from .protos.example_pb2 import SequenceExample as SequenceExample
    from .protos.sentence_pb2 import Sentence as Sentence
    from .protos.sentence_pb2 import Token as Token
    from .protos.task_spec_pb2 import TaskInput as TaskInput
    from .protos.task_spec_pb2 import TaskSpec as TaskSpec
    from .records import ProtoRecordReader as ProtoRecordReader
    from .records import RecordReader as RecordReader
    from .training.features import Feature as Feature
    from .training.flattening import flatten as flatten
    from .training.loader import Loader as Loader
    from .training.mix import Mix as Mix
    from .training.vocabulary import Vocabulary as Vocabulary
    from .views.drawing import display as display

_EXPORTS = {
    "dataset": ["Dataset"],
    "dictionary": ["DictionaryModel"],
    "documents": [
        "ColumnFormat",
        "Confidence",
        "DocumentFormat",
        "KernelFormat",
        "Sample",
        "register_format",
    ],
    "embeddings": ["Embeddings"],
    "errors": ["CorruptRecordError", "FormatError", "RecordioError", "TruncatedError", "UsageError"],
    "index": ["Index"],
    "jobs.convert": ["convert"],
    "jobs.count": ["count"],
    "jobs.repair": ["repair"],
    "jobs.shuffle": ["shuffle"],
    "jobs.split": ["split"],
    "jobs.stats": ["stats"],
    "jobs.tokenize": ["tokenize"],
    "jobs.verify": ["verify"],
    "pipeline.reader": ["TextReader"],
    "pipeline.writer": ["TextWriter"],
    "protos.example_pb2": ["Example", "SequenceExample"],
    "protos.sentence_pb2": ["Sentence", "Token"],
    "protos.task_spec_pb2": ["TaskInput", "TaskSpec"],
    "pipeline.record_writer": ["ProtoRecordWriter", "RecordWriter"],
    "records": ["ProtoRecordReader", "RecordReader"],
    "training.features": ["Feature"],
    "training.loader": ["Loader"],
    "training.mix": ["Mix"],
    "training.flattening": ["flatten"],
    "training.vocabulary": ["Vocabulary"],
    "views.drawing": ["display"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)

if not TYPE_CHECKING:  # a type checker should still catch a misspelt name

    def __getattr__(name: str) -> object:
        if name == "torch":  # not in __all__, as few have PyTorch
            return import_module(".torch", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'recordio' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
