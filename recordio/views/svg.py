"""A dependency tree as SVG: the words in a row, and labelled arrows from heads to dependents above them."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from .arcs import ROOT, Lanes, faults_of, heads_of
from .tables import is_right_to_left, shortened, visible, width_of

if TYPE_CHECKING:
    from ..protos.sentence_pb2 import Sentence

# Sizes are in pixels. Monospaced type lets widths be known without a font at hand.
WORD_SIZE, LABEL_SIZE = 15, 11
CELL_WIDTH = 0.62  # of the font's size
MARGIN, WORD_GAP, LANE_HEIGHT, LINE_HEIGHT, CORNER = 12, 22, 22, 17, 7
SHOULDER = 7  # arrows leave a word this far from its middle, where they arrive
MAX_LANES = 40  # further arcs share the top lane
LONGEST_TEXT = 60  # cells
INK, FAINT, ARC, FAULT = "#1f2328", "#656d76", "#0b5cad", "#c62828"


def tree_svg(sentence: Sentence) -> str:
    heads = heads_of(sentence)
    faults = faults_of(heads) if any(head is not None for head in heads) else {}
    words = [_fit(token.word) for token in sentence.token]
    tags = [_fit(token.category or token.tag or getattr(token, "ner", "")) for token in sentence.token]
    labels = [_fit(token.label) for token in sentence.token]
    notes = [faults.get(word, "") for word in range(len(words))]
    arcs = {word: head for word, head in enumerate(heads) if head is not None and 0 <= head < len(heads)}
    below = [max(texts, key=width_of) for texts in zip(tags, notes, strict=True)]
    middles, width = _place_words(words, below, labels, arcs)
    lanes = _place_arcs(arcs, len(words))
    levels = max(lanes.values(), default=-1) + 1 + (ROOT in heads)
    floor = MARGIN + (levels * LANE_HEIGHT + LABEL_SIZE if levels else 0)
    height = floor + LINE_HEIGHT * (1 + any(tags) + bool(faults)) + MARGIN

    arrows: list[str] = []
    texts: list[str] = []  # drawn last, so that no line runs over them
    for word, (head, middle) in enumerate(zip(heads, middles, strict=True)):
        colour = FAULT if word in faults else ARC
        if head is not None and (head == ROOT or word in lanes):
            top = floor - LANE_HEIGHT * (levels if head == ROOT else lanes[word] + 1)
            source = None if head == ROOT else _shoulder(middles[head], middle)
            arrows.extend(_arrow(source, middle, top, floor, colour))
            centre = middle if source is None else (source + middle) // 2
            texts.append(_label(labels[word] or ("root" if head == ROOT else ""), centre, top - 4, colour))
        texts.append(_text(words[word], middle, floor + LINE_HEIGHT, WORD_SIZE, INK))
        texts.append(_text(tags[word], middle, floor + 2 * LINE_HEIGHT, LABEL_SIZE, FAINT))
        texts.append(_text(notes[word], middle, height - MARGIN, LABEL_SIZE, FAULT))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' role="img" font-family="monospace" text-anchor="middle">'
    )
    title = f"<title>{escape(visible(sentence.text) or ' '.join(words))}</title>"
    paper = f'<rect width="{width}" height="{height}" fill="white"/>'  # a notebook's theme may be dark
    return "\n".join(filter(None, [opening, title, paper, *arrows, *texts, "</svg>"]))


def _fit(text: str) -> str:
    return shortened(visible(text), LONGEST_TEXT)


def _pixels(text: str, size: int) -> int:
    return round(width_of(text) * size * CELL_WIDTH)


def _place_words(
    words: list[str], below: list[str], labels: list[str], arcs: dict[int, int]
) -> tuple[list[int], int]:
    """The middle of each word, in its script's direction, and the drawing's width. Every label fits its arc."""
    # By the arc's later word: its earlier one, and the least length.
    spans: dict[int, list[tuple[int, int]]] = {}
    for word, head in arcs.items():
        if word != head:
            length = _pixels(labels[word], LABEL_SIZE) + SHOULDER + 2 * CORNER
            spans.setdefault(max(word, head), []).append((min(word, head), length))
    middles: list[int] = []
    edge = MARGIN
    for word, (text, small) in enumerate(zip(words, below, strict=True)):
        above = labels[word] if arcs.get(word, word) == word else ""  # that of a root or a loop
        width = (
            max(_pixels(text, WORD_SIZE), _pixels(small, LABEL_SIZE), _pixels(above, LABEL_SIZE)) + WORD_GAP
        )
        middles.append(
            max([edge + width // 2, *(middles[other] + length for other, length in spans.get(word, ()))])
        )
        edge = middles[-1] + width // 2
    total = edge + MARGIN
    lettered = [word for word in words if any(map(str.isalpha, word))]
    if 2 * sum(map(is_right_to_left, lettered)) > len(lettered):
        middles = [total - middle for middle in middles]
    return middles, total


def _place_arcs(arcs: dict[int, int], count: int) -> dict[int, int]:
    """The lane of the arc to each word. Short arcs choose first, so that they lie under those around them."""
    room = Lanes(count, MAX_LANES)
    lanes = {}
    for word, head in sorted(arcs.items(), key=lambda arc: abs(arc[0] - arc[1])):
        lane = room.claim(min(word, head), max(word, head) + (word == head))
        lanes[word] = MAX_LANES if lane is None else lane
    return lanes


def _shoulder(head: int, dependent: int) -> int:
    """Where an arrow starts. A loop needs room for both its corners."""
    return head + (3 * CORNER if head == dependent else SHOULDER if head < dependent else -SHOULDER)


def _arrow(source: int | None, target: int, top: int, floor: int, colour: str) -> Iterator[str]:
    path = f"M{target} {top}"
    if source is not None:
        turn = CORNER if target > source else -CORNER
        path = f"M{source} {floor}V{top + CORNER}q0 {-CORNER} {turn} {-CORNER}"
        path += f"H{target - turn}q{turn} 0 {turn} {CORNER}"
    yield f'<path d="{path}V{floor - 6}" fill="none" stroke="{colour}" stroke-width="1.2"/>'
    yield f'<path d="M{target} {floor + 1}l-3.5 -8h7z" fill="{colour}"/>'


def _label(text: str, middle: int, baseline: int, colour: str) -> str:
    width = _pixels(text, LABEL_SIZE)
    place = (
        f'x="{middle - width // 2}" y="{baseline - LABEL_SIZE + 2}" width="{width}" height="{LABEL_SIZE + 1}"'
    )
    return text and f'<rect {place} fill="white"/>{_text(text, middle, baseline, LABEL_SIZE, colour)}'


def _text(text: str, middle: int, baseline: int, size: int, colour: str) -> str:
    direction = ' direction="rtl"' if is_right_to_left(text) else ""
    place = f'x="{middle}" y="{baseline}" font-size="{size}" fill="{colour}"{direction}'
    return text and f"<text {place}>{escape(text)}</text>"
