"""What the fuzzer calls. A target may return or raise a RecordioError, and may write in the current folder.

The first byte of an input chooses the options, and the rest is the file.
"""

import contextlib
import io
import json
import shutil
import struct
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import recordio
from recordio import Dataset, DictionaryModel, Embeddings, Feature, Loader, RecordioError, Vocabulary
from recordio.dictionary.layout import Layout
from recordio.embeddings.formats import FORMATS, WRITERS
from recordio.jobs.pick import pick
from recordio.jobs.sources import Sources
from recordio.kernels.records.checksums import crc32c
from recordio.views.records import record_json, record_lines
from recordio.views.statistics import stats_lines
from recordio.views.svg import tree_svg
from recordio.views.tables import Screen
from support import TESTDATA, Trickle
from support.records import converted, frame

from . import seeds

SCREEN = Screen(width=60, terminal=True)
# The sets of options to try for each text format, beside none.
FORMAT_OPTIONS = {name: [{}] for name, _ in seeds.TEXTS} | {
    "columns": [
        {"columns": "word,tag,ner"},
        {"columns": "id,word,head", "separator": " "},
        {"columns": "word,ner", "quotes": "remove"},
        {"columns": "sentence,word,ner", "separator": ",", "header": "Sentence,Word,Tag"},
        {"columns": "tag,word,ner", "separator": "|", "comments": True, "empty_cells": True},
        {"columns": "doc,id,word,head,argument", "first_id": 0, "boundaries": "#begin #end"},
    ],
    "conll-sentence": [
        {},
        {"join_category_to_pos": True, "add_pos_as_attribute": True},
        {"serialize_morph_to_pos": True},
    ],
    "ctf": [{}, {"streams": "a:dense:2,b:sparse:9"}, {"keys": "symbolic"}, {"skip_ids": True}],
    "jsonl": [
        {},
        {"canonical": True},
        {"message": recordio.Example},
        {"message": recordio.SequenceExample},
        {"message": dict},
        {"fields": "text,metadata/url,label,i"},
    ],
}
SENTENCE_FORMATS = [name for name in FORMAT_OPTIONS if name not in ("ctf", "prototext")]
INDEXED = sorted(path.with_suffix("") for path in (TESTDATA / "index").glob("*.rioidx"))
WORDS = Vocabulary(["the", "e"], lowercase=True, fold_digits=True)


class Target(NamedTuple):
    run: Callable[[int, bytes], object]
    files: Callable[[], Iterable[bytes]]
    choices: int = 1  # how many values of the first byte the seeds cover

    def __call__(self, data: bytes) -> None:
        if data:
            with contextlib.suppress(RecordioError):
                self.run(data[0], data[1:])

    def seeds(self) -> list[bytes]:
        files = list(self.files())
        count = max(len(files), self.choices)
        return [bytes([number % self.choices]) + files[number % len(files)] for number in range(count)]


def one_of(choice, items):
    return items[choice % len(items)]


def ignore(error):
    str(error)


def stream(choice, data):
    return Trickle(data, 7) if choice & 0x80 else io.BytesIO(data)


def saved(data, name="input"):
    Path(name).write_bytes(data)
    return name


def read_every_record(dataset):
    for number in range(len(dataset)):
        with contextlib.suppress(RecordioError):
            dataset[number]
    list(dataset)


def framing(choice, data):
    uses = [
        lambda: list(recordio.RecordReader(stream(choice, data), on_error=ignore)),
        lambda: list(recordio.RecordReader(stream(choice, data))),
        lambda: recordio.repair(saved(data), io.BytesIO()),
        lambda: read_every_record(Dataset(saved(data), None, cache=False)),
        lambda: recordio.count(saved(data)),
    ]
    one_of(choice, uses)()


def show(data, **reading):
    for picked in pick(Sources.of(io.BytesIO(data), **reading), 0, 3):
        for tree, raw in ((False, False), (True, False), (False, True)):
            with contextlib.suppress(RecordioError):
                list(record_lines(picked, SCREEN, tree, raw))
        record_json(picked)


