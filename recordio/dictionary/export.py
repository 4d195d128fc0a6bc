"""A model's weights as the costs and connection ids of a MeCab dictionary, and the files that hold them."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import FormatError, excerpt, warn
from ..kernels.dictionary.bincode import Cursor
from ..kernels.dictionary.connections import Matrix
from ..kernels.dictionary.dictionary_lines import bigram_cost_of, cost_of, csv_cell, lexicon_lines
from .features import U64, Extractor
from .layout import Layout
from .user_lexicon import COMPUTED, UserRow

LARGEST_COST = 32767.0
CONNECTION_ID_LIMIT = 65535  # dictionaries store them in 16 bits
BLOCK_SIZE = 1 << 18
DICTIONARY_FILES = ("lex.csv", "matrix.def", "unk.def", "user.csv", "char.def", "dicrc")
BIGRAM_FILES = ("bigram.left", "bigram.right", "bigram.cost")

DICRC = b"""\
; MeCab's settings for this dictionary. The cost factor only scales the probabilities of `mecab -m`.
cost-factor = 800
bos-feature = BOS/EOS,*,*,*,*,*,*,*,*
config-charset = UTF-8
"""

Row = tuple[bytes, int, int, int, bytes]
Blocks = Iterable[bytes]


class Entry(NamedTuple):
    """A row of a dictionary. The surface of an unknown-word entry is the name of a character category."""

    surface: str
    left_id: int
    right_id: int
    cost: int
    feature: str


class Export:
    """The dictionary of a model and its user rows, whose feature sets are the model's last."""

    def __init__(self, layout: Layout, user_rows: list[UserRow]) -> None:
        self._layout = layout
        self._sets = sets = layout.sets
        # Copies, so that a lexicon loaded later does not reach an iterator that is under way.
        self._user_rows = user_rows[:]
        self._first_user_set = len(sets.weights) - len(user_rows)
        self._left_lists, self._right_lists = sets.left_lists[:], sets.right_lists[:]
        if (count := max(len(sets.left_lists), len(sets.right_lists))) > CONNECTION_ID_LIMIT:
            raise FormatError(
                f"the words need {count} connection ids, and a dictionary holds {CONNECTION_ID_LIMIT}; "
                "load fewer user rows"
            )
        largest = max(sets.largest_weight, self._matrix().largest_weight())
        self._scale = LARGEST_COST / largest if largest else math.inf  # 0 * inf is NaN, which costs 0

    def words(self) -> Iterator[Row]:
        surfaces, features = self._word_cursors()
        for number in range(self._layout.word_count):
            yield surfaces.text(), *self._parameters(number), features.text()

    def unknown_words(self) -> Iterator[Row]:
        layout = self._layout
        for number, entry in enumerate(layout.unknown, layout.word_count):
            yield layout.characters.categories[entry.category], *self._parameters(number), entry.feature

    def user_words(self) -> Iterator[Row]:
        for number, row in enumerate(self._user_rows, self._first_user_set):
            left_id, right_id, cost = self._parameters(number) if row.numbers == COMPUTED else row.numbers
            yield row.surface, left_id, right_id, cost, row.feature

    def dictionary_files(self) -> dict[str, Blocks]:
        self._warn_of_unloadable_dictionary()
        contents = (
            self._lexicon_blocks(),
            self._matrix_blocks(),
            _blocks(map(_line, self.unknown_words())),
            _blocks(_line((csv_cell(row[0]), *row[1:])) for row in self.user_words()),
            _blocks(self._layout.characters.definition_lines()),
            [DICRC],
        )
        return dict(zip(DICTIONARY_FILES, contents, strict=True))

    def bigram_files(self, prefix: str) -> dict[str, Blocks]:
        left, right = map(_NamesById, self._layout.extractors[1:])
        if slashed := next((name for name in (*left.values(), *right.values()) if b"/" in name), None):
            warn(f"vibrato cannot load the bigram files, as the feature {excerpt(slashed)} holds a slash")
        return {
            f"{prefix}.left": _blocks(_list_lines(self._right_lists, right)),
            f"{prefix}.right": _blocks(_list_lines(self._left_lists, left)),
            f"{prefix}.cost": _blocks(self._cost_lines(left, right)),
        }

    def _matrix(self) -> Matrix:
        return Matrix(self._layout.bigrams, self._left_lists, self._right_lists)

    def _parameters(self, number: int) -> tuple[int, int, int]:
        sets = self._sets
        return sets.left_ids[number], sets.right_ids[number], cost_of(sets.weights[number], self._scale)

    def _word_cursors(self) -> tuple[Cursor, Cursor]:
        layout = self._layout
        surfaces, features = (layout.data[at + U64.size :] for at in (layout.surfaces_at, layout.features_at))
        return Cursor(surfaces), Cursor(features)

    def _lexicon_blocks(self) -> Iterator[bytes]:
        surfaces, features = self._word_cursors()
        done, count = 0, self._layout.word_count
        while done < count:
            block, done = lexicon_lines(surfaces, features, self._sets, self._scale, done, count, BLOCK_SIZE)
            yield block

    def _matrix_blocks(self) -> Iterator[bytes]:
        matrix = self._matrix()
        yield b"%d %d\n" % (matrix.height, matrix.width)
        row = 0
        while row < matrix.height:
            block, row = matrix.lines(row, self._scale, BLOCK_SIZE)
            yield block

    def _cost_lines(self, left: dict[int, bytes], right: dict[int, bytes]) -> Iterator[bytes]:
        bigrams = self._layout.bigrams
        for feature in range(bigrams.row_count):
            # vibrato stores a row in hash order, which differs from run to run.
            for other, weight in sorted(bigrams.row(feature).items()):
                yield b"%b/%b\t%d\n" % (left[feature], right[other], bigram_cost_of(weight, self._scale))

    def _warn_of_unloadable_dictionary(self) -> None:
        """The files are written as vibrato writes them, even where a tokenizer will then refuse them."""
        layout = self._layout
        covered = {entry.category for entry in layout.unknown}
        bare = [name for number, name in enumerate(layout.characters.categories) if number not in covered]
        if bare:
            warn(f"MeCab needs a row in unk.def for {b', '.join(bare).decode()}, and the model has none")
        last_left_id, last_right_id = len(self._right_lists), len(self._left_lists)
        for row in self._user_rows:
            if row.numbers[0] > last_left_id or row.numbers[1] > last_right_id:
                warn(
                    f"the user word {excerpt(row.surface)} has a connection id outside the matrix, "
                    f"whose last ids are {last_left_id} (left) and {last_right_id} (right); "
                    "write 0,0,0 to have them computed"
                )
                break


class _NamesById(dict[int, bytes]):
    """Id 0 is the start or end of a sentence, whose name is empty."""

    def __init__(self, extractor: Extractor) -> None:
        super().__init__({0: b""} | {number: name for name, number in extractor.ids.items()})

    def __missing__(self, number: int) -> bytes:
        raise FormatError(f"the model is damaged: it uses bigram feature {number}, which has no name")


def _line(row: Row) -> bytes:
    return b"%b,%d,%d,%d,%b\n" % row


def _list_lines(lists: Iterable[Iterable[int]], names: _NamesById) -> Iterator[bytes]:
    for number, features in enumerate(lists, 1):
        cells = [csv_cell(names[feature]) if feature else b"*" for feature in features]
        yield b"%d\t%b\n" % (number, b",".join(cells))


def _blocks(lines: Iterable[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for line in lines:
        block += line
        if len(block) >= BLOCK_SIZE:
            yield bytes(block)
            block.clear()
    yield bytes(block)
