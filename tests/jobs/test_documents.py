"""`split` and `shuffle` keep documents whole where they can, and never put a sentence under another's header."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recordio
from recordio.jobs import split
from support import Trickle, run


def corpus(sizes, first=0):
    """Each word names its document. A size of -n stands for n sentences in no document."""
    return "".join(
        f"# newdoc id = d{number}\n" * (size > 0 == at)
        + f"1\td{number * (size > 0)}\t{number}.{at}"
        + "\t_" * 7
        + "\n\n"
        for number, size in enumerate(sizes, first + 1)
        for at in range(abs(size))
    ).encode()


def read(path):
    """Each sentence's name and document, which must be the one whose header it is under."""
    found, header = [], "d0"
    for sentence in recordio.Dataset(path):
        headers = [
            line.partition(" = ")[2] or "d0" for line in sentence.comment if line.startswith("# newdoc")
        ]
        assert len(headers) <= 1
        header = headers[0] if headers else header
        assert sentence.token[0].word == header
        found.append((sentence.token[0].lemma, header))
    return found


def split_of(folder, *texts, name="{}.conllu", step=1 << 20, **options):
    sources = [Trickle(text, step) for text in texts]
    return [read(path) for path in recordio.split(sources, folder / name, overwrite=True, **options)]


def shared_documents(parts):
    documents = [{document for _, document in part} - {"d0"} for part in parts]
    return sum(map(len, documents)) - len(set().union(*documents))


def test_the_documents_of_a_real_treebank_stay_whole_and_come_near_the_shares(reference, tmp_path, caplog):
    source = reference / "ud/en_ewt-ud-dev.conllu"
    counts = recordio.split(source, tmp_path / "{}.conllu")

    def documents(path):
        with open(path, encoding="utf-8") as file:
            return file.read().split("# newdoc")

    assert [documents(path)[0] for path in counts] == [""] * 3
    assert sorted(text for path in counts for text in documents(path)[1:]) == sorted(documents(source)[1:])
    assert list(counts.values()) == pytest.approx([1600, 200, 200], abs=30)
    assert not caplog.messages


SIZES = st.lists(st.integers(1, 6), max_size=30).flatmap(lambda sizes: st.sampled_from([sizes, [-3, *sizes]]))


@given(SIZES, SIZES, st.sampled_from([None, "sentence"]), st.integers(100, 3000), st.integers(30, 500))
@settings(max_examples=25)
def test_a_split_has_every_sentence_once_under_its_own_header(tmp_path_factory, one, other, by, group, step):
    folder, texts = tmp_path_factory.mktemp("split"), (corpus(one), corpus(other, 100))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(split, "GROUP_SIZE", group)
        parts = split_of(folder, *texts, by=by)
        assert parts == split_of(folder, *texts, by=by, step=step)
    names = [name for part in parts for name, _ in part]
    assert len(set(names)) == len(names) == sum(map(abs, one + other))


@given(SIZES, SIZES, st.sampled_from(["document", "sentence"]), st.integers(300, 9000), st.integers(30, 500))
@settings(max_examples=25)
def test_a_shuffle_has_every_sentence_once_under_its_own_header(
    tmp_path_factory, one, other, by, memory, step
):
    path, texts = tmp_path_factory.mktemp("shuffle") / "a.tfrecord", (corpus([*one, 2]), corpus(other, 100))
    recordio.shuffle([Trickle(text, step) for text in texts], path, by=by, memory=memory)
    found = read(path)
    assert len(set(found)) == len(found) == sum(map(abs, one + other)) + 2
    recordio.shuffle(map(io.BytesIO, texts), path, by=by)
    assert read(path) == found


def test_a_shuffle_by_document_moves_each_one_unchanged(tmp_path):
    text = corpus([3, 1, 4, 1, 5, 9, 2, 6])
    shuffled = run("shuffle", "-", "--by", "document", "-o", "-", stdin=text).stdout
    assert shuffled != text
    assert sorted(shuffled.split(b"# newdoc")) == sorted(text.split(b"# newdoc"))


@pytest.mark.parametrize("name", ["{}.conllu", "{}.jsonl"])
def test_documents_are_whole_again_in_a_split_after_a_shuffle(tmp_path, name):
    recordio.shuffle(io.BytesIO(corpus([4] * 50)), tmp_path / name.format("all"))
    parts = split_of(tmp_path, (tmp_path / name.format("all")).read_bytes(), name=name)
    assert ([len(part) for part in parts], shared_documents(parts)) == ([160, 20, 20], 0)


