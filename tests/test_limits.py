"""Input past a stated limit is refused by the commands and calls, in little memory and with a message that says why."""

import gc
import gzip
import io
import resource
import struct
import subprocess
import sys
import tracemalloc

import pytest

import recordio
from recordio.dataset import files
from recordio.training import vocabulary
from support import RECORDIO, TESTDATA
from support.descriptors import FILES, Read
from support.dictionary_models import small_model, u64
from support.records import converted, frame, header
from support.wire import varint

pytestmark = pytest.mark.compiled_only

MIB, GIB = 1 << 20, 1 << 30
ADDRESS_SPACE = GIB  # libraries and threads reserve a good part of it
PATIENCE = 120  # seconds; only a hang takes that long
MODEL = TESTDATA / "dictionary" / "model.zst"
RECURSIVE = "--message lab.Read --descriptor-set lab.pb"
READING = [
    "convert",
    "count",
    "stats",
    "show",
    "verify",
    "index",
    "shuffle -o out",
    "split -o out",
    "vocab -o out",
]


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """What a command says when it fails on some content, or on whatever `stdin` gives."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # these two reserve address space for each core
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")

    def refuse(command, content=None, *, status=1, stdin=None):
        if content is not None:
            (tmp_path / "input").write_bytes(content)
        result = subprocess.run(
            [*RECORDIO, *command.split(), "-" if content is None else "input"],
            stdin=stdin or subprocess.DEVNULL,
            capture_output=True,
            cwd=tmp_path,
            timeout=PATIENCE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE)),
        )
        message = (result.stdout * command.startswith("verify") + result.stderr).decode()
        assert result.returncode == status, message
        assert "Traceback" not in message
        assert len(message) < 1000
        return message

    return refuse


def bomb(start, filler):
    """A few megabytes of gzip that hold 4 GiB."""
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * 4096


def metadata_start(size):
    return struct.pack("<4sII3IIQ", b"FiFu", 0, 3, 5, 1, 2, 5, size)


def nested(tag, depth):
    payload = b""
    for _ in range(depth):
        payload = tag + varint(len(payload)) + payload
    return payload


@pytest.mark.parametrize("command", READING)
def test_a_record_over_the_limit(refusal, command):
    assert "--max-record-size" in refusal(command, frame(b"") + header(1 << 62) + bytes(99))


@pytest.mark.parametrize("command", ["convert", "count", "verify", "index"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_length_within_the_limit_is_not_allocated_before_its_bytes_come(refusal, command, pack):
    assert "ends 111 bytes into a record" in refusal(command, pack(header(2 * GIB - 1) + bytes(99)))


@pytest.mark.parametrize(("length", "saved"), [(2 * GIB - 1, [b"a", b"b"]), (2**64 - 1, [b"a"])])
def test_repair_searches_inside_a_cut_record_and_leaves_out_one_over_the_limit(
    refusal, tmp_path, length, saved
):
    refusal("repair -o out", frame(b"a") + header(length) + frame(b"b"), status=0)
    assert (tmp_path / "out").read_bytes() == frame(*saved)


@pytest.mark.parametrize("command", READING)
def test_a_line_that_expands_without_end(refusal, command):
    assert "--max-sentence-size" in refusal(command, bomb(b"", b"word "))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert", "--max-sentence-size"),
        ("convert --from conllu", "--max-sentence-size"),
        ("convert --from jsonl", "--max-sentence-size"),
        ("convert --from ctf", "--max-sentence-size"),
        ("convert --from prototext", "--max-sentence-size"),
        ("convert --from text --encoding utf-16-le", "--max-sentence-size"),
        ("embeddings convert -o out", "64 MiB"),
        ("dictionary info", "not a model"),
        (f"dictionary export {MODEL} -o out --user-lexicon", "64 MiB"),
    ],
)
def test_an_endless_line_on_a_pipe(refusal, command, cause):
    with (
        open("/dev/zero") as zeros,
        subprocess.Popen(["tr", r"\0", "x"], stdin=zeros, stdout=subprocess.PIPE) as line,
    ):
        assert cause in refusal(command, stdin=line.stdout)


@pytest.mark.parametrize(
    ("format", "line"),
    [
        ("conllu", b"# comment\n"),
        ("conll2003", b"word NN O O\n"),
        ("mecab", b"word\tnoun\n"),
        ("ctf", b"1 |a 1 2 3\n"),
        ("sentence-prototext", b"token {}\n"),
    ],
)
def test_a_sentence_that_never_ends(refusal, format, line):
    assert "--max-sentence-size" in refusal(f"convert --from {format}", bomb(b"", line))


@pytest.mark.parametrize(
    ("command", "start", "filler", "cause"),
    [
        ("convert", header(8 * GIB), b"\0", "--max-record-size"),
        ("convert --max-record-size 1M", header(GIB), b"\0", "--max-record-size"),
        ("count", frame(b"a"), b"\0", "fails its checksum"),
        ("convert --from tfrecord", b"", b"\0", "fails its checksum"),
        ("convert sample --context", b"", b"# comment\n", "16777216"),
        ("convert sample --message a.B --descriptor-set", b"", b"\0", "128 MiB"),
        ("embeddings convert -o out", b"word", b" 1", "64 MiB"),
        ("embeddings convert -o out --from word2vec", b"9 2\n", b"w", "64 MiB"),
        ("embeddings convert -o out", b"FiFu", b"\0", "no chunks"),
        (
            "embeddings info",
            struct.pack("<4sII2IIQQI", b"FiFu", 0, 2, 1, 2, 1, 1 << 40, 1, 2**32 - 1),
            b"w",
            "64 MiB",
        ),
        ("embeddings info", metadata_start(1 << 40), b" ", "64 MiB"),
        ("dictionary info", b"", b"\0", "model is damaged"),
        ("dictionary info", small_model().encode(), b"\0", "100 times"),
        ("dictionary info", u64(1) + u64(2**32 - 1), b"w", "100 times"),
        (f"dictionary export {MODEL} -o out --user-lexicon", b"", b"w,0,0,0,noun\n", "100 times"),
    ],
    ids=lambda value: value.replace(str(MODEL), "MODEL") if isinstance(value, str) else "",
)
def test_a_small_file_that_expands_hugely(refusal, command, start, filler, cause):
    assert cause in refusal(command, bomb(start, filler))


@pytest.mark.parametrize(
    ("command", "content", "cause"),
    [
        ("convert --from jsonl", b'{"token":' + b"[" * MIB, "line 1"),
        ("convert --from jsonl", b'{"a":' * MIB, "line 1"),
        (f"convert --from jsonl {RECURSIVE}", b'{"mate":' * MIB, "100"),
        (f"convert --from prototext {RECURSIVE}", b"mate {" * 9999, "nested more deeply"),
        ("convert --from sentence-prototext", b"[a.b] {" * 9999, "line 1"),
        (f"convert --to prototext {RECURSIVE}", frame(nested(varint(41 << 3 | 2), 9999)), "record 0"),
        ("convert --to conllu", frame(b"\x1a\0" + b"\x23" * MIB), "record 0"),
        (f"verify {RECURSIVE}", frame(nested(varint(41 << 3 | 2), 9999)), "record 0"),
        ("embeddings info", metadata_start(MIB + 2) + b"a=" + b"[" * MIB, "metadata"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_deep_nesting(refusal, tmp_path, command, content, cause):
    (tmp_path / "lab.pb").write_bytes(FILES.SerializeToString())
    assert cause in refusal(command, content)


@pytest.mark.parametrize("command", ["show", "show --raw", "stats", "convert --to jsonl"])
def test_a_deeply_nested_payload_is_passed_on_without_going_down(refusal, command):
    refusal(command, frame(nested(b"\x22", 9999), b"\x23" * MIB), status=0)


@pytest.mark.parametrize(
    ("command", "content", "status", "cause"),
    [
        (
            "convert",
            b"# global.columns = ID FORM" + b"".join(b" A:C%d" % n for n in range(300)) + b"\n",
            1,
            "256",
        ),
        ("convert --from ctf --option streams=a:dense:99999999999", b"|a 1\n", 2, "16777216"),
        ("convert --from ctf --option streams=a:dense:16777216", b"1 |a 1\n" * 32, 1, "2 GiB"),
        ("convert -o out@9999999.tfrecord", b"word\n", 2, "1,000,000"),
        ("embeddings info", b"1 99999999999\nword 1 2\n", 1, "1048576"),
        ("embeddings info", b"99999999999999 2\nword 1 2\n", 1, "99999999999999"),
        ("embeddings info", b"1 1 1 99999 1 0 < >\n0 1\n", 1, "255"),
        ("dictionary info", u64(2**32 - 1) + bytes(99), 1, "cut short"),
        (f"dictionary export {MODEL} -o out --user-lexicon", b"w" * 4096 + b",0,0,0,noun\n", 1, "4095"),
    ],
    ids=lambda value: value.replace(str(MODEL), "MODEL") if isinstance(value, str) else "",
)
def test_a_size_past_its_limit(refusal, command, content, status, cause):
    assert cause in refusal(command, content, status=status)


WRITING_PAST_MEMORY = f"""
import contextlib, resource, sys, recordio
huge = recordio.Sentence.FromString(b"\\x1a\\x00" * 3_000_000)
with recordio.TextWriter(sys.stdout.buffer, "text") as writer:
    writer.write(recordio.Sentence(text="before"))
    with open("/proc/self/statm") as sizes:
        limit = int(sizes.read().split()[0]) * resource.getpagesize() + {100 * MIB}
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    for _ in range(2):
        with contextlib.suppress(MemoryError):
            writer.write(huge)
    writer.write(recordio.Sentence(text="after"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_writer_goes_on_after_a_sentence_that_memory_cannot_hold():
    result = subprocess.run(
        [sys.executable, "-c", WRITING_PAST_MEMORY], capture_output=True, timeout=PATIENCE
    )
    assert (result.returncode, result.stdout) == (0, b"before\nafter\n"), result.stderr


def test_a_vocabulary_over_1_gib_is_refused_unread(tmp_path):
    with open(tmp_path / "word-map", "wb") as file:
        file.truncate(GIB + 1)
    tracemalloc.start()
    try:
        with pytest.raises(recordio.FormatError, match="over 1 GiB"):
            recordio.Vocabulary.load(tmp_path / "word-map")
        assert tracemalloc.get_traced_memory()[1] < 16 * MIB
    finally:
        tracemalloc.stop()


def test_a_vocabulary_that_expands_is_refused_at_its_limit(monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_FILE_SIZE", 8 * MIB)
    source = io.BytesIO(bomb(b"1\n", b"word 1\n"))
    with pytest.raises(recordio.FormatError, match="no vocabulary"):
        recordio.Vocabulary.load(source)
    assert source.tell() < len(source.getvalue()) / 2


@pytest.mark.parametrize(
    ("format", "opening", "inmost"), [("jsonl", b'{"mate":', b"{}"), ("prototext", b"mate {", b"")]
)
def test_messages_nest_100_deep(format, opening, inmost):
    def convert(depth):
        text = opening * (depth - 1) + inmost + b"}" * (depth - 1)
        return converted(text, from_format=format, message=Read)

    assert convert(100) == frame(nested(varint(41 << 3 | 2), 99))
    with pytest.raises(recordio.FormatError, match="nested more"):
        convert(102)


@pytest.mark.parametrize(
    ("count", "size", "distinct"),
    [(100_000, 6, 100_000), (100_001, 6, None), (1023, 4096, 1023), (1025, 4096, None)],
)
def test_stats_counts_100_000_distinct_values_or_4_mib_of_them(count, size, distinct):
    text = b"".join(b"a\t%0*d\n\n" % (size, number) for number in range(count))
    assert recordio.stats(io.BytesIO(text), columns="word,tag")["columns"]["tag"]["distinct"] == distinct


def test_files_are_mapped_only_up_to_the_budget(tmp_path, monkeypatch):
    gc.collect()  # earlier tests' maps
    monkeypatch.setattr(files, "MAX_MAPPED_BYTES", files._Maps.size + 1000)
    for name, size in (("large", 2000), ("small", 100)):
        (tmp_path / name).write_bytes(frame(bytes(size)))
    data = recordio.Dataset([tmp_path / "large", tmp_path / "small"], None, cache=False)
    assert [len(data[number]) for number in (0, 1, 0, 1)] == [2000, 100] * 2
    assert files._Maps.size == files.MAX_MAPPED_BYTES - 1000 + len(frame(bytes(100)))