def inspections(records, message):
    return [
        lambda: list(stats_lines(recordio.stats(io.BytesIO(records), jobs=1), SCREEN, 5)),
        lambda: recordio.verify(io.BytesIO(records), jobs=1),
        lambda: show(records),
        lambda: list(recordio.ProtoRecordReader(io.BytesIO(records), message)),
    ]


def batches(records, message, features, **options):
    return list(Loader(Dataset(saved(records), message, cache=False), features, **options))


def render(choice, payload):
    format = one_of(choice, SENTENCE_FORMATS)
    options = one_of(choice // len(SENTENCE_FORMATS), FORMAT_OPTIONS[format])
    converted(frame(payload), to_format=format, jobs=1, **options)


def sentence(choice, payload):
    records = frame(payload)
    load = partial(batches, records, recordio.Sentence)
    strings = ["lemma", "text", "comment", "argument", "columns.PHEAD"]
    uses = [
        *inspections(records, recordio.Sentence),
        lambda: [tree_svg(message) for message in recordio.ProtoRecordReader(io.BytesIO(records))],
        lambda: Vocabulary.build(io.BytesIO(records), one_of(choice >> 4, ["word", "char", "text"])),
        lambda: load({"word": WORDS, "head": int, "start": int, "char": WORDS}, max_tokens=9),
        lambda: load(dict.fromkeys(strings, Feature(str, default=""))),
        lambda: converted(records),
    ]
    one_of(choice, uses)()


def example(choice, payload):
    records = frame(payload)
    kinds = {"i": int, "f": float, "s": bytes}

    def load(message, shape):
        return batches(records, message, {name: Feature(kind, shape) for name, kind in kinds.items()})

    uses = [
        *inspections(records, recordio.SequenceExample),
        *(partial(converted, records, to_format=format) for format in ("jsonl", "prototext", "ctf")),
        lambda: Vocabulary.build(io.BytesIO(records), "s"),
        lambda: list(recordio.ProtoRecordReader(io.BytesIO(records), dict)),
        lambda: converted(records, fields="i,metadata/url,label", to_format="tfrecord"),
        lambda: load(recordio.Example, (None,)),
        lambda: load(recordio.SequenceExample, (None, None)),
        lambda: batches(records, recordio.Example, {"i": Feature(int, 2, default=0), "f": float}),
        lambda: batches(records, recordio.SequenceExample, {"i": Feature(int, (None, 2))}, max_tokens=4),
    ]
    one_of(choice, uses)()


def text(format, choice, data):
    options = one_of(choice >> 2, FORMAT_OPTIONS[format])
    uses = [
        lambda: list(recordio.TextReader(stream(choice, data), format, on_error=ignore, **options)),
        lambda: converted(data, from_format=format, to_format=format, jobs=1, **options),
        lambda: read_every_record(Dataset(saved(data), format=format, cache=False, **options)),
        lambda: recordio.verify(io.BytesIO(data), from_format=format, jobs=1, **options),
    ]
    one_of(choice, uses)()


def rows(choice, data):
    records = converted(data, from_format="jsonl", message=dict, jobs=1)
    try:
        expected = json.loads(data.decode())
    except ValueError:  # several objects, say
        return
    dicts = list(recordio.ProtoRecordReader(io.BytesIO(records), dict))
    again = [json.loads(line) for line in converted(records, to_format="jsonl", jobs=1).split(b"\n")[:-1]]
    for found in (dicts, again):  # a key that comes twice may take another place
        assert json.dumps(found if isinstance(expected, list) else found[0], sort_keys=True) == json.dumps(
            expected, sort_keys=True
        )


def recognition(choice, data):
    encoding = one_of(choice >> 4 & 3, [None, None, "utf-16", "shift_jis"])
    recordio.convert(stream(choice, data), io.BytesIO(), encoding=encoding, on_error=ignore, jobs=1)


def tables(choice, payload):
    """Parquet's own bytes are pyarrow's to parse, so the input is a record on its way there and back."""
    records = frame(payload, payload)
    uses = [
        lambda: converted(converted(records, to_format="parquet")),
        lambda: converted(converted(records, to_format="arrow")),
        lambda: converted(frame(seeds.table_payloads()[1]) + records, to_format="parquet"),
        lambda: converted(records, columns="word=w,head=h,ner=t/n,argument=a,docid=id,text,comment=c"),
    ]
    one_of(choice, uses)()


def spreadsheet(choice, data):
    options = one_of(choice >> 1, [{}, {"quotes": "keep"}, {"header": "a,b"}, {"numbers": "b"}])
    if choice & 1:
        read_every_record(Dataset(saved(data, "input.tsv"), dict, format="tsv", cache=False, **options))
    else:
        list(recordio.TextReader(stream(choice, data), "csv", on_error=ignore, **options))


def index(choice, data):
    path = shutil.copy(one_of(choice, INDEXED), ".")
    saved(data[:12] + struct.pack("<I", crc32c(data[16:])) + data[16:], f"{path}.rioidx")
    with contextlib.suppress(RecordioError):
        recordio.verify(path, jobs=1)
        list(pick(Sources.of(path), -1, 1))
    dataset = Dataset(path, cache=False, mmap=bool(choice & 0x80), chunk_size=500)
    with contextlib.suppress(RecordioError, KeyError):  # the documented answer for a key that is not there
        dataset.by_key(7)
    with contextlib.suppress(RecordioError):
        list(Loader(dataset, {"word": str}, max_tokens=20, window=choice >> 6 & 1))
    read_every_record(dataset)


def embeddings(format, choice, data):
    source = saved(data) if choice & 1 else stream(choice, data)
    vectors = Embeddings.read(source, format=None if choice & 2 else format, mmap=bool(choice & 4))
    vectors.lookup([*vectors, "", "bc", "Zoë" * 9], original=bool(choice & 8))
    with contextlib.suppress(KeyError):
        vectors.similar("a")
    repr(vectors.metadata)
    vectors.write(io.BytesIO(), format=one_of(choice >> 4, list(WRITERS)))


def vocabulary(choice, data):
    words = Vocabulary.load(stream(choice, data), min_count=1 + choice % 2)
    words.decode(words.encode(list(words)))
    words.save(io.BytesIO())


def export(choice, model, lexicon):
    model = DictionaryModel(Layout(model), "model")
    model.read_user_lexicon(stream(choice, lexicon))
    model.info()
    model.write(io.BytesIO(), drop_user_rows=True)
    model.write_dictionary("dictionary", bigram=bool(choice & 1), overwrite=True)


def model(choice, data):
    export(choice, data.replace(seeds.TABLE_MARK, seeds.TABLE, 1), seeds.USER_LEXICON)


def text_seeds(format):
    return seeds.texts(format) + (seeds.json_lines() if format == "jsonl" else [])


TARGETS = {
    "framing": Target(framing, seeds.record_files, 5),
    "sentence-rendering": Target(render, seeds.sentences, len(SENTENCE_FORMATS)),
    "sentence": Target(sentence, seeds.sentences, 9),
    "example": Target(example, seeds.examples, 45),
    "rows": Target(rows, seeds.json_rows),
    "tables": Target(tables, seeds.table_payloads, 2),
    "csv": Target(spreadsheet, seeds.spreadsheets, 8),
    "index": Target(index, lambda: [Path(f"{path}.rioidx").read_bytes() for path in INDEXED], len(INDEXED)),
    "model": Target(model, lambda: [seeds.MODEL.replace(seeds.TABLE, seeds.TABLE_MARK)], 2),
    "user-lexicon": Target(
        lambda choice, data: export(choice, seeds.MODEL, data), lambda: [seeds.USER_LEXICON]
    ),
    "vocabulary": Target(vocabulary, seeds.vocabularies),
    "recognition": Target(recognition, lambda: [data for _, data in seeds.TEXTS]),
    **{
        f"vectors-{name}": Target(partial(embeddings, name), partial(seeds.embeddings, name), 8)
        for name in FORMATS
    },
    **{
        name: Target(partial(text, name), partial(text_seeds, name), 4 * len(options))
        for name, options in FORMAT_OPTIONS.items()
    },
}
