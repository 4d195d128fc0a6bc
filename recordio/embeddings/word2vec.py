"""word2vec's binary format: the line `words dimensions`, then each word, a space and its floats."""

import numpy as np

from ..errors import FormatError, RecordioError
from ..kernels.embeddings.word_lists import SPACE_ENDED, join_entries
from ..streams import Output
from .arrays import FLOAT_SIZE
from .fields import Fields
from .finalfusion import Contents
from .rows import ImportedRows, words_to_export
from .text import Lines, shape_line


def read(fields: Fields) -> Contents:
    source = fields.source
    count, dims = Lines(source).read_shape()
    fields.part = f"the list of {count} vectors"
    present = fields.require(count * (dims * FLOAT_SIZE + 1))
    rows = ImportedRows(dims, fields.options, count if present else None)
    try:
        for words, payloads in fields.entries(count, SPACE_ENDED, dims * FLOAT_SIZE):
            rows.add(words, payloads.view(np.float32))
    except RecordioError as error:
        raise error.at(None, record=rows.count) from None
    while not fields.at_end():
        if not fields.read(source.available).isspace():
            raise FormatError(f"there is more data after the {count} vectors that the first line announces")
    return rows.finish(source.name)


def write(contents: Contents, out: Output) -> None:
    words = words_to_export(contents, "word2vec", lambda words: words.holding(b" \n"))
    out.write(shape_line(contents))
    for block, rows in contents.original_rows(words):
        out.write(join_entries(block.text, block.offsets, SPACE_ENDED, rows))
