"""Each command and class gives for a URL what it gives for a path."""

import shutil

import numpy as np
import pytest
from click.testing import CliRunner

import recordio
from recordio.cli import recordio as commands
from support import TESTDATA, run

SOURCES = {
    "a.conllu": "sample.conllu",
    "b.tfrecord.gz": "records/sentences-v1.tfrecord.gz",
    "c.tfrecord": "records/sentences-v1.tfrecord",
    "e.fifu": "embeddings/sample.fifu",
    "model.zst": "dictionary/model.zst",
    "user.csv": "dictionary/user.csv",
}
READING = [
    "convert {0}a.conllu{1} --to jsonl",
    "convert {0}b.tfrecord.gz{1} {0}c.tfrecord{1}",
    "show {0}c.tfrecord{1}",
    "count {0}a.conllu{1} {0}c.tfrecord{1}",
    "stats {0}b.tfrecord.gz{1}",
    "verify {0}a.conllu{1} {0}c.tfrecord{1}",
    "embeddings convert {0}e.fifu{1} --to text",
    "embeddings info {0}e.fifu{1}",
    "dictionary info {0}model.zst{1}",
]
WRITING = [
    "convert {0}a.conllu -o {0}out.tfrecord.gz",
    "convert {0}*.tfrecord* -o {0}out.conllu",
    "convert {0}a.conllu -o {0}out@3.tfrecord",
    "convert {0}a.conllu -o {0}out.tfrecord --shard-size 500",
    "shuffle {0}c.tfrecord -o {0}out@2.tfrecord",
    "split {0}a.conllu -o {0}out.tfrecord",
    "repair {0}c.tfrecord -o {0}out.tfrecord",
    "index {0}c.tfrecord {0}b.tfrecord.gz {0}a.conllu",
    "index {0}c.tfrecord --format dali",
    "vocab {0}a.conllu -o {0}lexicon",
    "embeddings convert {0}e.fifu -o {0}out.vec",
    "dictionary export {0}model.zst --user-lexicon {0}user.csv -o {0}out --bigram",
]


@pytest.fixture
def folder(tmp_path):
    for name, source in SOURCES.items():
        shutil.copy(TESTDATA / source, tmp_path / name)
    return tmp_path


@pytest.fixture
def filled(bucket, folder):
    for name in SOURCES:
        bucket[name] = (folder / name).read_bytes()
    return bucket


def output_of(command, prefix, query="", status=0):
    result = CliRunner().invoke(commands, command.format(prefix, query).split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    assert "SECRET" not in result.output
    return result.output.replace(prefix, "")


@pytest.mark.parametrize("command", READING)
@pytest.mark.parametrize("is_plain", [False, True])
def test_a_command_reads_a_signed_url(web, folder, command, is_plain):
    web.add_folder(folder)
    web.query = "signature=SECRET.txt"
    if is_plain:
        web.ranges, web.framing, web.validator = False, "chunks", None
    assert output_of(command, web / "", f"?{web.query}") == output_of(command, f"{folder}/")


@pytest.mark.parametrize("command", WRITING)
def test_a_command_writes_to_a_bucket(filled, folder, command):
    assert output_of(command, filled / "") == output_of(command, f"{folder}/")
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert len(files) > len(SOURCES)
    assert {name: filled[name] for name in filled.names()} == files


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("convert {0}c.tfrecord -o {0}c.tfrecord", 2, "also the output"),
        ("split {0}a.conllu -o {0}", 2, "--overwrite"),
        ("convert {0}a.conllu {0}e.fifu -o {0}out@2.tfrecord", 1, "finalfusion"),
        ("verify {0}c.tfrecord", 1, "no recordio index"),
    ],
)
def test_a_refusal_leaves_the_bucket_as_it_was(filled, command, status, cause):
    filled["dev.tfrecord"] = filled["c.tfrecord.rioidx"] = b""
    before = filled.names()
    assert cause in output_of(command, filled / "", status=status)
    assert filled.names() == before


def test_a_real_process_finds_the_endpoint_and_ends_quietly(filled, folder):
    converted = run("convert", filled / "a.conllu", "-o", filled / "out.tfrecord", "-q")
    assert converted.message == ""
    assert filled["out.tfrecord"] == run("convert", folder / "a.conllu").stdout


def test_a_presigned_url_needs_no_keys(filled):
    url = filled.client.generate_presigned_url("get_object", {"Bucket": filled.name, "Key": "c.tfrecord"})
    assert list(recordio.Dataset(url)) == list(recordio.ProtoRecordReader(filled / "c.tfrecord"))


def test_text_is_written_and_read(bucket):
    sentences = list(recordio.TextReader(TESTDATA / "sample.conllu"))
    with recordio.TextWriter(bucket / "a.conllu") as out:
        for sentence in sentences:
            out.write(sentence)
    assert bucket["a.conllu"] == (TESTDATA / "sample.conllu").read_bytes()
    assert list(recordio.TextReader(bucket / "a.conllu")) == sentences


def test_a_vocabulary_is_built_saved_and_loaded(filled, folder):
    recordio.Vocabulary.build(filled / "c.tfrecord", "word").save(filled / "words.json")
    assert recordio.Vocabulary.load(filled / "words.json") == recordio.Vocabulary.build(
        folder / "c.tfrecord", "word"
    )


@pytest.mark.parametrize("mmap", [False, True])
def test_embeddings_are_read_and_written(filled, folder, mmap):
    local, remote = (recordio.Embeddings.read(place / "e.fifu", mmap=mmap) for place in (folder, filled))
    np.testing.assert_array_equal(remote.lookup(local.words), local.lookup(local.words))
    remote.write(filled / "copy.fifu")
    assert filled["copy.fifu"] == filled["e.fifu"]


def test_a_dictionary_model_is_read_and_written(filled, folder):
    for place in (folder, filled):
        recordio.DictionaryModel.read(place / "model.zst").write(place / "copy.zst")
    assert filled["copy.zst"] == (folder / "copy.zst").read_bytes()
