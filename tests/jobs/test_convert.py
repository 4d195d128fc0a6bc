import bz2
import gzip
import io
import lzma

import pytest

import recordio
from support import TESTDATA
from support.records import converted, frame
from support.sentences import row
from support.zstd import zstd

SAMPLE = (TESTDATA / "sample.conllu").read_bytes()


@pytest.mark.parametrize(("module", "extension"), [(gzip, "gz"), (bz2, "bz2"), (lzma, "xz"), (zstd, "zst")])
def test_compressed_corpora_go_in_and_out(tmp_path, module, extension):
    records = converted(module.compress(SAMPLE[:500]) + module.compress(SAMPLE[500:]))
    recordio.convert(io.BytesIO(records), tmp_path / f"a.conllu.{extension}")
    assert module.decompress((tmp_path / f"a.conllu.{extension}").read_bytes()) == SAMPLE
    with pytest.raises(recordio.TruncatedError):
        converted(module.compress(SAMPLE)[:-1])


@pytest.mark.parametrize("module", [gzip, bz2, lzma, zstd])
def test_skipping_keeps_the_whole_sentences_of_a_cut_corpus(module):
    last = (row(1) + row(2)).encode()
    cut = module.compress(SAMPLE + last[:-5]) + module.compress(last[-5:])[:12]
    losses = []
    assert converted(cut, to_format="conllu", on_error=losses.append) == SAMPLE
    assert [(type(loss), loss.line) for loss in losses] == [
        (recordio.TruncatedError, SAMPLE.count(b"\n") + 1)
    ]


def test_skipping_does_not_trust_a_corpus_that_fails_its_compressions_checksum():
    changed = gzip.compress(SAMPLE, compresslevel=0).replace(b"ferry", b"berry")
    with pytest.raises(recordio.CorruptRecordError):
        converted(changed, from_format="conllu", on_error="skip")


@pytest.mark.parametrize(
    ("format", "first", "later", "missing"),
    [
        ("conllup", SAMPLE, b"Oslo B-LOC\nis O\n", "ner"),
        ("conll2003", b"Oslo B-LOC\nis O\n", b"Oslo NNP B-NP B-LOC\nis VBZ B-VP O\n", "chunk, tag"),
    ],
    ids=["conllup", "conll2003"],
)
def test_a_column_that_comes_late_is_not_dropped(tmp_path, caplog, format, first, later, missing):
    out = tmp_path / f"out.{format}"
    with pytest.raises(recordio.FormatError, match=f"first sentences, which have no {missing};"):
        recordio.convert([io.BytesIO(first), io.BytesIO(later)], out)
    assert not out.exists()
    recordio.convert([io.BytesIO(later), io.BytesIO(first)], out)
    assert not caplog.messages


def test_a_file_that_an_option_names_is_not_overwritten(tmp_path):
    features, labels = tmp_path / "features.ctf", tmp_path / "labels.ctf"
    features.write_text("1 |x 1\n")
    labels.write_text("1 |y 1\n9 |y 3\n")
    for job in (recordio.convert, recordio.shuffle):
        with pytest.raises(recordio.UsageError, match="also the output"):
            job(features, labels, secondary=labels)
    assert labels.read_text() == "1 |y 1\n9 |y 3\n"


def test_text_that_starts_like_a_compressed_file_is_text():
    for line in (b"x^2 is a square of some kind\n", b"HK is a city\n", b"BZh9 is how it starts\n"):
        assert converted(line, to_format="text") == line


