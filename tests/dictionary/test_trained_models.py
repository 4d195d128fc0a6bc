"""Models that vibrato trained, against what vibrato made of them."""

import io
import json
import re

import pytest

from recordio import DictionaryModel, FormatError
from support.dictionary_models import char_infos, export

SETS = ["small", "zero", "ipadic", "edge"]

# What each file means, where vibrato refuses it, crashes on it or loses a comma.
UPSTREAM_DEFECTS = {
    "CRLF after last row": "a,10,2,13048,N,common,cat\n",
    "CRLF on both rows": "a,1,1,1,X\nb,1,1,1,Y\n",
    "blank line last": "a,1,1,1,X\n",
    "only a newline": "",
    "empty feature, no final newline": "a,1,1,1,\n",
    "trailing comma, no final newline": "a,1,1,1,X,\n",
}


@pytest.fixture
def vibrato(reference):
    return reference / "vibrato"


@pytest.mark.parametrize("expected", ["expected", "expected-user"])
@pytest.mark.parametrize("name", SETS)
def test_the_export_is_vibratos(vibrato, tmp_path, name, expected):
    model = DictionaryModel.read(vibrato / name / "model.bin")
    if expected == "expected-user":
        model.read_user_lexicon(vibrato / name.replace("zero", "small") / "input" / "user.csv")
    model.write_dictionary(tmp_path)
    model.write_bigram_details(tmp_path / "bigram")
    files = list((vibrato / name / expected).iterdir())
    assert len(files) == 7
    for file in files:
        ours, theirs = (tmp_path / file.name).read_bytes(), file.read_bytes()
        if file.suffix == ".cost":
            ours, theirs = sorted(ours.split(b"\n")), sorted(theirs.split(b"\n"))
        assert ours == theirs, file.name


@pytest.mark.parametrize(
    "file", [*(f"{name}/model.bin" for name in SETS), "small/model.bin.zst", "edge/model-after-user.bin"]
)
def test_a_model_is_written_back_byte_for_byte(vibrato, file):
    written = io.BytesIO()
    size = DictionaryModel.read(vibrato / file).write(written)
    assert written.getvalue() == (vibrato / file.removesuffix(".zst")).read_bytes()
    assert size == written.tell()


def test_dropping_user_rows_saves_what_vibrato_saves(vibrato, tmp_path):
    model = DictionaryModel.read(vibrato / "edge/model.bin")
    model.read_user_lexicon(vibrato / "edge/input/user.csv")
    model.write(tmp_path / "model", drop_user_rows=True)
    files = tmp_path / "model", vibrato / "edge/model-after-user.bin"
    ours, theirs = (file.read_bytes() for file in files)
    assert sorted(ours) == sorted(theirs)  # vibrato shuffles its hash tables on each write
    assert ours[-2000:] == theirs[-2000:]  # the user rows' feature sets
    ours, theirs = (
        export(DictionaryModel.read(file), tmp_path / file.name.upper(), bigram=True) for file in files
    )
    assert ours == theirs


@pytest.mark.parametrize("name", ["small", "ipadic", "edge"])
def test_char_def_means_what_the_one_used_in_training_meant(vibrato, tmp_path, name):
    rebuilt = export(DictionaryModel.read(vibrato / name / "model.bin"), tmp_path)["char.def"]
    original = (vibrato / name / "input/char.def").read_bytes().decode()
    default_first = re.search(r"^DEFAULT.*\n", original, re.MULTILINE)[0] + original
    assert char_infos(rebuilt) == char_infos(default_first)


def test_user_lexicons_are_read_as_vibrato_reads_them_but_for_its_defects(vibrato, tmp_path):
    cases = json.loads((vibrato / "user-lexicon-cases.json").read_bytes())
    assert len(cases) == 42
    for number, case in enumerate(cases):
        model = DictionaryModel.read(vibrato / "edge/model.bin")
        lexicon = io.BytesIO(case["input"].encode())
        expected = UPSTREAM_DEFECTS.get(case["name"], case.get("user_csv"))
        if expected is None:
            with pytest.raises(FormatError, match="line 1"):
                model.read_user_lexicon(lexicon)
        else:
            model.read_user_lexicon(lexicon)
            assert export(model, tmp_path / str(number))["user.csv"] == expected, case["name"]
