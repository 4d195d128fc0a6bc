import io

import pytest

from recordio import Feature, FormatError, Loader, Sentence, Vocabulary
from support import TESTDATA
from support.training import whole, write

SAMPLE = TESTDATA / "sample.conllu"
TAGS = Vocabulary(["O"], closed=True)


@pytest.mark.parametrize(
    "features", [{"ner": TAGS}, {"columns.TYPO": str}, {"argument": str}, {"ner.char": str}]
)
def test_a_field_that_no_record_has_is_refused_with_those_that_are_there(features):
    (field,) = features
    with pytest.raises(
        FormatError, match=f"sample.conllu: no sentence has '{field}'; they have category, .*head"
    ):
        Loader(SAMPLE, features | {"head": int})


def test_texts_have_no_words_and_named_columns_are_listed(tmp_path):
    with pytest.raises(FormatError, match=r"no sentence has 'word' or 'head'; they have text\."):
        Loader(write(tmp_path / "texts", [Sentence(text="A b.")]), {"word": str, "head": int})
    path = write(tmp_path / "senses", [Sentence(token=[{"columns": {"SENSE": "a"}}])])
    with pytest.raises(FormatError, match=r"they have columns\.SENSE\."):
        Loader(path, {"columns.sense": str})


def test_the_advised_default_loads_data_that_is_yet_to_be_tagged():
    assert whole(SAMPLE, {"ner": Feature(TAGS, default="O")})["ner"][0][0] == 0


def test_one_annotated_record_is_enough_wherever_it_is(tmp_path):
    sentences = [Sentence(token=[{"word": "a", "ner": "O" * (number == 597)}]) for number in range(600)]
    path = write(tmp_path / "data", sentences)
    for source in (path, io.BytesIO(path.read_bytes())):
        assert whole(source, {"ner": TAGS})["ner"] == [[-100]] * 597 + [[0], [-100], [-100]]


def test_a_stream_is_refused_when_it_has_ended_without_the_field():
    with pytest.raises(FormatError, match="no sentence has 'ner'"):
        list(Loader(io.BytesIO(SAMPLE.read_bytes()), {"ner": TAGS}))
