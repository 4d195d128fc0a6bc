"""A name never gets content of another kind, and a format that was not chosen never loses a field."""

import gzip
import io

import pytest

import recordio
from recordio import Sentence
from support import TESTDATA, run
from support.terminal import on_terminal

SAMPLE = TESTDATA / "sample.conllu"


def sentence(**fields):
    return Sentence(token=[{"word": "Oslo", **fields}])


def records_of(*sentences):
    stored = io.BytesIO()
    with recordio.ProtoRecordWriter(stored) as out:
        for one in sentences:
            out.write(one)
    return io.BytesIO(stored.getvalue())


WRITERS = {
    "convert": lambda path: recordio.convert(SAMPLE, path),
    "shuffle": lambda path: recordio.shuffle(SAMPLE, path),
    "split": lambda path: recordio.split(SAMPLE, path),
    "repair": lambda path: recordio.repair(records_of(sentence()), path),
    "TextWriter": recordio.TextWriter,
    "RecordWriter": recordio.RecordWriter,
    "ProtoRecordWriter": recordio.ProtoRecordWriter,
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(
    "name",
    ["a.npy", "a.XLSX", "a.pq", "a.msgpack", "a.pkl.gz", "a.zip@2", "z.conllu@2", "z@2.conllu", "z.tsv@2"],
)
def test_a_name_of_another_kind_is_refused_and_nothing_is_written(tmp_path, write, name):
    with pytest.raises(recordio.UsageError, match=r"\.tfrecord"):
        write(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "chosen"), [("a.conllu", "tfrecord"), ("a.csv", "tfrecord"), ("a.rio", "jsonl")]
)
def test_records_and_text_do_not_get_each_others_names_even_when_asked_for(tmp_path, name, chosen):
    with pytest.raises(recordio.UsageError, match="this name suggests"):
        recordio.convert(SAMPLE, tmp_path / name, to_format=chosen)


@pytest.mark.parametrize("name", ["a.cupt", "a.conll03", "a.gold_conll", "a.vrt", "a.md"])
def test_the_name_of_a_text_that_recordio_has_no_format_for_needs_one_chosen(tmp_path, name):
    with pytest.raises(recordio.UsageError, match="choose a format with --to"):
        recordio.convert(SAMPLE, tmp_path / name)
    with pytest.raises(recordio.UsageError, match="this name suggests text"):
        recordio.ProtoRecordWriter(tmp_path / name)
    recordio.convert(SAMPLE, tmp_path / name, to_format="conllu")
    recordio.shuffle(tmp_path / name, tmp_path / f"b{name}")
    assert recordio.count(tmp_path / f"b{name}") == 4


def test_any_text_format_may_be_asked_for_under_the_name_of_a_text(tmp_path):
    recordio.convert(SAMPLE, tmp_path / "a.txt", to_format="conllu")
    assert (tmp_path / "a.txt").read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize("name", ["y.tfrecord.gz@2", "y@2.tfrecord.gz"])
def test_the_extensions_count_on_either_side_of_the_number_of_shards(tmp_path, name):
    run("convert", SAMPLE, "-o", tmp_path / name)
    shards = [gzip.decompress(path.read_bytes()) for path in sorted(tmp_path.iterdir())]
    assert len(shards) == 2
    assert b"".join(shards) == run("convert", SAMPLE).stdout


@pytest.mark.parametrize("name", ["a.conll", "a"])
def test_a_text_writer_takes_a_format_that_holds_the_first_sentence(tmp_path, name):
    with recordio.TextWriter(tmp_path / name) as out:
        out.write(sentence(ner="B-LOC"))
    assert [one.token[0].ner for one in recordio.TextReader(tmp_path / name)] == ["B-LOC"]


@pytest.mark.parametrize(
    ("chosen", "first", "late", "cause"),
    [
        (None, {}, {"ner": "O"}, "conllu has no place for ner"),
        (None, {}, {"lemma": "_"}, "conllu has no place for a literal _ in lemma"),
        (None, {"ner": "O"}, {"chunk": "O"}, "first sentences, which have no chunk"),
        ("conllup", {}, {"columns": {"X": "1"}}, "first sentences, which have no X"),
        ("conll2003", {"ner": "O"}, {"tag": "NNP"}, "first sentences, which have no tag"),
    ],
)
def test_a_text_writer_raises_at_the_sentence_that_would_lose_a_field(
    tmp_path, caplog, chosen, first, late, cause
):
    with recordio.TextWriter(tmp_path / "a", chosen) as out:
        for number in range(9):
            if number in (1, 4, 5):
                with pytest.raises(recordio.FormatError, match=f"record {number}: .*{cause}"):
                    out.write(sentence(**late))
            else:
                out.write(sentence(word=f"w{number}", **first))
    words = [one.token[0].word for one in recordio.TextReader(tmp_path / "a", chosen)]
    assert words == ["w0", "w2", "w3", "w6", "w7", "w8"]
    assert caplog.text == ""


def test_a_literal_underscore_makes_the_default_one_that_keeps_it(tmp_path):
    assert recordio.convert(records_of(sentence(lemma="_")), tmp_path / "a").to_format == "jsonl"
    assert next(recordio.TextReader(tmp_path / "a")).token[0].lemma == "_"


@pytest.mark.compiled_only
@pytest.mark.parametrize("on_error", ["raise", "skip"])
def test_a_late_loss_stops_a_conversion_and_names_the_record(tmp_path, on_error):
    records = records_of(*[sentence(lemma="x" * 1000)] * 3000, sentence(lemma="_"))
    with pytest.raises(recordio.FormatError, match=r"record 3000.*literal _ in lemma"):
        recordio.convert(records, tmp_path / "a", on_error=on_error)
    assert list(tmp_path.iterdir()) == []


def test_a_terminal_is_not_sent_what_would_reorder_its_text(tmp_path):
    (tmp_path / "a.txt").write_text("pay \u202e001\u202c \u2067now\u2069 می\u200cروم\n")
    _, shown = on_terminal("convert", tmp_path / "a.txt", "--to", "text", "--quiet")
    assert shown.decode().strip() == "pay \\u202e001\\u202c \\u2067now\\u2069 می\u200cروم"


@pytest.mark.parametrize("writer", [recordio.RecordWriter, recordio.ProtoRecordWriter])
@pytest.mark.parametrize("name", ["a.conllu", "a.jsonl.gz", "a.csv"])
def test_a_record_writer_refuses_a_corpus_name(tmp_path, writer, name):
    with pytest.raises(recordio.UsageError, match="would get records"):
        writer(tmp_path / name)
    assert list(tmp_path.iterdir()) == []
