"""The binary formats, on files that are put together here field by field."""

import gzip
import io
import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from recordio import Embeddings, FormatError, RecordioError, TruncatedError, UsageError
from recordio.embeddings import ExplicitVocab, FloatMatrix, FloretVocab, QuantizedMatrix, SimpleVocab
from support import TESTDATA, Trickle

TINY = b"".join(
    [
        struct.pack("<4sII3I", b"FiFu", 0, 3, 1, 2, 6),
        struct.pack("<IQQI2s", 1, 14, 1, 2, b"hi"),  # at 24
        struct.pack("<IQQII2x2f", 2, 26, 1, 2, 10, 0.6, 0.8),  # at 50
        struct.pack("<IQQI4xf", 6, 20, 1, 10, 5),  # at 88
    ]
)


def written(vectors, **options):
    out = io.BytesIO()
    vectors.write(out, **options)
    return out.getvalue()


def changed(data, offset, layout, value):
    data = bytearray(data)
    struct.pack_into("<" + layout, data, offset, value)
    return bytes(data)


def quantized(codes=((1, 0),)):
    centroids = [[[1], [2]], [[3], [4]]]
    return Embeddings.from_chunks(
        SimpleVocab(["a"]), QuantizedMatrix(centroids, codes, [[0, 1], [2, 0]], [10])
    )


def fasttext(words, rows, buckets=0):
    settings = struct.pack("<14id", 793712314, 12, 2, 5, 5, 1, 5, 1, 2, 2, buckets, 3, 3, 100, 1e-4)
    sizes = struct.pack("<iiiqq", len(words), len(words), 0, 0, -1)
    entries = b"".join(word + bytes(10) for word in words)
    return settings + sizes + entries + struct.pack("<Bqq", 0, len(rows), 2) + np.float32(rows).tobytes()


@pytest.fixture(params=["file", "mapped", "stream"])
def read(request, tmp_path):
    def from_bytes(data, **options):
        path = tmp_path / "vectors"
        path.write_bytes(data)
        source = Trickle(data, 7) if request.param == "stream" else path
        return Embeddings.read(source, mmap=request.param == "mapped", **options)

    return from_bytes


def test_the_written_file_has_the_formats_layout():
    assert written(Embeddings(["hi"], [[3, 4]])) == TINY


@pytest.mark.parametrize("mmap", [False, True])
def test_compressed_finalfusion_is_read(mmap):
    assert written(Embeddings.read(io.BytesIO(gzip.compress(TINY)), mmap=mmap)) == TINY


def test_the_file_in_testdata_keeps_opening():
    path = TESTDATA / "embeddings" / "sample.fifu"
    vectors = Embeddings.read(path, mmap=True)
    assert_allclose(vectors.embedding("cat").original, [3, 4, 0, 0])
    assert vectors.similar("houses", 1)[0].word == "house"
    assert written(vectors) == path.read_bytes()


@pytest.mark.parametrize(
    ("offset", "layout", "value", "message"),
    [
        (0, "4s", b"FiFo", "magic number 'FiFo'"),
        (4, "I", 1, "version 1"),
        (8, "I", 0, "no chunks"),
        (8, "I", 2**32 - 1, "4294967295 chunks"),
        (12, "I", 0, "unknown chunk id 0"),
        (12, "I", 2, "lists float matrix, float matrix, norms"),
        (24, "I", 3, "byte 24: expected the simple vocabulary chunk"),
        (28, "Q", 2**60, "vocabulary chunk"),
        (28, "Q", 15, "claims 15 bytes"),
        (36, "Q", 2**60, "vocabulary chunk"),
        (44, "I", 2**32 - 1, "vocabulary chunk"),
        (48, "B", 0xFF, "not UTF-8"),
        (62, "Q", 2**28, "matrix chunk"),
        (70, "I", 0, "0 dimensions"),
        (74, "I", 11, "element type 11"),
        (88, "I", 2, "expected the norms chunk"),
        (100, "Q", 2**28, "norms chunk"),
        (108, "I", 1, "norms chunk has the element type 1"),
    ],
)
def test_a_damaged_field_is_an_error_before_any_large_allocation(read, offset, layout, value, message):
    tracemalloc.start()
    try:
        with pytest.raises((FormatError, TruncatedError), match=message):
            read(changed(TINY, offset, layout, value))
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_damaged_norms_are_an_error_even_when_the_header_omits_them(read):
    unlisted = struct.pack("<4sII2I", b"FiFu", 0, 2, 1, 2) + TINY[24:]
    assert read(unlisted).norms.tolist() == [5]
    with pytest.raises(TruncatedError, match="norms"):
        read(unlisted[:-1])
    with pytest.raises(FormatError, match="2 norms for 1 words"):
        read(changed(unlisted, 96, "Q", 2) + bytes(4))


