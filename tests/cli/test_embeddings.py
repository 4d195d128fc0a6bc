import gzip
import json
import os
import subprocess

import pytest

from recordio import Embeddings
from recordio.cli.embeddings import INPUT_FORMATS, OUTPUT_FORMATS
from recordio.embeddings.formats import FORMATS, WRITERS
from support import RECORDIO, TESTDATA, run
from support.terminal import on_terminal

SAMPLE = TESTDATA / "embeddings" / "sample.fifu"
TEXT = b"cat 3 4\ndog 0 2\nNew York 1 0\n"


@pytest.fixture
def text(tmp_path):
    (tmp_path / "vectors.txt").write_bytes(TEXT)
    return tmp_path / "vectors.txt"


def test_the_command_offers_every_format_of_the_library():
    assert (tuple(FORMATS), tuple(WRITERS)) == (INPUT_FORMATS, OUTPUT_FORMATS)


def test_text_comes_back_through_pipes():
    binary = run("embeddings", "convert", "-", stdin=gzip.compress(TEXT)).stdout
    assert binary.startswith(b"FiFu")
    assert run("embeddings", "convert", "-", "--to", "text", stdin=binary).stdout == TEXT


def test_the_outputs_name_gives_its_format_and_compression(text, tmp_path):
    run("embeddings", "convert", text, "-o", tmp_path / "a.vec.gz")
    assert gzip.decompress((tmp_path / "a.vec.gz").read_bytes()) == b"3 2\n" + TEXT


def test_bad_input_gives_one_message_and_leaves_no_output(tmp_path):
    result = run(
        "embeddings", "convert", "-", "-o", tmp_path / "a.fifu", stdin=TEXT + b"\xff 1 2\n", status=1
    )
    assert "standard input: line 4" in result.message
    assert "--errors replace" in result.message
    assert not list(tmp_path.iterdir())


def test_invalid_bytes_can_be_replaced():
    result = run("embeddings", "convert", "-", "--errors", "replace", "--to", "text", stdin=b"a\xff 0 2\n")
    assert result.stdout.decode() == "a\ufffd 0 2\n"


@pytest.mark.parametrize("as_records", [False, True])
def test_vocab_keeps_only_the_words_of_a_corpus(text, tmp_path, as_records):
    corpus = tmp_path / "corpus.conllu"
    corpus.write_text("1\tdog\t_\t_\t_\t_\t0\troot\t_\t_\n2\tbarks\t_\t_\t_\t_\t1\tdep\t_\t_\n\n")
    if as_records:
        corpus.write_bytes(run("convert", corpus).stdout)
    result = run("embeddings", "convert", text, "--vocab", corpus, "--to", "text")
    assert result.stdout == b"dog 0 2\n"
    assert "1 of the corpus's 2 distinct words" in result.message


def test_info_shows_sizes_and_metadata():
    assert run("embeddings", "info", SAMPLE).stdout.decode().splitlines() == [
        "format:     finalfusion",
        "words:      10",
        "dimensions: 4",
        "vocabulary: fastText vocabulary",
        "n-grams:    3 to 4 characters, in 128 rows",
        "matrix:     float matrix, 138 rows",
        "norms:      yes",
        "metadata:",
        '  description = "Ten words with invented vectors"',
    ]


def test_info_prints_json():
    facts = json.loads(run("embeddings", "info", "--json", SAMPLE).stdout)
    assert (facts["words"], facts["n-grams"], facts["norms"]) == (10, {"min": 3, "max": 4, "rows": 128}, True)
    assert facts["metadata"] == {"description": "Ten words with invented vectors"}


def test_similar_says_when_there_are_no_words_to_rank():
    floret = b"2 2 3 4 1 0 < >\n0 1 2\n1 1 2\n"
    assert "--vocab" in run("embeddings", "similar", "-", "cat", stdin=floret, status=1).message


def test_lookup_prints_vectors_and_reports_absent_words(text):
    result = run("embeddings", "lookup", text, "cat", "cow", "dog", status=1)
    assert result.stdout == b"cat 0.6 0.8\ndog 0 1\n"
    assert "no vector for 'cow'" in result.message


def test_lookup_reads_words_as_users_save_them(text):
    result = run("embeddings", "lookup", text, "--original", stdin=b"\xef\xbb\xbfNew York\r\n\r\ncat")
    assert result.stdout == b"New York 1 0\ncat 3 4\n"
    assert "not valid UTF-8" in run("embeddings", "lookup", text, stdin=b"\xff\n", status=1).message


def test_lookup_answers_a_slow_pipe_at_once(text):
    command = [*RECORDIO, "embeddings", "lookup", text]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), b"dog\n")
        assert process.stdout.readline() == b"dog 0 1\n"


def test_similar_prints_cosines(text):
    result = run("embeddings", "similar", text, "cat")
    assert result.stdout == b"cat\tdog\t0.800000\ncat\tNew York\t0.600000\n"
    assert "no vector for 'cow'" in run("embeddings", "similar", text, "cow", status=1).message


def test_binary_is_not_written_to_a_terminal():
    status, screen = on_terminal("embeddings", "convert", SAMPLE)
    assert status == 2
    assert b"-o" in screen


@pytest.mark.parametrize(
    "arguments", [["convert", "--to", "text"], ["similar", "a"], ["lookup", "\x1b[2J"], ["info"]]
)
def test_control_characters_reach_a_terminal_escaped(tmp_path, arguments):
    Embeddings(["a", "\x1b[2J"], [[1], [1]], {"note": "\x9b[2J"}).write(tmp_path / "a.fifu")
    _, screen = on_terminal("embeddings", arguments[0], tmp_path / "a.fifu", *arguments[1:])
    assert b"\\x1b[2J" in screen or b"\\x9b[2J" in screen


def test_the_vocabs_corpus_is_read_with_its_own_options(text):
    corpus = "NN;x\nNN\tdog\n\nNN\tcat\n\nNN\tcafé\n".encode("latin-1")
    options = ["--columns", "tag,word", "--vocab-from", "columns", "--vocab-encoding", "latin-1"]
    command = ["embeddings", "convert", text, "--to", "text", *options, "--on-error", "skip"]
    result = run(*command, "--vocab", "-", stdin=corpus)
    assert result.stdout == b"cat 3 4\n"
    assert "1 of the corpus's 2 distinct words have a vector, 1 skipped" in result.message
    assert "name it with --vocab" in run(*command, status=2).message


def test_convert_compresses_and_reports_as_other_commands_do(text):
    result = run("embeddings", "convert", text, "--to", "text", "--compression", "gzip")
    assert (gzip.decompress(result.stdout), result.message) == (TEXT, "3 words converted\n")
