"""Word vectors: the finalfusion format, importers for the other common ones, and look-ups."""

from .chunks import Chunk, Metadata, Norms
from .conversion import convert
from .embeddings import Embedding, Embeddings, Neighbour
from .matrices import FloatMatrix, Matrix, QuantizedMatrix
from .vocabs import BucketVocab, ExplicitVocab, FastTextVocab, FloretVocab, SimpleVocab, Vocab

__all__ = [
    "BucketVocab",
    "Chunk",
    "Embedding",
    "Embeddings",
    "ExplicitVocab",
    "FastTextVocab",
    "FloatMatrix",
    "FloretVocab",
    "Matrix",
    "Metadata",
    "Neighbour",
    "Norms",
    "QuantizedMatrix",
    "SimpleVocab",
    "Vocab",
    "convert",
]