def test_several_inputs_are_joined_and_records_are_copied_untouched(tmp_path):
    (tmp_path / "empty").touch()
    odd = frame(b"\x1a\x00\x12\x01b\x12\x01a", b"not a message")
    inputs = [tmp_path / "empty", io.BytesIO(SAMPLE), io.BytesIO(gzip.compress(odd))]
    result = recordio.convert(inputs, tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == converted(SAMPLE) + odd
    assert result == (6, 0, ["conllu", "tfrecord"], "tfrecord")


def test_an_output_that_is_an_input_is_refused_under_any_name(tmp_path):
    (tmp_path / "a.conllu").write_bytes(SAMPLE)
    (tmp_path / "link").symlink_to("a.conllu")
    with pytest.raises(recordio.UsageError, match="also the output"):
        recordio.convert(tmp_path / "a.conllu", tmp_path / "link")
    assert (tmp_path / "a.conllu").read_bytes() == SAMPLE


@pytest.fixture(scope="module")
def large():
    """Enough blocks for the threads to start, with docids that count."""
    return "".join(row(1, f"w{number}", misc="x" * 200) + "\n" for number in range(50_000)).encode()


@pytest.mark.compiled_only
@pytest.mark.parametrize("compression", ["none", "gzip", "zlib"])
def test_the_output_is_the_same_for_any_number_of_jobs(large, compression):
    records = [converted(large, jobs=jobs, compression=compression) for jobs in (1, 2, 5)]
    assert records[0] == records[1] == records[2]
    assert converted(records[0], jobs=3) == large


@pytest.mark.compiled_only
@pytest.mark.parametrize("jobs", [1, 4])
def test_errors_come_in_order_with_the_same_lines_for_any_number_of_jobs(large, jobs):
    damaged = large.replace(b"1\tw40000\t", b"2\tw40000\t").replace(b"1\tw45000\t", b"2\tw45000\t")
    out = io.BytesIO()
    with pytest.raises(recordio.FormatError) as caught:
        recordio.convert(io.BytesIO(damaged), out, jobs=jobs, to_format="conllu")
    assert (caught.value.line, out.getvalue()) == (80_001, large[: large.index(b"1\tw40000\t")])
    losses = []
    result = recordio.convert(io.BytesIO(damaged), io.BytesIO(), jobs=jobs, on_error=losses.append)
    assert ([loss.line for loss in losses], result.records, result.skipped) == ([80_001, 90_001], 49_998, 2)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda path: recordio.convert(path, "a.csv"), "does not suggest"),
        (lambda path: recordio.repair(path, "a.conllu"), "would get records"),
        (lambda path: recordio.convert(path, "a", shard_size="1M"), "whole number"),
        (lambda path: recordio.convert(path, "a", format="conllu"), "from_format"),
        (lambda path: recordio.convert(path, "a@2", executor="tcp://host"), "Client"),
        (lambda path: recordio.convert(recordio.TextReader(path), "a"), "TextReader is no source"),
        (lambda path: recordio.shuffle(path, "a", seed=None), "whole number"),
        (lambda path: recordio.split(path, "a", [8, 2]), "named parts"),
        (lambda path: recordio.Dataset(path, chunk_size="1M"), "whole number"),
    ],
)
def test_a_wrong_argument_is_named_and_nothing_is_written(tmp_path, monkeypatch, call, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(recordio.UsageError, match=cause):
        call(TESTDATA / "sample.conllu")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("corpus", "default", "suited", "misleading"),
    [
        (SAMPLE, "conllu", ["a.conll", "a.tsv.gz", "a.out"], ["a.csv", "a.CSV.gz"]),
        (b'{"label": 1}\n', "jsonl", ["a.json", "a.out"], ["a.conll", "a.tsv", "a.csv"]),
    ],
    ids=["sentences", "examples"],
)
def test_records_get_no_format_that_the_name_contradicts(tmp_path, corpus, default, suited, misleading):
    records = converted(corpus)
    for name in misleading:
        with pytest.raises(recordio.UsageError, match=f"{name}: these records would be written as {default}"):
            recordio.convert(io.BytesIO(records), tmp_path / name)
    assert not list(tmp_path.iterdir())
    for name in suited:
        assert recordio.convert(io.BytesIO(records), tmp_path / name).to_format == default
    assert recordio.convert(io.BytesIO(records), tmp_path / "a.csv", to_format="jsonl").to_format == "jsonl"


def test_a_field_that_the_default_format_would_lose_is_found_in_a_later_input():
    ner = converted(b"Oslo B-LOC\n\n", from_format="conll2003")
    with pytest.raises(recordio.FormatError, match=r"record 0, byte 0: conllu has no place for ner"):
        recordio.convert([io.BytesIO(converted(SAMPLE)), io.BytesIO(ner)], io.BytesIO())
