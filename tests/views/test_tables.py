import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recordio.views.tables import Screen, json_line, number_text, table, visible, width_of


@pytest.mark.parametrize(
    ("text", "cells"),
    [("abc", 3), ("船が", 4), ("ｶﾅ", 2), ("e\u0301", 1), ("שָׁלוֹם", 4), ("\u1112\u1161\u11ab", 2)],
)
def test_text_is_measured_in_cells(text, cells):
    assert width_of(text) == cells


def test_wide_letters_line_up_and_are_cut_whole():
    rows = [["word", "n"], ["船が来たよ、ほら", "1"], ["a", "10"]]
    assert list(table(rows, Screen(), right=[1]))[1:] == ["船が来たよ、ほら   1", "a                 10"]
    assert list(table(rows, Screen(12), right=[1]))[1:] == ["船が来…    1", "a         10"]


def test_only_a_terminal_gets_direction_marks_around_hebrew():
    rows = [["שלום", "1"]]
    assert list(table(rows, Screen(terminal=True))) == ["\u200eשלום\u200e  1"]
    assert list(table(rows, Screen())) == ["שלום  1"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2J\x07", "\\x1b[2J\\x07"),
        ("a\x9bb\u202e\n", "a\\x9bb\\u202e\\n"),
        (b"caf\xe9", "caf\\xe9"),
        ("می\u200cروم", "می\u200cروم"),
    ],
)
def test_controls_are_escaped_and_spelling_is_not(text, shown):
    assert visible(text) == shown


@given(st.text())
def test_json_is_printable_and_keeps_its_value(text):
    assert json_line(text).isprintable()
    assert json.loads(json_line(text)) == text


@given(st.floats(width=32, allow_nan=False))
def test_a_printed_float_gives_the_same_32_bits(value):
    assert struct.pack("<f", float(number_text(value))) == struct.pack("<f", value)


def test_floats_are_printed_short():
    assert number_text(struct.unpack("<f", struct.pack("<f", 6.45))[0]) == "6.45"
