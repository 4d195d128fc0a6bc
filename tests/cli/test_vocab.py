import pytest

from recordio import Sentence, Vocabulary
from support import TESTDATA, run
from support.sentences import row
from support.training import example, write

SAMPLE = TESTDATA / "sample.conllu"


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_syntaxnets_lexicon_is_reproduced(reference, tmp_path):
    small = reference / "syntaxnet/small"
    run("vocab", small / "small.conll", "-o", tmp_path / "out", "--char-ngrams", 2, "--mark-boundaries")
    written = files(tmp_path / "out")
    assert len(written) == 8
    assert written == {name: (small / name).read_bytes() for name in written}


def test_a_worked_example_from_a_pipe(tmp_path):
    words = [("É1", "NUM", "CD"), ("a b", "X", "CD"), ("A2", "NUM", "_"), ("a3", "_", "_"), ("a4", "_", "_")]
    corpus = (
        "".join(row(n, word, upos=upos, xpos=xpos) for n, (word, upos, xpos) in enumerate(words, 1)) + "\n"
    )
    result = run("vocab", "-", "-o", tmp_path / "out", stdin=corpus.encode())
    assert {name: text.decode() for name, text in files(tmp_path / "out").items()} == {
        "word-map": "3\na9 2\nA9 1\nÉ9 1\n",
        "lcword-map": "2\na9 3\nÉ9 1\n",
        "tag-map": "1\nCD 2\n",
        "category-map": "2\nNUM 2\nX 1\n",
        "label-map": "0\n",
        "char-map": "5\n9 4\na 3\nA 1\nb 1\nÉ 1\n",
        "tag-to-category": "CD\tNUM\n",
    }
    assert "word-map 3, lcword-map 2" in result.message
    assert Vocabulary.load(tmp_path / "out/lcword-map")["A7"] == 2


@pytest.mark.compiled_only
def test_every_number_of_jobs_gives_the_same_files(tmp_path):
    corpus = tmp_path / "large.conllu"
    sentences = (
        row(1, f"w{chr(0x4E00 + n % 999)}", upos=f"U{n}", xpos=f"X{n // 700}", misc="m" * 400)
        for n in range(40_000)
    )
    corpus.write_text("\n".join(sentences) + "\n")
    for jobs in (1, 3):
        run("vocab", corpus, "-o", tmp_path / str(jobs), "--jobs", jobs)
    assert files(tmp_path / "1") == files(tmp_path / "3")
    assert b"X57\tU39900\n" in files(tmp_path / "3")["tag-to-category"]


def test_an_earlier_lexicon_is_replaced_only_when_asked(tmp_path):
    out = tmp_path / "out"
    run("vocab", SAMPLE, "-o", out, "--char-ngrams", 2)
    assert "--overwrite" in run("vocab", SAMPLE, "-o", out, status=2).message
    (out / "notes").write_text("mine")
    run("vocab", SAMPLE, "-o", out, "--overwrite", "--min-count", 2)
    assert files(out)["word-map"] == b"1\n. 3\n"
    assert ("notes" in files(out), "char-ngram-map" in files(out)) == (True, False)


def test_terms_that_would_break_a_line_are_reported(tmp_path):
    path = write(tmp_path / "in", [Sentence(token=[{"word": "a\nb"}, {"word": "c"}])])
    assert "word-map leaves out 1" in run("vocab", path, "-o", tmp_path / "out").message
    assert files(tmp_path / "out")["word-map"] == b"1\nc 1\n"


def test_bad_input_leaves_no_folder(tmp_path):
    path = write(tmp_path / "in", [example(word=[b"a"])])
    assert "record 0" in run("vocab", path, "-o", tmp_path / "out", status=1).message
    assert not (tmp_path / "out").exists()