def test_a_matrix_length_without_the_padding_is_accepted(read):
    assert written(read(changed(TINY, 54, "Q", 24))) == TINY


def test_data_after_the_last_chunk_is_an_error(read):
    with pytest.raises(FormatError, match="byte 120: there is more data"):
        read(TINY + b"\0")


def test_a_word_twice_in_a_finalfusion_vocabulary_is_an_error(read):
    with pytest.raises(FormatError, match="'ab' twice"):
        read(written(Embeddings(["ab", "ac"], [[1], [2]])).replace(b"ac", b"ab"))


def test_metadata_keeps_its_text_until_it_is_changed(read):
    data = written(Embeddings(["a"], [[1]], {"size": 12345})).replace(b"size = 12345", b"size=nan # x")
    vectors = read(data)
    assert written(vectors) == data
    vectors.metadata["size"] = 2
    assert Embeddings.read_metadata(io.BytesIO(written(vectors))) == {"size": 2}
    with pytest.raises(FormatError, match="not valid TOML"):
        read(data.replace(b"size=", b"size:"))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.fifu").write_bytes(TINY)
    with pytest.raises(UsageError, match="TOML"):
        Embeddings(["a"], [[1]], {"bad": None}).write(tmp_path / "a.fifu")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [TINY]


def test_a_quantized_row_is_joined_then_projected_then_scaled(read):
    assert read(written(quantized()))["a"].tolist() == [30, 40]


def test_a_code_without_a_centroid_is_an_error(read):
    with pytest.raises(FormatError, match="code 2, but only 2 centroids"):
        read(written(quantized([[2, 0]]))).lookup(["a"])


def test_word2vec_floats_may_look_like_delimiters(read):
    row = np.frombuffer(b"\n \n  \n \n", np.float32)
    for newline in (b"", b"\n"):
        vectors = read(b"2 2\n" + b"".join(word + b" " + row.tobytes() + newline for word in (b"a", b"b\0")))
        assert vectors.words == ["a", "b\0"]
        assert_allclose(vectors.lookup(vectors, original=True), [row, row], 1e-6)


@pytest.mark.parametrize(
    ("header", "value", "message"),
    [(b"1 1\n", 1, "more data"), (b"9999999999 1\n", 1, "cut short"), (b"2 1\n", np.nan, "record 1.*NaN")],
)
def test_bad_word2vec_is_an_error(read, header, value, message):
    with pytest.raises(RecordioError, match=message):
        read(header + struct.pack("<2sf2sf", b"a ", 1, b"b ", value))


def test_fasttext_words_that_become_equal_keep_the_first_vector(read, caplog):
    data = fasttext([b"\xfe", b"b", b"\xff", b"c"], [[2, 0], [4, 0], [6, 0], [8, 0], [0, 2]], buckets=1)
    vectors = read(data, errors="replace")
    assert vectors.words == ["\ufffd", "b", "c"]
    assert_allclose(vectors.lookup([*vectors, "x"], original=True), [[1, 1], [2, 1], [4, 1], [0, 2]], 1e-6)
    assert "(record 2)" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: changed(data, 4, "i", 13), "version 13"),
        (lambda data: changed(changed(data, 64, "i", 2), 72, "i", 1), "classifier"),
        (lambda data: changed(data, 84, "q", 5), "pruned"),
        (lambda data: changed(data, 103, "B", 1), "quantized"),
        (lambda data: changed(data, 104, "q", 2**40), "not 1 x 2"),
        (lambda data: data[:52] + struct.pack("<ii", 2, 2) + data[52:], "floret"),
    ],
)
def test_fasttext_models_that_cannot_be_read_say_why(read, change, message):
    with pytest.raises(FormatError, match=message):
        read(change(fasttext([b"a"], [[1, 2]])))


SEEDS = [
    (TESTDATA / "embeddings" / "sample.fifu").read_bytes(),
    written(quantized()),
    written(Embeddings.from_chunks(ExplicitVocab(["a"], 1, 2, {"<b": 0, "c": 0}), FloatMatrix([[1], [2]]))),
    written(Embeddings.from_chunks(FloretVocab(1, 3, 2, 2, 7), FloatMatrix([[1], [2]]))),
    written(Embeddings(["a", "b"], [[1, 2], [3, 4]]), format="word2vec"),
    fasttext([b"a", b"</s>"], [[1, 2]] * 4, buckets=2),
]


@pytest.mark.parametrize("seed", SEEDS, ids=range(len(SEEDS)))
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_file_with_any_bytes_changed_works_or_gets_one_of_our_errors(seed, changes):
    for offset, byte in changes:
        seed = changed(seed, offset % len(seed), "B", byte)
    try:
        vectors = Embeddings.read(io.BytesIO(seed))
    except RecordioError:
        return
    assert vectors.lookup([*vectors, "bc"]).shape == (len(vectors) + 1, vectors.dims)
