from hypothesis import given

from recordio import Sentence, Token
from recordio.views.tables import Screen, width_of
from recordio.views.trees import tree_lines
from support.trees import any_heads, tree_heads, with_heads


def drawn(sentence, width=None):
    return list(tree_lines(sentence, Screen(width)))[1:]


def heads_in(lines):
    """Follow each word's line to the left, to the bracket where it ends, and that bracket to its owner."""
    gutters = [line[: lines[0].index(" 1  w1") - 2] for line in lines]
    starts = [min(at for at, mark in enumerate(gutter) if mark not in " │") for gutter in gutters]
    heads = []
    for word, column in enumerate(starts):
        top = bottom = word
        while column and gutters[top][column] not in "╭┬":
            top -= 1
        while column and gutters[bottom][column] not in "╰┴":
            bottom += 1
        owners = [other + 1 for other in range(top, bottom + 1) if gutters[other][column] in "┬┼┴"]
        (head,) = owners if column else [0]
        heads.append(head)
    return heads


def test_a_line_that_only_crosses_a_bracket_leaves_it_unbroken():
    words = ["A", "hearing", "is", "set", "on", "it"]
    assert drawn(with_heads(2, 4, 4, 0, 6, 2, words=words)) == [
        "    ╭───   1  A        X         dep       2",
        "  ╭─┼───   2  hearing  X         dep       4",
        "  ├─│───   3  is       X         dep       4",
        "──┴─│───   4  set      X         dep       0",
        "    │ ╭─   5  on       X         dep       6",
        "    ╰─┴─   6  it       X         dep       2",
    ]


@given(tree_heads())
def test_any_tree_can_be_read_back_from_its_lines(heads):
    assert heads_in(drawn(with_heads(*heads))) == heads


@given(any_heads)
def test_any_heads_give_a_line_for_each_word(heads):
    assert len(drawn(with_heads(*heads), width=30)) == len(heads)


def test_what_keeps_a_word_out_of_the_tree_is_named():
    lines = drawn(with_heads(2, 1, 3, 99, None, 0))
    notes = ["in a cycle", "in a cycle", "in a cycle", "no such head", "no head", "0"]
    assert [line.rpartition("  ")[2].strip() for line in lines] == notes


def test_syntaxnets_unset_head_beside_a_label_is_a_root():
    (line,) = drawn(Sentence(token=[Token(word="Go", label="ROOT")]))
    assert line.startswith("──")
    assert line.endswith(" 0")


def test_a_tree_too_deep_for_the_terminal_is_drawn_in_parts():
    lines = drawn(with_heads(*range(2, 41), 0), width=80)
    assert max(map(width_of, lines)) <= 80
    assert [number for number, line in enumerate(lines, 1) if line.endswith("no room")] == [17, 34]
