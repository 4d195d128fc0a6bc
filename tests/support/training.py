"""Small datasets whose records can be told apart, and what Loaders make of them."""

import random

import recordio

from .messages import build

HEADS = {"head": recordio.Feature(int, default=-100)}  # which `numbered` sentences lack


def write(path, messages):
    with recordio.RecordWriter(path) as out:
        for message in messages:
            out.write(message if isinstance(message, bytes) else message.SerializeToString())
    return path


def lengths_of(count, longest=12):
    draw = random.Random(count)
    return [draw.randint(1, longest) for _ in range(count)]


def numbered(path, lengths, **options):
    """Sentences of these lengths, in which each token's `start` is the sentence's number."""
    sentences = (
        recordio.Sentence(token=[{"word": "w", "start": number}] * length)
        for number, length in enumerate(lengths)
    )
    return recordio.Dataset(write(path, sentences), **options)


def feature(values):
    """None gives a feature of no kind."""
    kinds = {int: "int64_list", float: "float_list", bytes: "bytes_list"}
    return {} if values is None else {kinds[type(values[0])]: {"value": values}}


def example(**features):
    return build(
        recordio.Example, features={"feature": {name: feature(values) for name, values in features.items()}}
    )


def sequence_example(**lists):
    steps = {name: {"feature": [feature(step) for step in values]} for name, values in lists.items()}
    return build(recordio.SequenceExample, feature_lists={"feature_list": steps})


def whole(data, features, **options):
    """All of a small dataset as one batch, of lists."""
    (batch,) = recordio.Loader(data, features, 10_000, shuffle=False, **options)
    return {name: array.tolist() for name, array in batch.items()}


def indices(batches):
    return [batch["index"].tolist() for batch in batches]


def flat(batches):
    return [number for batch in batches for number in batch]
