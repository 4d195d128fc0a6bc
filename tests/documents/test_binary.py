"""A binary format of the tests' own: groups of words, and a footer that says where they lie."""

import copy
import gzip
import io
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import recordio
from recordio.documents import BinaryFormat, Position, RowBlock, Section, registry
from recordio.records import RecordBlock
from support.records import frame

WORDS = [b"word%d" % number for number in range(100)]


class Groups(BinaryFormat):
    name, extensions, magic = "groups", (".groups",), (b"GRP\0",)

    def for_input(self, source):
        opened = copy.copy(self)
        opened.file = source.file
        opened.footer = json.loads(source.file.read(0, source.file.size).rpartition(b"\n")[2])
        return opened

    def sections(self):
        return [Section(start, stop, Position(first), size) for start, stop, first, size in self.footer]

    def read_section(self, section):
        yield RowBlock(
            self.file.read(section.start, section.stop).split(), self.file.name, section.before.records
        )

    def parse_block(self, block):
        yield RecordBlock.of(block.rows, block.path, block.first)

    def open_writer(self, write):
        return GroupWriter(write)


class GroupWriter:
    def __init__(self, write):
        self.emit, self.words = write, []

    def write(self, block):
        self.words += block.payloads()

    def finish(self):
        data, footer = b"GRP\0", []
        for first in range(0, len(self.words), 10):
            group = self.words[first : first + 10]
            footer.append([len(data), len(data := data + b" ".join(group) + b"\n"), first, len(group)])
        self.emit(data + json.dumps(footer).encode())

    def abort(self):
        pass


@pytest.fixture(autouse=True)
def groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(registry._registered, "groups", Groups)
    recordio.convert(io.BytesIO(frame(*WORDS)), "a.groups")


@pytest.mark.parametrize("way", ["file", "stream", "compressed"])
def test_it_is_recognised_by_its_magic_and_read_back(way):
    data = Path("a.groups").read_bytes()
    Path("in").write_bytes(gzip.compress(data) if way == "compressed" else data)
    result = recordio.convert(io.BytesIO(data) if way == "stream" else "in", "out.tfrecord")
    assert result == (100, 0, ["groups"], "tfrecord")
    assert list(recordio.RecordReader("out.tfrecord")) == WORDS


def test_its_records_are_counted_without_reading_them(monkeypatch):
    monkeypatch.delattr(Groups, "read_section")
    assert recordio.count("a.groups") == 100


@pytest.mark.parametrize("on_executor", [False, True])
def test_each_shard_is_a_file_of_the_format(on_executor):
    with ThreadPoolExecutor(2) as executor:
        recordio.convert("a.groups", "b@3.groups", executor=executor if on_executor else None)
    assert all(10 <= recordio.count(path) <= 50 for path in Path().glob("b-*.groups"))
    recordio.convert("b@3.groups", "out.tfrecord")
    assert list(recordio.RecordReader("out.tfrecord")) == WORDS


def test_its_name_gets_no_other_content():
    with pytest.raises(recordio.UsageError, match="suggests groups"):
        recordio.convert("a.groups", "b.groups", to_format="jsonl")


def test_a_text_writer_writes_it_too():
    with recordio.TextWriter("b.groups") as writer:
        writer.write(recordio.Sentence(docid="one"))
    assert Path("b.groups").read_bytes().startswith(b"GRP\0\x0a\x03one")
