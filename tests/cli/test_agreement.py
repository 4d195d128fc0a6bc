"""What all commands have in common."""

import io
import re

import click
import pytest
from click.testing import CliRunner

import recordio
from recordio import embeddings
from recordio.cli import recordio as root
from support import TESTDATA, run
from support.records import converted

MODEL = TESTDATA / "dictionary" / "model.zst"
RECORDS = TESTDATA / "records" / "sentences-v1.tfrecord"
READERS = ["convert", "show", "count", "stats", "verify", "index", "shuffle -o out", "vocab -o out"]


def commands(group=root, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield prefix + name, command
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def refuse(command, path):
        result = CliRunner().invoke(root, [*command.split(), str(path)])
        assert result.exit_code == 1, result.output
        return result.output

    return refuse


def test_each_command_has_an_example():
    for name, command in commands():
        assert re.search(rf"(?s)Examples:.*recordio {name}", command.help), name


def test_a_short_option_stands_for_one_long_one():
    pairs = {tuple(one.opts[:2]) for _, command in commands() for one in command.params if len(one.opts) > 1}
    assert pairs == {("-o", "--output"), ("-j", "--jobs"), ("-q", "--quiet"), ("-n", "--limit")}


@pytest.mark.parametrize("command", [*READERS, "repair -o out", "embeddings info"])
def test_a_vibrato_model_is_sent_to_its_command(refusal, command):
    assert "trained by vibrato, which `recordio dictionary` reads" in refusal(command, MODEL)


@pytest.mark.parametrize(
    "name", ["small/model.bin", "edge/model.bin", "zero/model.bin", "ipadic/model.bin.zst"]
)
def test_so_is_one_that_vibrato_wrote(refusal, reference, name):
    assert "`recordio dictionary` reads" in refusal("count", reference / "vibrato" / name)


@pytest.mark.parametrize("name", ["a.fifu", "a.bin", "a.vec", "a.txt.gz"])
def test_vectors_are_sent_to_their_command(refusal, name):
    embeddings.convert(TESTDATA / "embeddings" / "sample.fifu", name)
    for command in READERS:
        assert "`recordio embeddings` reads" in refusal(command, name), command


@pytest.mark.parametrize(
    "name", ["upstream-rust/fasttext.bin", "upstream-rust/similarity.bin", "generated/floret_1_5.txt"]
)
def test_so_are_those_of_other_programs(refusal, reference, name):
    assert "`recordio embeddings` reads" in refusal("count", reference / "finalfusion" / name)


@pytest.mark.parametrize(
    ("command", "path", "content"),
    [
        ("embeddings info", RECORDS, "a TFRecord file"),
        ("dictionary info", RECORDS, "a TFRecord file"),
        ("dictionary info", TESTDATA / "embeddings" / "sample.fifu", "a finalfusion file"),
        ("show", f"{TESTDATA}/index/sentences-v1.tfrecord.rioidx", "an index"),
    ],
)
def test_other_mix_ups_are_named(refusal, command, path, content):
    assert content in refusal(command, path)


def test_lines_that_end_in_whole_numbers_are_text():
    assert len(list(recordio.TextReader(io.BytesIO(b"Scores 1 2 3 4\n" * 5)))) == 5


@pytest.mark.parametrize("start", [b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff"])
def test_a_damaged_length_is_not_taken_for_a_byte_order_mark(refusal, tmp_path, start):
    (tmp_path / "a").write_bytes(start + RECORDS.read_bytes()[len(start) :])
    assert "`recordio repair`" in refusal("count", "a")


@pytest.mark.parametrize(
    ("command", "written"), [("convert", "out"), ("shuffle", "out"), ("split --ratios a=99,b=1", "out-a")]
)
@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("--to conll2003 --option separator=space", "Oslo B-LOC\n\n"),
        ("--to columns --columns ner,word", "B-LOC\tOslo\n\n"),
    ],
)
def test_options_reach_the_outputs_format(tmp_path, command, written, options, text):
    records = converted(b"Oslo\tB-LOC\n", columns="word,ner")
    run(*command.split(), "-", "-o", "out", *options.split(), stdin=records, cwd=tmp_path)
    assert (tmp_path / written).read_text() == text


def test_an_output_without_its_flag_gets_a_hint(refusal):
    assert "put -o before it" in refusal(f"convert {RECORDS}", "out.conllu")


@pytest.mark.parametrize(("command", "written"), [("shuffle", "out"), ("split --ratios a=99,b=1", "out-a")])
@pytest.mark.parametrize(
    ("extension", "options", "text"),
    [
        (".conll2003", "--option separator=tab", "Oslo\tNNP\tB-NP\tB-LOC\n\n"),
        (".ctf", "--option keys=symbolic", "one |a 1\n"),
        (".jsonl", "--message Example", '{"a":{"int64_list":[1]}}\n'),
    ],
)
def test_options_hold_for_an_output_like_the_input(tmp_path, command, written, extension, options, text):
    (tmp_path / f"in{extension}").write_text(text)
    run(*command.split(), f"in{extension}", "-o", f"out{extension}", *options.split(), cwd=tmp_path)
    assert (tmp_path / f"{written}{extension}").read_text() == text
