"""Builds vibrato models field by field, sharing no code with the reader, and defines a small one.

`python tests/support/dictionary_models.py FILE` writes the small one, as in testdata/dictionary/model.zst.
"""

import io
import re
import struct
import sys
from dataclasses import dataclass, field

from recordio import DictionaryModel

KINDS = ("unigram", "left", "right")


def u32(number):
    return struct.pack("<I", number)


def u64(number):
    return struct.pack("<Q", number)


def text(value):
    data = value.encode(errors="surrogateescape")
    return u64(len(data)) + data


def listed(items, encode=bytes):
    return u64(len(items)) + b"".join(map(encode, items))


def optional_ids(ids):
    return listed(ids, lambda number: b"\0" if number is None else b"\1" + u32(number))


def feature_set(ids):
    if isinstance(ids, bytes):  # encoded already
        return ids
    unigrams, left, right = ids
    return listed(unigrams, u32) + optional_ids(right) + optional_ids(left)


def template(source):
    found = list(re.finditer(rb"%[FLR](\??)\[(\d+)\]|%t", source.encode()))
    spans = [u64(m.start()) + u64(m.end()) + (u32(0) + u64(int(m[2])) if m[2] else u32(1)) for m in found]
    return text(source) + listed([int(match[2]) for match in found if match[1]], u64) + listed(spans)


def rewriter(rules):
    """Rules as in rewrite.def. Those that start alike share nodes."""
    nodes = [[]]
    targets = {}
    for rule in rules:
        patterns, outputs = (part.split(",") for part in rule.split())
        node = 0
        for pattern in patterns:
            if (node, pattern) not in targets:
                targets[node, pattern] = len(nodes)
                nodes[node].append(u32(0) + _pattern(pattern) + u64(len(nodes)))
                nodes.append([])
            node = targets[node, pattern]
        nodes[node].append(u32(1) + listed(outputs, _output))
    return listed(nodes, listed)


def _pattern(pattern):
    if pattern.startswith("("):
        return u32(2) + listed(pattern[1:-1].split("|"), text)
    return u32(0) if pattern == "*" else u32(1) + text(pattern)


def _output(output):
    return u32(0) + u64(int(output[1:]) - 1) if output.startswith("$") else u32(1) + text(output)


def char_infos(definition):
    """The 65,536 infos and the category names of a char.def that starts with DEFAULT."""
    lines = [line.partition("#")[0].split() for line in definition.splitlines()]
    settings = {line[0]: [*map(int, line[1:])] for line in lines if line and not line[0].startswith("0x")}
    names = list(settings)

    def info(categories):
        invoke, group, length = settings[categories[0]]
        members = sum(1 << names.index(name) for name in categories)
        return members | names.index(categories[0]) << 18 | invoke << 26 | group << 27 | length << 28

    infos = [info(["DEFAULT"])] * 65536
    for span, *categories in (line for line in lines if line and line[0].startswith("0x")):
        ends = [int(end, 16) for end in span.split("..")]
        infos[ends[0] : ends[-1] + 1] = [info(categories)] * (ends[-1] + 1 - ends[0])
    return infos, names


