import json
import os
from dataclasses import replace

from support import TESTDATA, run
from support.dictionary_models import small_model

MODEL = TESTDATA / "dictionary/model.zst"
LEXICON = TESTDATA / "dictionary/user.csv"
FILES = ["char.def", "dicrc", "lex.csv", "matrix.def", "unk.def", "user.csv"]


def test_export_writes_a_whole_dictionary_from_a_pipe(tmp_path):
    result = run("dictionary", "export", "-", "-o", tmp_path / "out", stdin=MODEL.read_bytes())
    assert sorted(os.listdir(tmp_path / "out")) == FILES
    assert (tmp_path / "out/lex.csv").read_bytes().startswith("猫,1,1,-22527,名詞,猫\n".encode())
    assert "5 words, 0 user words and 5 x 5 connection ids" in result.message


def test_export_adds_lexicons_in_order_in_the_named_encoding(tmp_path):
    (tmp_path / "first.csv").write_bytes("虎,0,0,0,名詞,虎\r\n".encode("cp932"))
    command = [
        "dictionary",
        "export",
        MODEL,
        "-o",
        tmp_path / "out",
        "--user-lexicon",
        tmp_path / "first.csv",
    ]
    assert "first.csv: line 1: this is not utf-8 text" in run(*command, status=1).message
    assert not (tmp_path / "out").exists()
    run(*command, "--user-lexicon", "-", "--encoding", "cp932", "--bigram", stdin=b"a,1,2,3,X")
    assert (tmp_path / "out/user.csv").read_bytes().decode() == "虎,1,1,-6143,名詞,虎\na,1,2,3,X\n"
    assert (tmp_path / "out/bigram.cost").exists()


def test_a_used_folder_needs_overwrite_and_an_input_is_never_replaced(tmp_path):
    (tmp_path / "user.csv").write_bytes(LEXICON.read_bytes())
    command = ["dictionary", "export", MODEL, "-o", tmp_path]
    assert "--overwrite" in run(*command, status=2).message
    result = run(*command, "--overwrite", "--user-lexicon", tmp_path / "user.csv", status=2)
    assert "also the output" in result.message
    assert (tmp_path / "user.csv").read_bytes() == LEXICON.read_bytes()
    run(*command, "--overwrite")
    assert sorted(os.listdir(tmp_path)) == FILES


def test_standard_input_serves_only_one_input(tmp_path):
    result = run("dictionary", "export", "-", "--user-lexicon", "-", "-o", tmp_path, status=2)
    assert "only one input" in result.message


def test_a_compiled_dictionary_gets_one_message_and_no_folder(tmp_path):
    result = run(
        "dictionary", "export", "-", "-o", tmp_path / "out", stdin=b"VibratoTokenizer 0.5\n", status=1
    )
    assert result.message.startswith("recordio: standard input: this is a compiled dictionary")
    assert os.listdir(tmp_path) == []


def test_info_counts_what_the_model_holds():
    assert json.loads(run("dictionary", "info", MODEL, "--json").stdout) == {
        "words": 5,
        "unknown_words": 4,
        "left_ids": 5,
        "right_ids": 5,
        "weights": 7,
        "templates": {"unigram": 3, "left": 2, "right": 2},
        "features": {"unigram": 5, "left": 5, "right": 5},
        "categories": ["DEFAULT", "SPACE", "KANJI", "NUMERAL"],
    }
    assert b"templates      3 unigram, 2 left, 2 right\n" in run("dictionary", "info", MODEL).stdout


def test_info_escapes_control_characters():
    model = small_model()
    data = replace(model, char_def=model.char_def.replace("KANJI", "\x1b[2J")).encode()
    assert b"SPACE \\x1b[2J NUMERAL" in run("dictionary", "info", "-", stdin=data).stdout
