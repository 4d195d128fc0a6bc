import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from recordio import Embeddings, FormatError, UsageError
from recordio.embeddings import ExplicitVocab, FloatMatrix, FloretVocab, Norms, SimpleVocab, convert


@pytest.fixture
def vectors():
    """The unknown word "ab" is the sum of two n-grams, (3, 0) + (0, 4)."""
    vocab = ExplicitVocab(["east", "north"], 2, 2, {"<a": 0, "b>": 1})
    return Embeddings.from_chunks(vocab, FloatMatrix([[1, 0], [0, 1], [3, 0], [0, 4]]), Norms([2, 7]))


def test_a_known_word_has_its_row_and_norm(vectors):
    assert "north" in vectors
    assert vectors["north"].tolist() == [0, 1]
    assert vectors.embedding("north").original.tolist() == [0, 7]


def test_an_unknown_word_is_the_sum_of_its_ngrams_at_length_one(vectors):
    assert "ab" not in vectors
    assert_allclose(vectors["ab"], [0.6, 0.8])
    assert vectors.embedding("ab").norm == 5


@pytest.mark.parametrize("word", ["xyz", "", "\ud800"])
def test_a_word_without_ngrams_is_absent(vectors, word):
    assert vectors.get(word) is None
    with pytest.raises(KeyError):
        vectors[word]


def test_a_batch_mixes_known_unknown_and_absent_words(vectors):
    rows = vectors.lookup(["xyz", "ab", "east"], original=True)
    assert rows.dtype == np.float32
    assert_allclose(rows, [[0, 0], [3, 4], [2, 0]])
    assert vectors.find(["xyz", "ab", "east"]).present.tolist() == [False, True, True]
    assert vectors.lookup([]).shape == (0, 2)


def test_packed_words_need_no_strings(vectors):
    text = np.frombuffer(b"..eastab", np.uint8)
    assert_allclose(vectors.lookup_packed(text, [2, 6, 6, 8]), [[1, 0], [0, 0], [0.6, 0.8]])
    with pytest.raises(UsageError, match="word 1"):
        vectors.lookup_packed(text, [2, 6, 9])


def test_one_string_is_not_taken_for_a_list_of_letters(vectors):
    with pytest.raises(UsageError, match="list of words"):
        vectors.lookup("east")


def test_changing_a_result_or_the_source_array_changes_nothing_else():
    source = np.float32([[3, 4]])
    vectors = Embeddings(["a"], source)
    vectors["a"][:] = 0
    assert source.tolist() == [[3, 4]]
    assert_allclose(vectors["a"], [0.6, 0.8])


@pytest.mark.parametrize("rows", [[1, 2], [[1], [2], [3]], [["a"], ["b"]]])
def test_an_array_that_does_not_fit_the_words_is_refused(rows):
    with pytest.raises(UsageError, match="2 words need"):
        Embeddings(["a", "b"], rows)


def test_tiny_and_huge_vectors_keep_their_direction():
    vectors = Embeddings(["a", "b"], [[3e-30, 4e-30], [3e30, 4e30]])
    assert_allclose(vectors.lookup(vectors), [[0.6, 0.8]] * 2, 1e-6)


@pytest.mark.parametrize("name", ["a.fifu", "a.vec", "a.w2v.gz"])
def test_no_words_at_all_make_a_file_that_opens(tmp_path, name):
    Embeddings([], np.empty((0, 3))).write(tmp_path / name)
    vectors = Embeddings.read(tmp_path / name, mmap=True)
    assert vectors.lookup(["a"]).tolist() == [[0, 0, 0]]
    assert vectors.similar([1, 0, 0]) == []


@pytest.mark.parametrize(
    ("reserved", "rows"), [(2, [[0, 0], [0, 0], [0, 1]]), (0, [[1, 0], [0.6, 0.8], [0, 1]])]
)
def test_initial_weights_are_zero_for_reserved_ids_only(vectors, reserved, rows):
    vocabulary = type("Terms", (list,), {"reserved": reserved})(["east", "ab", "north"])
    assert_allclose(vectors.matrix_for(vocabulary), rows)


