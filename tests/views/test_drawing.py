import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from support.trees import any_heads, tree_heads, with_heads

SVG = "{http://www.w3.org/2000/svg}"


def picture(sentence):
    return ElementTree.fromstring(recordio.display(sentence).svg)


def places(svg):
    return {text.text: int(text.get("x")) for text in svg.iter(f"{SVG}text")}


@given(tree_heads())
def test_each_word_has_an_arrow_from_its_head(heads):
    svg = picture(with_heads(*heads))
    middles = [places(svg)[f"w{number + 1}"] for number in range(len(heads))]

    def word_at(path):
        start = int(re.match(r"M(\d+)", path.get("d"))[1])
        return min(range(len(heads)), key=lambda word: abs(middles[word] - start)) + 1

    paths = list(svg.iter(f"{SVG}path"))
    arrows = {word_at(tip): word_at(line) for line, tip in zip(paths[::2], paths[1::2], strict=True)}
    assert arrows == {word: head or word for word, head in enumerate(heads, 1)}


@given(any_heads, st.text())
def test_any_text_and_heads_give_svg_with_no_other_elements(heads, text):
    sentence = with_heads(*heads, words=[text] * len(heads))
    sentence.text = sentence.token[0].label = sentence.token[0].category = text
    tags = {element.tag.removeprefix(SVG) for element in picture(sentence).iter()}
    assert tags <= {"svg", "title", "rect", "path", "text"}


def test_markup_stays_text():
    word = '</text><script>alert("&")</script>'
    assert {word, "\\x1b"} <= places(picture(with_heads(0, 1, words=[word, "\x1b"]))).keys()


def test_hebrew_runs_from_right_to_left():
    found = places(picture(with_heads(2, 0, 2, words=["זה", "בית", "."])))
    assert found["זה"] > found["בית"] > found["."]


def test_faults_are_named_unless_there_is_no_tree_at_all():
    assert "in a cycle" in places(picture(with_heads(2, 1)))
    assert places(picture(with_heads(None, None))).keys() == {"w1", "w2", "X"}


def test_outside_a_notebook_it_prints_as_a_text_tree():
    assert str(recordio.display(with_heads(0))).split("\n")[1].startswith("──")
    assert not places(picture(recordio.Sentence()))


@pytest.mark.parametrize("value", ["text", [recordio.Sentence()], recordio.Example()])
def test_only_a_sentence_is_drawn(value):
    with pytest.raises(recordio.UsageError, match="takes one Sentence"):
        recordio.display(value)
