"""The Loader's values against TensorFlow's parsers, and its batches in JAX and Keras; a Dataset in Grain."""

import grain
import jax
import jax.numpy as jnp
import keras
import numpy as np
import pytest
import tensorflow as tf

import recordio
from recordio import Dataset, Feature, Loader, Vocabulary
from support import TESTDATA

KINDS = {
    "int64_list": (int, tf.int64, -7),
    "float_list": (float, tf.float32, 0.5),
    "bytes_list": (bytes, tf.string, b"?"),
}


def payloads(paths):
    compression = "GZIP" if paths[0].suffix == ".gz" else ""
    return tf.constant(list(tf.data.TFRecordDataset(list(map(str, paths)), compression).as_numpy_iterator()))


def described(named_features):
    """Each name's kind, dtype and default, and its number of values if that is always the same."""
    found = {}
    for name, feature in named_features:
        if kind := feature.WhichOneof("kind"):
            found.setdefault(name, (KINDS[kind], set()))[1].add(len(getattr(feature, kind).value))
    return {name: (*kind, sizes.pop() if len(sizes) == 1 else None) for name, (kind, sizes) in found.items()}


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("pattern", ["tfx-taxi-*", "tfx-penguin-*", "torchdata-example*"])
def test_examples_equal_parse_example(reference, pattern, padded):
    paths = sorted((reference / "tfrecord").glob(pattern))
    data, records = Dataset(paths, recordio.Example), payloads(paths)
    ours, theirs = {}, {}
    for name, (kind, dtype, default, size) in described(
        item for example in data for item in example.features.feature.items()
    ).items():
        ours[name] = Feature(kind, [None if padded else size], default)
        theirs[name] = (
            tf.io.FixedLenSequenceFeature([], dtype, True, default)
            if padded
            else tf.io.FixedLenFeature([size], dtype, [default] * size)
        )
    assert len(ours) >= 3
    batches = list(Loader(data, ours, 1000))
    assert sum(len(batch["index"]) for batch in batches) == len(records)
    for batch in batches:
        for name, values in tf.io.parse_example(tf.gather(records, batch["index"]), theirs).items():
            np.testing.assert_array_equal(batch[name], values.numpy(), strict=True)


@pytest.mark.parametrize("name", ["tfx-sequence-eval.gz", "torchdata-sequence_example.tfrecord"])
def test_sequence_examples_equal_parse_sequence_example(reference, name):
    path = reference / "tfrecord" / name
    data, records = Dataset(path, recordio.SequenceExample), payloads([path])
    context = described(item for example in data for item in example.context.feature.items())
    lists = described(
        (name, step)
        for example in data
        for name, steps in example.feature_lists.feature_list.items()
        for step in steps.feature
    )
    assert context
    assert lists
    ours = {f"context {name}": Feature(kind, [None], [], name) for name, (kind, *_) in context.items()}
    ours |= {name: Feature(kind, (None, None), []) for name, (kind, *_) in lists.items()}
    specs = [
        {name: tf.io.RaggedFeature(facts[1]) for name, facts in part.items()} for part in (context, lists)
    ]
    for batch in Loader(data, ours, 1000):
        parsed_context, parsed_lists, _ = tf.io.parse_sequence_example(
            tf.gather(records, batch["index"]), *specs
        )
        for name, values in parsed_context.items():
            np.testing.assert_array_equal(batch[f"context {name}"], values.to_tensor().numpy(), strict=True)
        for name, values in parsed_lists.items():
            np.testing.assert_array_equal(batch[name], values.to_tensor().numpy(), strict=True)
            np.testing.assert_array_equal(batch[f"{name}_length"], values.row_lengths())


def test_a_dataset_is_a_grain_source():
    data = Dataset(TESTDATA / "sample.conllu")
    docids = grain.MapDataset.source(data).shuffle(seed=0).map(lambda sentence: sentence.docid)
    assert sorted(docids.to_iter_dataset()) == [f"harbour-{number}" for number in (1, 2, 3, 4)]


@pytest.fixture
def tagging():
    data = Dataset(TESTDATA / "sample.conllu")
    words, tags = Vocabulary.build(data), Vocabulary.build(data, "category", closed=True)
    return Loader(data, {"word": words, "category": tags}, 2, pad_multiple=16), len(words), len(tags)


def test_jax_compiles_once_and_learns(tagging):
    loader, words, tags = tagging
    shapes = []

    @jax.jit
    @jax.grad
    def gradient(table, batch):
        shapes.append(batch["word"].shape)
        targets = jax.nn.one_hot(batch["category"], tags)  # all zeros for -100
        return -(targets * jax.nn.log_softmax(table[batch["word"]])).sum()

    table = jnp.zeros((words, tags))
    for batch in loader:
        table -= gradient(table, batch)
    assert shapes == [(2, 16)]
    assert ((table[batch["word"]].argmax(2) == batch["category"]) | (batch["category"] == -100)).all()


def test_keras_fits_and_ignores_the_padding(tagging):
    loader, words, tags = tagging
    model = keras.Sequential([keras.layers.Embedding(words, tags, embeddings_initializer="zeros")])
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=-100)
    model.compile(keras.optimizers.Adam(0.5), loss)

    def pairs():
        while True:
            yield from ((batch["word"], batch["category"]) for batch in loader)

    history = model.fit(pairs(), steps_per_epoch=len(loader), epochs=5, shuffle=False, verbose=0).history
    assert history["loss"][0] == pytest.approx(np.log(tags), rel=0.1)
    assert history["loss"][-1] < 0.2
    assert not model.get_weights()[0][0].any()