def test_neighbours_come_best_first_without_the_word_itself(vectors):
    assert vectors.similar("east") == [("north", 0)]
    assert vectors.similar("ab") == [("north", pytest.approx(0.8)), ("east", pytest.approx(0.6))]
    assert vectors.similar([0, 9], exclude=["north", "xyz"]) == [("east", 0)]


@pytest.mark.parametrize("count", [1, 10, 50, 3000])
def test_neighbours_among_many_words_are_exact(count):
    angles = np.random.default_rng(0).permutation(2000) / 1000 + 0.5
    rows = np.stack([np.cos(angles), np.sin(angles)], 1) * np.arange(1, 2001)[:, None]
    vectors = Embeddings.from_chunks(SimpleVocab(map(str, range(2000))), FloatMatrix(rows))
    assert [int(word) for word, _ in vectors.similar([1, 0], count)] == angles.argsort()[:count].tolist()


def test_a_subset_keeps_the_order_of_known_words_and_adds_the_composed(vectors):
    subset = vectors.subset({"north", "xyz", "ab", "east"})
    assert subset.words == ["east", "north", "ab"]
    assert_allclose(subset.lookup([*subset, "ax"], original=True), [[2, 0], [0, 7], [3, 4], [0, 0]])


def test_an_export_says_what_it_drops(vectors, tmp_path, caplog):
    vectors.write(tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "east 2 0\nnorth 0 7\n"
    assert "no place for the n-gram vectors" in caplog.text
    with pytest.raises(FormatError, match="all n-grams"):
        Embeddings.from_chunks(FloretVocab(3, 3, 1, 1, 0), FloatMatrix([[1]])).write(tmp_path / "b.txt")


def test_embeddings_in_memory_pickle_whole(vectors):
    vectors["ab"]
    assert_allclose(pickle.loads(pickle.dumps(vectors)).lookup(["ab", "east"]), [[0.6, 0.8], [1, 0]])


def test_mapped_embeddings_pickle_by_path_and_notice_a_changed_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Embeddings(["a"], np.ones((1, 1024))).write("a.fifu")
    pickled = pickle.dumps(Embeddings.read("a.fifu", mmap=True))
    monkeypatch.chdir("/")
    assert len(pickled) < 1024
    assert pickle.loads(pickled)["a"][0] == 1 / 32
    Embeddings(["b"], [[1]]).write(tmp_path / "a.fifu")
    with pytest.raises(FormatError, match="has changed"):
        pickle.loads(pickled)


def test_writing_leaves_a_callers_private_map_as_it_is(tmp_path):
    np.zeros(4096, np.float32).tofile(tmp_path / "raw")
    rows = np.memmap(tmp_path / "raw", np.float32, "c", shape=(1, 4096))
    rows[:] = 1
    Embeddings.from_chunks(SimpleVocab(["a"]), FloatMatrix(rows)).write(tmp_path / "a.fifu")
    assert rows.all()


def test_converting_a_file_onto_itself_is_refused(vectors, tmp_path):
    vectors.write(tmp_path / "a.fifu")
    with pytest.raises(UsageError, match="also the output"):
        convert(tmp_path / "a.fifu", tmp_path / "a.fifu")


@pytest.mark.compiled_only
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_converting_and_mapping_keep_the_matrix_out_of_memory(tmp_path):
    Embeddings(map(str, range(25_000)), np.ones((25_000, 1024), np.float32)).write(tmp_path / "a.w2v")
    script = """
from recordio.embeddings import Embeddings, convert
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
before = peak()
convert("a.w2v", "a.fifu")
convert("a.fifu", "a.vec")
convert("a.vec", "a.fifu")
assert Embeddings.read("a.fifu", mmap=True)["24999"][0] == 1 / 32
print(peak() - before)
"""
    kilobytes = int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert kilobytes < 40_000  # the matrix has 100,000
    assert sorted(os.listdir(tmp_path)) == ["a.fifu", "a.vec", "a.w2v"]
    for path in tmp_path.iterdir():
        path.unlink()
