import io

import pytest

import recordio
from recordio.dataset.indexes import build_index
from recordio.index import write_sidecar
from support import TESTDATA
from support.messages import build
from support.records import converted, frame
from support.sentences import row


def tree(*heads):
    return "".join(row(number, head=str(head)) for number, head in enumerate(heads, 1)) + "\n"


TREES = (tree(2, 0) + tree(0, 0, 0) + tree(2, 1) + tree("_", "_") + tree(0, 3, 4, 3) + tree(1, 0)).encode()
CAUSES = [
    "the sentence has 3 roots",
    "the heads form a cycle through word 1",
    "the sentence has no root",
    "the heads form a cycle through word 3",
    "the heads form a cycle through word 1",
]


def test_every_bad_tree_is_listed_by_line_in_a_corpus_and_by_number_in_records():
    corpus, records = (recordio.verify(io.BytesIO(data)) for data in (TREES, converted(TREES)))
    assert [fault.cause for fault in corpus.faults] == [fault.cause for fault in records.faults] == CAUSES
    assert [fault.line for fault in corpus.faults] == [4, 8, 8, 14, 19]
    assert [fault.record for fault in records.faults] == [1, 2, 2, 4, 5]
    assert recordio.verify(io.BytesIO(converted(TREES)), checksums_only=True) == (6, [], 6)


def test_checksums_and_payloads_are_checked_to_the_end_of_every_file():
    good = recordio.Sentence(token=[{"word": "a"}]).SerializeToString()
    damaged = frame(good) + frame(good)[:-1] + b"?" + frame(b"\x1a\x03\x0a\x01\xff", b"\x1a\x01\x0a", good)
    result = recordio.verify(
        [io.BytesIO(b"%PDF-1.4 and so on"), io.BytesIO(damaged), TESTDATA / "sample.conllu"]
    )
    assert [fault.record for fault in result.faults] == [None, 1, 2, 3]
    assert result.records == 8


@pytest.mark.parametrize(
    "fields",
    [
        {"comment": ["??"]},
        {"boundary_before": ["??"]},
        {"boundary_after": ["??"]},
        {"multiword_token": [{"token": {"word": "??"}}]},
        {"empty_node": [{"token": {"columns": {"a": "??"}}}]},
        {"token": [{"chunk": "??"}]},
        {"token": [{"argument": ["a", "??"]}]},
        {"token": [{"columns": {"a": "b", "c": "??"}}]},
        {"token": [{"columns": {"??": "a"}}]},
        {"token": [{"morphology": {"attribute": [{"name": "a", "value": "??"}]}}]},
    ],
    ids=str,
)
def test_any_string_that_is_not_utf8_is_a_fault_of_its_sentence_alone(fields):
    good = build(recordio.Sentence, **{"token": [{"word": "a"}], **fields}).SerializeToString()
    (fault,) = recordio.verify(io.BytesIO(frame(good.replace(b"??", b"\xff\xfe"), good))).faults
    assert fault.record == 0
    assert "not UTF-8" in fault.cause


def test_an_example_that_does_not_parse_is_a_fault():
    example = build(
        recordio.Example, features={"feature": {"a": {"int64_list": {"value": [1]}}}}
    ).SerializeToString()
    assert [fault.record for fault in recordio.verify(io.BytesIO(frame(example, example[:-1]))).faults] == [1]


@pytest.mark.compiled_only
@pytest.mark.parametrize("change", ["cut between records", "swap in the middle"])
def test_a_file_that_differs_from_its_index_is_a_fault(tmp_path, change):
    payloads = [b"%05d" % number for number in range(20_000)]
    path = tmp_path / "a"
    path.write_bytes(frame(*payloads))
    write_sidecar(str(path), build_index(str(path)))
    assert recordio.verify(path).faults == []
    payloads[1000:1002] = [] if change.startswith("cut") else payloads[1001:999:-1]
    path.write_bytes(frame(*payloads))
    (fault,) = recordio.verify(path).faults
    assert "recordio index" in fault.cause


@pytest.mark.compiled_only
def test_real_files_have_no_faults_but_the_known_ones(reference):
    assert recordio.verify([f"{reference}/ud/*.conllu", f"{reference}/tfrecord/*.gz"]).faults == []
    faults = recordio.verify([reference / "conll/set.hr.test.conll"] * 20, jobs=3).faults
    assert len(faults) == 20 * 96  # 95 sentences with several roots, and one cycle
    assert [fault.line for fault in faults] == 20 * sorted(fault.line for fault in faults[:96])
