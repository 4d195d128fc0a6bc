import gzip
import io
import lzma
import tarfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from recordio import Embeddings, FormatError, RecordioError, TruncatedError, UsageError
from recordio.embeddings import FloatMatrix, SimpleVocab
from recordio.kernels.embeddings.vector_text import read_rows
from support import Trickle

CLEAN = b"one 3 4\ntwo -0.5 1.2e1\n"


def read(data, **options):
    return Embeddings.read(io.BytesIO(data), **options)


def exported(words, rows, format):
    out = io.BytesIO()
    Embeddings.from_chunks(SimpleVocab(words), FloatMatrix(rows)).write(out, format=format)
    return out.getvalue()


def parsed(line, dims):
    row = np.empty(dims, np.float32)
    read_rows(line, 0, len(line), row, dims, np.empty(1, np.int64))
    return row


@pytest.mark.parametrize("header", [b"", b"2 2\n"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b" \n"),
        lambda text: b"\n" + text.replace(b"\n", b"\n \n"),
        lambda text: text.replace(b" ", b"\t"),
        lambda text: text.replace(b" ", b"  "),
        lambda text: text.rstrip(),
        gzip.compress,
        lzma.compress,
    ],
)
def test_text_as_users_save_it_reads_like_clean_text(header, change):
    for step in (1, 1000):
        vectors = Embeddings.read(Trickle(change(header + CLEAN), step))
        assert vectors.words == ["one", "two"]
        assert_allclose(vectors.lookup(vectors, original=True), [[3, 4], [-0.5, 12]], 1e-6)


@pytest.mark.parametrize("header", ["", "8 2\n"])
def test_only_the_last_fields_are_the_vector_and_only_ascii_blanks_split(header, caplog):
    words = ["New York", "no", "no\xa0", "\u3000", ". . .", "a\x85\u2028b", "1999", " "]
    assert read((header + "".join(f"{word} 1 2\n" for word in words)).encode()).words == words
    assert not caplog.text


def test_a_word_that_ends_in_a_number_is_read_and_reported(caplog):
    assert read(b"route 66 1 2\n" + CLEAN).words == ["route 66", "one", "two"]
    assert "'route 66' (line 1)" in caplog.text


def test_a_zero_vector_stays_zero():
    vector, norm = read(CLEAN + b"nil 0 -0.0\n").embedding("nil")
    assert (vector.tolist(), norm) == ([0, 0], 0)


@pytest.mark.parametrize("mmap", [False, True])
def test_a_repeated_word_keeps_its_first_vector_and_is_reported(caplog, mmap):
    vectors = read(b"4 2\n" + CLEAN + b"one 9 9\nthree 0 2\n", mmap=mmap)
    assert_allclose(vectors.lookup(["one", "three"], original=True), [[3, 4], [0, 2]])
    assert len(vectors) == 3
    assert "repeated words keep their first vector: 'one' (line 4)" in caplog.text


def test_halves_of_a_character_in_neighbouring_words_are_invalid():
    with pytest.raises(FormatError, match=r"line 1.*not valid UTF-8"):
        read(b"a\xc3 1 2\n\xa9b 3 4\n")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_can_be_named(encoding):
    assert read("Straße 1 2\n".encode(encoding), encoding=encoding).words == ["Straße"]


