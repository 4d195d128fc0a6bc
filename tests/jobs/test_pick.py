import io

import pytest

import recordio
from recordio.dataset import build_index
from recordio.index.sidecar import write_sidecar
from recordio.jobs.pick import pick
from recordio.jobs.sources import Sources
from support import Trickle
from support.records import frame
from support.sentences import row

PAYLOADS = [b"%d" % number for number in range(10)]


def picked(source, start, limit=1):
    return [(one.number, *one.record.payloads()) for one in pick(Sources.of(source), start, limit)]


@pytest.mark.parametrize("start", range(-10, 10))
def test_records_are_numbered_across_inputs_as_in_a_list(start):
    sources = [Trickle(frame(*PAYLOADS[:4]), 30), io.BytesIO(), Trickle(frame(*PAYLOADS[4:]), 30)]
    assert picked(sources, start, 3) == list(enumerate(PAYLOADS))[start:][:3]


@pytest.mark.parametrize("start", [10, -11])
def test_a_number_out_of_range_is_an_error_that_gives_the_range(start):
    with pytest.raises(recordio.RecordioError, match=f"no record {start}: .* numbered 0 to 9"):
        picked(io.BytesIO(frame(*PAYLOADS)), start)


def test_only_the_wanted_sentences_are_parsed_and_keep_their_docids():
    text = f"{row(1)}\n{row(1, head='x')}\n{row(1, 'last')}\n".encode()
    ((_, payload),) = picked(io.BytesIO(text), 2)
    assert recordio.Sentence.FromString(payload).docid.endswith(":2")
    with pytest.raises(recordio.FormatError, match="line 3"):
        picked(io.BytesIO(text), 1)


def test_an_index_leads_past_damage(tmp_path):
    path = tmp_path / "a.tfrecord"
    path.write_bytes(frame(*[b"." * 5000] * 400, b"damaged", *[b"." * 5000] * 700, b"last"))
    write_sidecar(str(path), build_index(str(path)))
    path.write_bytes(path.read_bytes().replace(b"damaged", b"dameged"))
    assert picked(path, -1) == [(1101, b"last")]


def test_an_indexed_corpus_gives_the_same_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr("recordio.jobs.pick.WORTH_AN_INDEX", 0)
    path = tmp_path / "a.conllu"
    path.write_text("".join(f"{row(1, word)}\n" for word in "abcde"))
    scanned = picked(path, 3, 5)
    write_sidecar(str(path), build_index(str(path)))
    assert picked(path, 3, 5) == scanned
    assert [number for number, _ in scanned] == [3, 4]