@pytest.mark.parametrize("name", ["all@7.tfrecord", "all@7.tfrecord.gz"])
def test_a_document_that_spans_two_shards_is_one(tmp_path, name):
    text = corpus([9] * 30)
    recordio.convert(io.BytesIO(text), tmp_path / name)
    parts = [read(path) for path in recordio.split(tmp_path / name, tmp_path / "{}.conllu")]
    assert parts == split_of(tmp_path, text)
    recordio.shuffle(tmp_path / name, tmp_path / "a.conllu", by="document")
    assert sorted((tmp_path / "a.conllu").read_bytes().split(b"# newdoc")) == sorted(text.split(b"# newdoc"))


def test_a_shard_does_not_go_on_from_a_file_that_is_not_the_one_before_it(tmp_path):
    paths = [tmp_path / "a-00000-of-00001", tmp_path / "b-00001-of-00002"]
    recordio.convert(io.BytesIO(corpus([2, 2])), paths[0])
    recordio.convert(io.BytesIO(corpus([-3])), paths[1])
    assert recordio.Dataset(paths).document_starts().tolist() == [0, 2, 4, 7]
    recordio.shuffle(paths, tmp_path / "a.conllu")
    assert len(read(tmp_path / "a.conllu")) == 7


@pytest.mark.parametrize("picks", [slice(None), [0, 1, 5, 6, 2, 3, 4, 7]])
def test_added_datasets_do_not_run_their_documents_together(tmp_path, picks):
    (tmp_path / "a.conllu").write_bytes(corpus([2, 2]))
    (tmp_path / "b.conllu").write_bytes(corpus([-3, 1], 100))
    both = recordio.Dataset(tmp_path / "a.conllu") + recordio.Dataset(tmp_path / "b.conllu")
    recordio.convert(both[picks], tmp_path / "c.conllu")
    assert [name for name, _ in read(tmp_path / "c.conllu")] == [one.token[0].lemma for one in both[picks]]


def test_json_lines_whose_documents_start_late_get_their_headers(tmp_path):
    paths = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    recordio.convert(io.BytesIO(corpus([-5])), paths[0])
    recordio.convert(io.BytesIO(corpus([4] * 5)), paths[1])
    recordio.shuffle(paths, tmp_path / "c.jsonl")
    assert len(read(tmp_path / "c.jsonl")) == 25
    paths[0].write_text('{"text": "Moved as it is."}\n')
    with pytest.raises(recordio.UsageError, match=r"b\.jsonl: this marks documents"):
        recordio.shuffle(paths, tmp_path / "c.jsonl")


def test_docstart_lines_mark_documents_too(tmp_path):
    text = "".join("-DOCSTART- -X- -X- O\n\n" + f"d{number} NN B-NP O\n\n" * 3 for number in range(20))
    (tmp_path / "a.txt").write_text(text)
    parts = [open(path).read() for path in recordio.split(tmp_path / "a.txt", tmp_path / "{}.txt")]  # noqa: SIM115
    assert [part.count("-DOCSTART-") for part in parts] == [16, 2, 2]
    assert sorted("".join(parts).split("-DOCSTART-")) == sorted(text.split("-DOCSTART-"))


def test_too_few_documents_are_split_by_sentence_unless_asked_for(tmp_path, caplog):
    text = corpus([50, 50])
    parts = split_of(tmp_path, text)
    assert "2 whole documents cannot come near the shares, so this is a split by sentence" in caplog.text
    assert [len(part) for part in parts] == [80, 10, 10]
    assert parts == split_of(tmp_path, text, by="sentence")
    assert shared_documents(split_of(tmp_path, text, by="document")) == 0
    assert "the parts are far from their shares" in caplog.text


@pytest.mark.parametrize("job", [recordio.split, recordio.shuffle])
def test_asking_for_documents_where_none_is_marked_is_an_error(tmp_path, job):
    with pytest.raises(recordio.UsageError, match="no documents are marked"):
        job(io.BytesIO(corpus([-5])), tmp_path / "a.conllu", by="document")
    assert list(tmp_path.iterdir()) == []


ROWS = [{"n": n, "meta": {"author": f"a{n * 7 % 50}"}, "document": n % 50} for n in range(500)] + [{"n": -1}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS).encode()


@pytest.mark.parametrize("field", ["meta/author", "document"])
def test_rows_with_one_value_of_a_field_stay_together(tmp_path, monkeypatch, field):
    monkeypatch.setattr(split, "GROUP_SIZE", 5000)
    paths = recordio.split(io.BytesIO(LINES), tmp_path / "{}.jsonl", by=field)
    parts = [(tmp_path / path).read_bytes().splitlines() for path in paths]
    assert sorted(line for part in parts for line in part) == sorted(LINES.splitlines())
    assert [len({json.loads(line).get("document") for line in part} - {None}) for part in parts] == [40, 5, 5]


def test_a_field_that_no_row_has_is_an_error(tmp_path):
    with pytest.raises(recordio.UsageError, match="no record has the field 'autor'"):
        recordio.split(io.BytesIO(LINES), tmp_path / "{}.jsonl", by="autor")
    assert list(tmp_path.iterdir()) == []
