import io

import recordio
from recordio.views.statistics import stats_lines
from recordio.views.tables import Screen
from support.sentences import row


def report(text, width=None, top=20, format="conllu"):
    figures = recordio.stats(io.BytesIO(text.encode()), from_format=format)
    return "\n".join(stats_lines(figures, Screen(width), top)).split("\n\n")


def tagged(tags):
    return "".join(row(number, upos=tag) for number, tag in enumerate(tags, 1)) + "\n"


def test_bars_shrink_to_the_terminal_and_keep_their_proportions():
    assert report(tagged("AAAABBC"), width=32)[3].split("\n") == [
        "category  words",
        "A             4  57.1%  ████████",
        "B             2  28.6%  ████",
        "C             1  14.3%  ██",
    ]


def test_the_rarer_tags_share_a_row():
    assert report(tagged("AABC\x1b"), top=2)[3].split("\n")[2:] == [
        "\\x1b            1  20.0%  ███████████████",
        "(2 others)      2  40.0%",
    ]


def test_one_very_long_sentence_does_not_squeeze_the_histogram():
    histogram = report("a\n" * 100 + "a b c\n" * 100 + "a " * 900, format="tokenized-text")[1]
    bins = [line.split()[:2] for line in histogram.split("\n")[1:]]
    assert bins == [["1", "100"], ["2", "0"], ["3", "100"], ["4-900", "1"]]
