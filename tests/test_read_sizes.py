"""A file, whole or damaged, gives the same result however it is cut into reads. Corpora are in test_every_format.py."""

import gzip
import io
import random
from functools import partial

import pytest

import recordio
from fuzz import seeds
from recordio import DictionaryModel, Embeddings, RecordioError, Vocabulary
from recordio.dictionary.storage import read_all
from recordio.embeddings.formats import FORMATS
from recordio.streams import open_stream
from support import Reads, damaged


def records(stream, found):
    found.extend(recordio.RecordReader(stream))


def salvaged(stream, found):
    found.extend(recordio.RecordReader(stream, on_error=lambda error: found.append(str(error))))


def recognised(stream, found):
    found.extend(recordio.TextReader(stream))


def sequences(stream, found):
    found.extend(recordio.TextReader(stream, "ctf", on_error=lambda error: found.append(str(error))))


def vectors(stream, found):
    found.append(seeds.written(Embeddings.read(stream)))


def vocabulary(stream, found):
    found.append(Vocabulary.load(stream))


def model(stream, found):
    DictionaryModel.read(stream).write(out := io.BytesIO())
    found.append(out.getvalue())


def user_lexicon(stream, found):
    loaded = DictionaryModel.read(io.BytesIO(seeds.MODEL))
    loaded.read_user_lexicon(stream)
    found.extend(loaded.user_words())


READERS = {
    "records": (records, seeds.record_files),
    "salvage": (salvaged, seeds.record_files),
    "ctf": (sequences, lambda: seeds.CTF[:1]),
    "compressed corpus": (recognised, lambda: map(gzip.compress, [seeds.CTF[0], *seeds.texts("conllu")])),
    **{name: (vectors, partial(seeds.embeddings, name)) for name in FORMATS},
    "vocabulary": (vocabulary, seeds.vocabularies),
    "model": (model, lambda: [gzip.compress(seeds.MODEL)]),
    "user lexicon": (user_lexicon, lambda: [seeds.USER_LEXICON]),
}


def outcome(read, stream):
    found = []
    try:
        read(stream, found)
    except RecordioError as error:
        found.append(str(error))
    return found


def some_sizes(chance):
    return chance.choices(range(1, 40), k=9)


@pytest.mark.parametrize("name", READERS)
def test_a_good_file_reads_as_it_does_in_one_piece(name):
    read, files = READERS[name]
    chance = random.Random(name)
    for data in files():
        expected = outcome(read, io.BytesIO(data))
        assert not all(isinstance(item, str) for item in expected)
        for sizes in ([1], [2], *(some_sizes(chance) for _ in range(4))):
            assert outcome(read, Reads(data, sizes)) == expected


@pytest.mark.compiled_only
@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_gives_the_same_items_and_errors(name):
    read, files = READERS[name]
    chance = random.Random(name)
    for data in files():
        with open_stream(io.BytesIO(data)) as source:
            content = bytes(read_all(source))
        for _ in range(30):
            changed = damaged(content, chance)
            changed = changed if content == data else gzip.compress(changed, 1)
            whole = Reads(changed, [len(changed) + 1])
            assert outcome(read, Reads(changed, some_sizes(chance))) == outcome(read, whole), changed


@pytest.mark.compiled_only
def test_damaged_compression_gives_only_true_records_and_always_the_same_verdict():
    """How far a decompressor gets before it notices depends on how much it is given at once."""
    chance = random.Random(0)
    for data in seeds.record_files()[2:]:
        true = outcome(records, io.BytesIO(data))
        for _ in range(40):
            changed = damaged(data, chance)
            results = [outcome(records, Reads(changed, sizes)) for sizes in ([999], some_sizes(chance))]
            payloads = [[item for item in found if isinstance(item, bytes)] for found in results]
            assert all(found == true[: len(found)] for found in payloads)
            assert (results[0] == payloads[0]) == (results[1] == payloads[1])
