"""fastText's `.bin`: settings, a dictionary, the matrix of words and n-grams, and an output matrix."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import FormatError, excerpt
from ..kernels.embeddings import subwords
from ..kernels.embeddings.vector_rows import sum_rows
from ..kernels.embeddings.word_lists import NUL_ENDED
from .arrays import FLOAT_SIZE, Floats, check_dims, normalise, release, spans
from .chunks import Metadata, Norms
from .fields import Fields
from .finalfusion import Contents
from .matrices import FloatMatrix
from .rows import check_finite, numbered_from
from .vocabs import FastTextVocab, SimpleVocab
from .words import ImportedWords, PackedWords

MAGIC = struct.pack("<i", 793712314)
VERSIONS = 11, 12
SETTINGS = (
    *("dims", "window_size", "epoch", "min_count", "ns", "word_ngrams", "loss", "model"),
    *("buckets", "min_n", "max_n", "lr_update_rate", "sampling_threshold"),
)
LOSSES = {1: "HierarchicalSoftmax", 2: "NegativeSampling", 3: "Softmax", 4: "OneVsAll"}
MODELS = {1: "CBOW", 2: "SkipGram", 3: "Supervised"}
ENTRY_PAYLOAD = 9  # i64 frequency, u8 type
END_OF_SENTENCE = b"</s>"


def read_metadata(fields: Fields) -> dict[str, Any]:
    return _read_header(fields)[0]


def read(fields: Fields) -> Contents:
    settings, count = _read_header(fields)
    fields.part = "the dictionary"
    blocks = [words for words, _ in fields.entries(count, NUL_ENDED, ENTRY_PAYLOAD)]
    imported = ImportedWords(fields.options, count)
    firsts = np.cumsum([0, *map(len, blocks)]).tolist()
    new = [imported.add(words, numbered_from(first)) for words, first in zip(blocks, firsts, strict=False)]

    min_n, max_n, buckets = max(settings["min_n"], 1), settings["max_n"], settings["buckets"]
    has_ngrams = buckets > 0 and min_n <= max_n
    vocab = (
        FastTextVocab(imported.table, min_n, max_n, buckets) if has_ngrams else SimpleVocab(imported.table)
    )
    matrix = _read_matrices(fields, count + buckets, settings["dims"])

    ngrams = subwords.Subwords(subwords.FASTTEXT, min_n, max_n, vocab.buckets, count, lone_marks=False)
    norms = np.empty(count, np.float32)
    for words, first in zip(blocks, firsts, strict=False):
        for span in spans(len(words), matrix.shape[1] * FLOAT_SIZE):
            rows = slice(first + span.start, first + span.stop)
            norms[rows] = _add_ngrams(matrix, rows, words.part(span), ngrams)
    if len(imported.table) < count:
        kept = np.concatenate(new)
        matrix, norms = _drop_rows(matrix, kept), norms[kept]
    imported.repeated.report(fields.source.name)
    return Contents(vocab, FloatMatrix(matrix[: vocab.rows]), Norms(norms), Metadata(settings))


def _read_header(fields: Fields) -> tuple[dict[str, Any], int]:
    """The training settings, and the number of words."""
    magic, version = fields.unpack("4si")
    if magic != MAGIC:
        raise FormatError(f"the magic number is {excerpt(magic)}, which is not fastText's", offset=0)
    if version not in VERSIONS:
        raise FormatError(f"this is fastText version {version}; only 11 and 12 can be read", offset=4)
    settings = dict(zip(SETTINGS, fields.unpack("12id"), strict=True))
    for name, choices in (("loss", LOSSES), ("model", MODELS)):
        settings[name] = choices.get(settings[name], settings[name])
    entries, words, labels, _, pruned = fields.unpack("iiiqq")
    if entries != words + labels or min(words, labels, settings["buckets"]) < 0:
        cause = "the sizes in the header do not add up: the file is damaged, or is floret's .bin"
        raise FormatError(f"{cause} (use floret's text export)", offset=64)
    if labels:
        raise FormatError("this is a fastText classifier; only models without labels can be read", offset=72)
    if pruned > 0:
        raise FormatError("this model is pruned (.ftz); use the .bin that it was made from", offset=84)
    check_dims(settings["dims"])
    return settings, words


def _read_matrices(fields: Fields, rows: int, dims: int) -> Floats:
    """The input matrix. The other one is passed over, but must be whole if it is there."""
    fields.part = "the input matrix"
    start = fields.source.offset
    quantized, *shape = fields.unpack("BQQ")
    if quantized:
        raise FormatError("this model is quantized (.ftz); use the .bin that it was made from", offset=start)
    if shape != [rows, dims]:
        raise FormatError(f"the matrix is {shape[0]} x {shape[1]}, not {rows} x {dims}", offset=start)
    matrix = fields.array(np.float32, rows, dims, writable=True)
    if not fields.at_end():
        fields.part = "the output matrix"
        _, rows, dims = fields.unpack("BQQ")
        fields.skip(rows * dims * FLOAT_SIZE)
    return matrix


def _add_ngrams(matrix: Floats, rows: slice, words: PackedWords, ngrams: subwords.Subwords) -> Floats:
    """Replace some words' rows with the direction that fastText gives them, and return the lengths."""
    numbers, offsets = ngrams.rows(words.text, words.offsets, np.arange(len(words), dtype=np.int64))
    sums = np.empty_like(matrix[rows])
    sum_rows(matrix, matrix.shape[1], numbers, offsets, sums)
    counts = np.diff(offsets)
    if END_OF_SENTENCE in words.text:  # to which fastText gives no n-grams
        bare = [words[index] == END_OF_SENTENCE for index in range(len(words))]
        sums[bare], counts[bare] = 0, 0
    with np.errstate(all="ignore"):  # reported below, with the word
        matrix[rows] += sums
        norms: Floats = (normalise(matrix[rows]) / (counts + 1)).astype(np.float32)
    check_finite(words, norms, numbered_from(rows.start))
    release(matrix[rows])
    return norms


def _drop_rows(matrix: Floats, kept: NDArray[np.bool_]) -> Floats:
    """Without some of the first rows. The others move towards the n-grams' rows, which then stay in place."""
    end = len(kept)
    for span in reversed(list(spans(len(kept), matrix.shape[1] * FLOAT_SIZE))):
        rows = matrix[span][kept[span]]
        matrix[end - len(rows) : end] = rows
        end -= len(rows)
    return matrix[end:]