@dataclass
class Model:
    """Names are numbered from 1 in order. A set is (unigram ids, left ids, right ids)."""

    names: dict = field(default_factory=dict)  # these three are by kind
    templates: dict = field(default_factory=dict)
    rules: dict = field(default_factory=dict)
    words: list = field(default_factory=list)  # (surface, feature)
    char_def: str = "DEFAULT 0 1 0"
    unknown: list = field(default_factory=list)  # (category id, feature)
    weights: list = field(default_factory=list)
    unigram_index: list = field(default_factory=list)  # places in `weights`, from 1
    bigram_index: list = field(default_factory=list)  # per left feature, (right feature, place from 0)
    sets: list = field(default_factory=list)
    trie: bytes = b"not needed for export"

    def fields(self):
        names = [self.names.get(kind, []) for kind in KINDS]
        infos, categories = char_infos(self.char_def)
        count = len(self.words)
        starts = [
            sum(entry[0] < category for entry in self.unknown) for category in range(len(categories) + 1)
        ]
        return {
            "names": b"".join(listed([text(name) + u32(n) for n, name in enumerate(of, 1)]) for of in names),
            "next ids": b"".join(u32(len(of) + 1) for of in names),
            "templates": b"".join(listed(self.templates.get(kind, []), template) for kind in KINDS),
            "rewriters": b"".join(rewriter(self.rules.get(kind, [])) for kind in KINDS),
            "trie": u64(len(self.trie)) + self.trie,
            "postings": u64(2 * count) + b"".join(u32(1) + u32(word) for word in range(count)),
            "parameters": u64(count) + bytes(6 * count),
            "features": listed([feature for _, feature in self.words], text),
            "kind and user lexicon": u32(0) + b"\0",
            "connector and mapper": u32(0) + u64(1) + bytes(2) + u64(1) + u64(1) + b"\0",
            "characters": u64(len(infos)) + struct.pack("<65536I", *infos),
            "categories": listed(categories, text),
            "unknown starts": listed(starts, u64),
            "unknown": listed(self.unknown, lambda entry: struct.pack("<H6x", entry[0]) + text(entry[1])),
            "surfaces": listed([surface for surface, _ in self.words], text),
            "weights": listed(self.weights, struct.Struct("<d").pack),
            "unigram index": optional_ids(self.unigram_index),
            "bigram index": listed(
                [listed(row, lambda pair: u32(pair[0]) + u32(pair[1])) for row in self.bigram_index]
            ),
            "sets": listed(self.sets, feature_set),
        }

    def encode(self, replaced=None):
        return b"".join((self.fields() | (replaced or {})).values())

    def load(self):
        return DictionaryModel.read(io.BytesIO(self.encode()))


SMALL_CHAR_DEF = """\
DEFAULT 0 1 0
SPACE 0 1 0
KANJI 0 0 2
NUMERAL 1 1 0
0x0020 SPACE
0x0030..0x0039 NUMERAL
0x4E00 NUMERAL KANJI
0x4E01..0x9FFF KANJI
"""


def small_model():
    """Weights are powers of two and the largest sum is 8, so a weight of w costs -w * 4095.875."""
    noun, particle, verb, symbol = (
        ([1, None], [1, None]),
        ([2, 5], [2, 5]),
        ([3, None], [3, None]),
        ([4, None],) * 2,
    )
    return Model(
        names={
            "unigram": ["P:名詞", "P:助詞", "P:動詞", "W:猫", "T:2/名詞"],
            "left": ["L:名詞", "L:助詞", "L:動詞", "L:記号", "LW:助詞,が"],
            "right": ["R:名詞", "R:助詞", "R:動詞", "R:記号", "RW:助詞,が"],
        },
        templates={
            "unigram": ["P:%F[0]", "W:%F?[1]", "T:%t/%F[0]"],
            "left": ["L:%L[0]", "LW:%L[0],%L?[1]"],
            "right": ["R:%R[0]", "RW:%R[0],%R?[1]"],
        },
        rules={
            "unigram": ["固有名詞,* 名詞,$2"],
            "left": ["助詞,* $1,$2", "(固有名詞|名詞) 名詞,*", "* $1,*"],
            "right": ["助詞,* $1,$2", "(固有名詞|名詞) 名詞,*", "* $1,*"],
        },
        words=[
            ("猫", "名詞,猫"),
            ("犬", "名詞,犬"),
            ("が", "助詞,が"),
            ("走る", "動詞,走る"),
            (",", '記号,","'),
        ],
        char_def=SMALL_CHAR_DEF,
        unknown=[(0, "記号,*"), (1, "記号,*"), (2, "名詞,*"), (3, "名詞,*")],
        weights=[1.0, 2.0, -1.0, 4.0, 0.5, -8.0, 0.25],
        unigram_index=[1, 2, 3, 4, 5],
        bigram_index=[[(2, 5), (1, 0)], [(2, 1)], [(3, 0)], [(0, 3)], [(4, 2)], [(5, 2), (0, 6)]],
        sets=[
            ([1, 4, 5], *noun),
            ([1, 5], *noun),
            ([2], *particle),
            ([3], *verb),
            *[([], *symbol)] * 3,
            ([1, 5], *noun),
            ([1], *noun),
        ],
    )


def export(model, folder, **options):
    """The text of each file of the model's dictionary."""
    model.write_dictionary(folder, **options)
    return {path.name: path.read_bytes().decode() for path in folder.iterdir()}


if __name__ == "__main__":
    small_model().load().write(sys.argv[1])
