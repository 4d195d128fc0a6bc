"""The calls and commands that no other table has. The library is timed after imports, and commands as whole processes.
The sentences are the Finnish treebank's. The loops do the plain part of each job in Python, and check nothing."""

import json
import sys
from collections import deque

import numpy as np
import tensorflow as tf
import torch
from google.protobuf import text_format

import recordio
import recordio.torch

from .corpora import large_treebank, repeated
from .harness import RECORDIO, REFERENCE, Row, best, cores, peak_mb, shell

TITLE = "Other calls"


def run(scratch):
    tf.get_logger().setLevel("ERROR")
    corpus, records, out = large_treebank("Finnish", 20, scratch), scratch / "in.tfrecord", scratch / "out"
    recordio.convert(corpus, records)
    sentences = list(recordio.ProtoRecordReader(records))
    taxi = list(recordio.ProtoRecordReader(REFERENCE / "tfrecord/tfx-taxi@2.gz", recordio.Example))
    yield from messages("Sentences", sentences, out)
    yield from messages("Examples", taxi, out)
    yield drawing(sentences[:200])
    yield from keys(sentences, out)
    yield from prototext(sentences[:1000], scratch)
    yield from characters(scratch)
    yield from sequences(scratch)
    yield from vocabularies(records, sentences, out)
    yield from tensors(records)
    yield from commands(corpus, scratch)


def messages(kind, items, path):
    message = type(items[0])

    def write():
        with recordio.ProtoRecordWriter(path, message) as writer:
            for item in items:
                writer.write(item)

    def write_with_tensorflow():
        with tf.io.TFRecordWriter(str(path)) as writer:
            for item in items:
                writer.write(item.SerializeToString(deterministic=True))

    work, peer = f"{len(items):,} {kind}", "TensorFlow and protobuf"
    times = best(write, write_with_tensorflow, repeat=5, before=lambda: path.unlink(missing_ok=True))
    yield Row(f"`ProtoRecordWriter`, {work}", peer, *times)
    data = recordio.Dataset(path, message)
    reader, dataset, theirs = best(
        lambda: deque(recordio.ProtoRecordReader(path, message), 0),
        lambda: deque(data, 0),
        lambda: deque(map(message.FromString, tf.compat.v1.io.tf_record_iterator(str(path))), 0),
        repeat=5,
    )
    yield Row(f"`ProtoRecordReader`, {work}", peer, reader, theirs)
    yield Row(f"A `Dataset` in order, {work}", peer, dataset, theirs)


def drawing(sentences):
    times = best(
        lambda: [recordio.display(sentence)._repr_svg_() for sentence in sentences],
        lambda: [text_format.MessageToString(sentence) for sentence in sentences],
    )
    return Row(f"`display` as SVG, {len(sentences)} Sentences", "protobuf's `text_format`", *times)


def keys(sentences, path):
    with recordio.ProtoRecordWriter(path) as writer:
        for number, sentence in enumerate(sentences):
            sentence.docid = f"s{number}"
            writer.write(sentence)
    wanted = [sentence.docid for sentence in sentences[::20]]

    def with_a_dict():
        everything = map(recordio.Sentence.FromString, tf.compat.v1.io.tf_record_iterator(str(path)))
        deque(map({sentence.docid: sentence for sentence in everything}.get, wanted), 0)

    times = best(lambda: deque(map(recordio.Dataset(path).by_key, wanted), 0), with_a_dict)
    yield Row(f"Open, and find {len(wanted):,} Sentences `by_key`", "a dict of them all", *times)


def prototext(sentences, scratch):
    text, records, out = scratch / "a.prototext", scratch / "a.tfrecord", scratch / "out"
    with recordio.ProtoRecordWriter(records) as writer:
        deque(map(writer.write, sentences), 0)
    recordio.convert(records, text)
    texts = [text_format.MessageToString(sentence, as_utf8=True) for sentence in sentences]
    payloads = list(recordio.RecordReader(records))
    times = best(
        lambda: recordio.convert(text, out),
        lambda: [text_format.Parse(one, recordio.Sentence()).SerializeToString() for one in texts],
        lambda: recordio.convert(records, out, to_format="prototext"),
        lambda: [text_format.MessageToString(recordio.Sentence.FromString(one), True) for one in payloads],
        repeat=2,
    )
    yield Row("prototext to records, 1,000 Sentences", "protobuf's `text_format`", *times[:2])
    yield Row("records to prototext, 1,000 Sentences", "protobuf's `text_format`", *times[2:])


def characters(scratch):
    sentences = list(recordio.TextReader(large_treebank("Chinese", 10, scratch)))
    lines, words, out = scratch / "lines", scratch / "words", scratch / "out"
    lines.write_text("".join(f"{sentence.text}\n" for sentence in sentences))
    words.write_text(
        "".join("".join(f"{token.word}\tNO_SPACE\n" for token in one.token) + "\n" for one in sentences)
    )

    def loop():
        for line in lines.read_text().split("\n"):
            add = recordio.Sentence(text=line).token.add
            for at, character in enumerate(line):
                add(word=character, start=at, end=at)

    *ours, theirs = best(
        lambda: recordio.convert(lines, out, from_format="untokenized-text"),
        lambda: recordio.convert(words, out, from_format="segment-train-data"),
        loop,
    )
    for name, seconds in zip(("untokenized-text", "segment-train-data"), ours, strict=True):
        yield Row(f"{name} to records, {len(sentences):,} Chinese sentences", "a loop", seconds, theirs)


