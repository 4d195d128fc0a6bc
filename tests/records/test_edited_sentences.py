"""A span holds its word, or is empty, whatever was done to a sentence before it was written."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from recordio import Sentence
from support import TESTDATA

DU = "# text = Il parle du chat\n" + "".join(
    f"{number}\t{word}" + "\t_" * 8 + "\n"
    for number, word in [(1, "Il"), (2, "parle"), ("3-4", "du"), (3, "de"), (4, "le"), (5, "chat")]
)


def ferry():
    """`The ferry doesn't sail on Sundays.`, where `doesn't` is a multiword token."""
    return next(recordio.TextReader(TESTDATA / "sample.conllu"))


def du():
    return next(recordio.TextReader(io.BytesIO(DU.encode())))


def through_records(*sentences):
    stored = io.BytesIO()
    with recordio.ProtoRecordWriter(stored) as out:
        for sentence in sentences:
            out.write(sentence)
    assert recordio.verify(io.BytesIO(stored.getvalue())).faults == []
    return next(recordio.ProtoRecordReader(io.BytesIO(stored.getvalue())))


def through_json(sentence):
    stored = io.BytesIO()
    with recordio.TextWriter(stored, "jsonl") as out:
        out.write(sentence)
    return next(recordio.TextReader(io.BytesIO(stored.getvalue())))


def spans(sentence):
    tokens = [*sentence.token, *(one.token for one in sentence.multiword_token)]
    return [sentence.text.encode()[token.start : token.end + 1].decode() for token in tokens]


@pytest.fixture(params=[through_records, through_json])
def stored(request):
    return request.param


def test_a_cleared_text_is_rebuilt_from_the_edited_words(stored, caplog):
    sentence = ferry()
    sentence.token[1].word = "hovercraft"
    sentence.ClearField("text")
    result = stored(sentence)
    assert result.text == "The hovercraft doesn't sail on Sundays."
    assert spans(result) == ["The", "hovercraft", "does", "n't", "sail", "on", "Sundays", ".", "doesn't"]
    assert not caplog.messages


def test_spans_follow_a_changed_text(stored, caplog):
    sentence = du()
    sentence.text = "« Il parle  du chat »"
    assert spans(stored(sentence)) == ["Il", "parle", "du", "du", "chat", "du"]
    assert not caplog.messages


def test_a_word_that_has_left_the_text_gets_an_empty_span_and_one_warning(caplog):
    sentence = du()
    sentence.token[1].word = "rêve"
    assert spans(through_records(sentence, sentence)) == ["Il", "", "du", "du", "chat", "du"]
    (warning,) = caplog.messages
    assert "'rêve' is no longer in its text, 'Il parle du chat'" in warning


def test_a_corpus_writer_warns_of_a_word_that_has_left_its_multiword_token(caplog):
    sentence = ferry()
    sentence.token[2].word = "did"
    with recordio.TextWriter(io.BytesIO()) as out:
        out.write(sentence)
    assert "'did' is no longer in its text" in caplog.text


def test_spans_that_hold_their_words_stay_where_the_caller_put_them(stored):
    sentence = Sentence(text="a a", token=[{"word": "a", "start": 2, "end": 2}])
    assert stored(sentence) == sentence


@given(
    st.lists(
        st.tuples(st.text("aé ", max_size=3), st.integers(0, 12), st.integers(-1, 12)), min_size=1, max_size=5
    ),
    st.none() | st.text("aé ", max_size=10),
)
def test_every_stored_span_holds_its_word_or_is_empty(words, text):
    tokens = [{"word": word, "start": start, "end": end} for word, start, end in words]
    result = through_records(Sentence(text=text, token=tokens))
    assert [token.word for token in result.token] == [token["word"] for token in tokens]
    assert all(span in (token.word, "") for span, token in zip(spans(result), result.token, strict=True))


def renamed(sentence):
    sentence.token[1].word = "boat!"


def untexted(sentence):
    sentence.ClearField("text")


def respelt(sentence):
    sentence.multiword_token[0].token.word = "didn't"


def shifted(sentence):
    sentence.multiword_token[0].last += 1


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (renamed, "the span of token[1] does not hold its word"),
        (untexted, "the span of multiword_token[0] does not hold its word"),
        (respelt, "the span of multiword_token[0] does not hold its word"),
        (shifted, "multiword_token[0] covers a word that lies outside its span"),
    ],
)
def test_verify_reports_spans_and_multiword_tokens_that_disagree_with_their_words(tmp_path, edit, cause):
    sentence = ferry()
    edit(sentence)
    with recordio.RecordWriter(tmp_path / "a") as out:
        out.write(ferry().SerializeToString())
        out.write(sentence.SerializeToString())
    (fault,) = recordio.verify(tmp_path / "a").faults
    assert (fault.record, fault.cause.partition(";")[0]) == (1, cause)
