import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import recordio
from recordio import Sentence, Token
from support.records import converted
from support.sentences import read, written

lines = st.text(st.sampled_from("ab \t#é語\u00a0\u0085\u2028\x0c"), min_size=1).filter(
    lambda line: line.strip(" \t")
)


@given(st.lists(lines, max_size=5))
def test_lines_are_kept_exactly_and_split_at_spaces_and_tabs(texts):
    corpus = "".join(f"{text}\n" for text in texts)
    sentences = read(corpus, "text")
    assert [sentence.text for sentence in sentences] == texts
    for sentence in sentences:
        found = [
            (match[0], match.start(), match.end() - 1)
            for match in re.finditer(rb"[^ \t]+", sentence.text.encode())
        ]
        assert [(token.word.encode(), token.start, token.end) for token in sentence.token] == found
    assert written(*sentences, format="text") == corpus


def test_prose_is_text_by_default_and_survives_conllu():
    corpus = b" A  line,\tspaced oddly. \n1 more\n"
    assert converted(converted(converted(converted(corpus))), to_format="text") == corpus


def test_bom_crlf_and_blank_lines_change_nothing():
    assert converted(b"\xef\xbb\xbfOne line here\r\n\r\n \n\xef\xbb\xbfAnd two") == converted(
        b"One line here\nAnd two\n"
    )


def test_words_alone_are_joined():
    assert written(Sentence(token=[Token(word="a"), Token(word="b")]), format="text") == "a b\n"


@pytest.mark.parametrize("text", ["a\nb", "a\r", " ", "\ufeffa"])
def test_a_text_that_would_not_read_back_is_refused(text):
    with pytest.raises(recordio.FormatError, match="text cannot hold"):
        written(Sentence(text=text), format="text")
