"""Sentences with given heads, which need not form a tree."""

from hypothesis import strategies as st

from recordio import Sentence, Token


def with_heads(*heads, words=None):
    """Heads count from 1, as in CoNLL-U. None is no head."""
    words = words or [f"w{number + 1}" for number in range(len(heads))]
    tokens = [
        Token(word=word, head=None if head is None else head - 1, label="dep", category="X")
        for word, head in zip(words, heads, strict=True)
    ]
    return Sentence(token=tokens, explicit_roots=True)


any_heads = st.lists(st.one_of(st.none(), st.integers(-2, 14)), min_size=1, max_size=14)


@st.composite
def tree_heads(draw):
    """Any tree, projective or not."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 14)) + 1)))
    heads = {word: draw(st.sampled_from(order[:place] or [0])) for place, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]
