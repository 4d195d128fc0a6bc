"""A recordio format for tagged text with one sentence a line: `Dogs/NNS bark/VBP ./.`."""

import recordio


class Slash(recordio.DocumentFormat):
    """Each word and its tag."""

    name = "slash"
    extensions = (".slash",)
    record = "line"
    keeps = frozenset({"word", "tag"})

    def from_string(self, key, text):
        sentence = recordio.Sentence()
        for item in filter(None, text.split(" ")):
            word, _, tag = item.rpartition("/")
            if not word:
                raise ValueError(f"{item!r} is not word/TAG")
            sentence.token.add(word=word, tag=tag)
        yield sentence

    def to_string(self, sentence):
        if any(" " in token.word or "/" in token.tag for token in sentence.token):
            raise ValueError("a word has a space, or a tag has a slash")
        return " ".join(f"{token.word}/{token.tag}" for token in sentence.token)