@pytest.mark.parametrize("options", [{"encoding": "x"}, {"errors": "x"}, {"format": "x"}])
def test_a_wrong_option_is_a_usage_error(options):
    with pytest.raises(UsageError):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("data", "kind", "message"),
    [
        (b"", TruncatedError, "empty"),
        (b"just some words\n", FormatError, "line 1: expected a word and numbers"),
        (CLEAN + b"\nthree 1\n", FormatError, "line 4: expected a word and 2 numbers"),
        (CLEAN + b"three 1,5 2\n", FormatError, "line 3: '1,5', in the vector of 'three', is no number"),
        (CLEAN + b"three nan 2\n", FormatError, "line 3: 'nan'"),
        (CLEAN + b"three 1e 2\n", FormatError, "line 3: '1e'"),
        (CLEAN + b"three -. 2\n", FormatError, "line 3: '-.'"),
        (CLEAN + b"three 1e39 2\n", FormatError, "line 3: .*too large"),
        (CLEAN.replace(b"\n", b"\r"), FormatError, "carriage return"),
        (b"2 2 3 4 1 0 < >\r0 1 2\r1 1 2\r", FormatError, "carriage return"),
        (b"1990 1 2\r1991 3 4\r", FormatError, "carriage return"),
        (tarfile.TarInfo("a.txt").tobuf() + CLEAN, FormatError, "tar archive"),
        (CLEAN.decode().encode("utf-16"), FormatError, "UTF-16"),
        (b"PK\3\4\0\0", FormatError, "ZIP archive"),
        (b"3 2\n" + CLEAN, TruncatedError, "after 2 vectors, but its first line announces 3"),
        (b"1 2\n" + CLEAN, FormatError, "line 3: there are more vectors"),
        (b"2 1\n" + CLEAN, FormatError, "announces 1 dimensions, but the vectors have 2"),
        (b"2 3\n" + CLEAN, FormatError, "line 2: expected a word and 3 numbers"),
        (b"999999999999 2\n" + CLEAN, TruncatedError, "announces 999999999999"),
        (b"2 999999999999\n" + CLEAN, FormatError, "999999999999 dimensions"),
        (b"2 2 3 4 1 0 < >\n0 1 2\n2 1 2\n", FormatError, "line 3: expected the row number 1"),
        (b"1 2 3 4 5 0 < >\n0 1 2\n", FormatError, "hashes is 5"),
    ],
)
def test_bad_text_is_an_error_with_its_place_and_cause(data, kind, message):
    with pytest.raises(kind, match=message):
        read(data)


@given(
    st.from_regex(rb"[+-]?([0-9]{1,25}\.?[0-9]{0,25}|\.[0-9]{1,25})([eE][+-]?[0-9]{1,3})?", fullmatch=True)
)
def test_numbers_are_read_as_python_reads_them(number):
    with np.errstate(over="ignore"):
        assert parsed(b"word " + number, 1)[0] == np.float32(float(number))


@given(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=1, max_size=20))
def test_written_numbers_give_python_the_same_floats(numbers):
    fields = exported(["word"], [numbers], "text").split()[1:]
    assert [np.float32(float(field)) for field in fields] == numbers


def test_numbers_are_written_short():
    numbers = [0, -1, 0.418, 100, -0.00012, 1e-20, 2.5e20, 1 / 3]
    assert exported(["a"], [numbers], "vec") == b"1 8\na 0 -1 0.418 100 -0.00012 1e-20 25e+19 0.33333334\n"


@pytest.mark.parametrize("format", ["text", "vec", "word2vec", "finalfusion"])
@given(
    words=st.lists(
        st.text(st.characters(codec="utf-8", min_codepoint=33), min_size=1), max_size=9, unique=True
    )
)
def test_what_is_written_reads_back(format, words):
    words = list(dict.fromkeys(["first", *words]))
    rows = np.random.default_rng(0).standard_normal((len(words), 3))
    vectors = read(exported(words, rows, format))
    assert (vectors.format, vectors.words) == (format, words)
    assert_allclose(vectors.lookup(words, original=True), rows, 1e-6)


@pytest.mark.parametrize(("format", "word"), [("word2vec", "a b"), ("text", "a\nb"), ("vec", "a ")])
def test_a_word_that_would_not_read_back_is_refused(format, word):
    with pytest.raises(FormatError, match="cannot hold the white space"):
        exported([word], [[1]], format)


@given(st.lists(st.sampled_from([b"1", b"2", b" ", b"\n", b"\r", b".", b"-", b"e", b"a", b"\xc3", b"\0"])))
def test_any_text_is_read_or_gets_one_of_our_errors(pieces):
    try:
        vectors = read(b"".join(pieces))
    except RecordioError:
        return
    assert np.isfinite(vectors.lookup(vectors)).all()


@pytest.mark.compiled_only
def test_line_numbers_and_repeats_hold_across_blocks(caplog):
    lines = b"".join(b"w%d %d 1\n" % (number, number) for number in range(200_000))
    vectors = read(lines + b"w7 0 0\n")
    assert_allclose(vectors.lookup(vectors, original=True)[:, 0], np.arange(200_000), 1e-6)
    assert "'w7' (line 200001)" in caplog.text
    with pytest.raises(FormatError, match="line 200001"):
        read(lines + b"bad 1\n")


@pytest.mark.compiled_only
def test_an_endless_line_is_refused():
    with pytest.raises(FormatError, match=r"line 3.*more than 64 MiB"):
        read(CLEAN + b"a" * (140 << 20))