def sequences(scratch):
    steps = [f"{n // 20} |word {n * 7919 % 50_000}:1 |weight {n % 97 / 8}\n" for n in range(50_000)]
    text, records, out = scratch / "a.ctf", scratch / "ctf.tfrecord", scratch / "out"
    text.write_text("".join(steps))
    recordio.convert(text, records)

    def split_loop():
        key = None
        for line in text.read_text().splitlines():
            number, word, weight = line.split(" |")
            if number != key:
                key, lists = number, recordio.SequenceExample().feature_lists.feature_list
            index, value = word.split()[1].split(":")
            lists["word/indices"].feature.add().int64_list.value.append(int(index))
            lists["word/values"].feature.add().float_list.value.append(float(value))
            lists["weight"].feature.add().float_list.value.append(float(weight.split()[1]))

    def join_loop():
        for example in recordio.ProtoRecordReader(records, recordio.SequenceExample):
            key, lists = (
                example.context.feature["key"].int64_list.value[0],
                example.feature_lists.feature_list,
            )
            columns = (lists[name].feature for name in ("word/indices", "word/values", "weight"))
            "".join(
                f"{key} |word {a.int64_list.value[0]}:{b.float_list.value[0]:g} |weight {c.float_list.value[0]:g}\n"
                for a, b, c in zip(*columns, strict=True)
            )

    times = best(
        lambda: recordio.convert(text, out),
        split_loop,
        lambda: recordio.convert(records, out, to_format="ctf"),
        join_loop,
    )
    yield Row(f"CTF to records, {len(steps):,} lines", "a split loop", *times[:2])
    yield Row(f"records to CTF, {len(steps):,} lines", "a join loop", *times[2:])


def vocabularies(records, sentences, path):
    vocabulary = recordio.Vocabulary.build(records)
    terms = list(vocabulary)
    ids = {term: number for number, term in enumerate(terms)}
    words = [[token.word for token in sentence.token] for sentence in sentences]
    encoded = list(map(vocabulary.encode, words))
    times = best(
        lambda: deque(map(vocabulary.encode, words), 0),
        lambda: deque((np.array([ids.get(word, 1) for word in some]) for some in words), 0),
        lambda: deque(map(vocabulary.decode, encoded), 0),
        lambda: deque(([terms[number] for number in some.tolist()] for some in encoded), 0),
    )
    yield Row("`Vocabulary.encode`, sentence by sentence", "a dict", *times[:2])
    yield Row("`Vocabulary.decode`, sentence by sentence", "a list", *times[2:])

    counts = {f"word{number}": 500_000 - number for number in range(500_000)}
    plain = path.with_suffix(".json")
    path.write_text(f"{len(counts)}\n" + "".join(f"{term} {count}\n" for term, count in counts.items()))
    large = recordio.Vocabulary.load(path)
    as_lists = {"terms": list(counts), "counts": list(counts.values())}
    times = best(
        lambda: large.save(path),
        lambda: plain.write_text(json.dumps(as_lists, ensure_ascii=False)),
        lambda: recordio.Vocabulary.load(path),
        lambda: {term: number for number, term in enumerate(json.loads(plain.read_text())["terms"])},
    )
    yield Row("`Vocabulary.save`, 500,000 terms", "`json`", *times[:2])
    yield Row("`Vocabulary.load`, 500,000 terms", "`json` and a dict", *times[2:])


def tensors(records):
    data, vocabulary = recordio.Dataset(records), recordio.Vocabulary.build(records)
    ids = {term: number for number, term in enumerate(vocabulary)}

    def collate(sentences):
        words = [torch.tensor([ids[token.word] for token in sentence.token]) for sentence in sentences]
        heads = [torch.tensor([token.head + 1 for token in sentence.token]) for sentence in sentences]
        return [torch.nn.utils.rnn.pad_sequence(rows, batch_first=True) for rows in (words, heads)]

    for workers, count in ((0, 1), (2, 2)):
        with cores(count):
            ours = recordio.torch.Loader(data, {"word": vocabulary, "head": int}, 32, num_workers=workers)
            theirs = torch.utils.data.DataLoader(data, 32, True, collate_fn=collate, num_workers=workers)
            times = best(lambda ours=ours: deque(ours, 0), lambda theirs=theirs: deque(theirs, 0))
        work = f"`recordio.torch.Loader`, {f'{workers} workers on two cores' if workers else 'no workers'}"
        yield Row(work, "`DataLoader`, padding messages", *times)


def commands(corpus, scratch):
    for arguments in ("--version", "formats"):
        command = f"{RECORDIO} {arguments}"
        times = best(shell(command), shell(f"{sys.executable} -c 'import click'"), repeat=10)
        yield Row(f"`recordio {arguments}`", "Python, importing click", *times, peak_mb=peak_mb(command))
    large = repeated(corpus.read_bytes(), 500, scratch / "large.conllu")
    command = f"{RECORDIO} vocab {large} -o {scratch}/lexicon --overwrite"
    with cores(2):
        times = best(shell(command), shell(f"{command} --jobs 1"), repeat=2)
        yield Row("`vocab`, 500 MB of CoNLL-U, two cores", "one core", *times, peak_mb=peak_mb(command))
