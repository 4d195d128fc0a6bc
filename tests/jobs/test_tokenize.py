import gzip
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import recordio
from support import TESTDATA, run
from support.tokenizers import ids, write_letter_tokenizer

ROWS = [
    {"id": 0.1, "text": "The ferry.", "meta": {"url": "a", "tags": ["x", None]}},
    {"id": 0.2, "text": "", "meta": {"url": "b", "tags": []}},
    {"id": 0.3, "text": "on [SEP]", "meta": {"url": "c"}},
]
IDS = [ids("[CLS] the ferry . [SEP]"), ids("[CLS] [SEP]"), ids("[CLS] o ##n [ s ##e ##p ] [SEP]")]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


@pytest.fixture
def tokenized(tmp_path):
    def read(source, name="ids.tfrecord", end_token="[SEP]", **options):
        tokenizer = write_letter_tokenizer(tmp_path)
        recordio.tokenize(source, tmp_path / name, tokenizer, end_token=end_token, **options)
        return list(recordio.Dataset(tmp_path / name, message=dict))

    return read


def test_each_row_gets_the_tokenizers_ids_and_control_text_stays_text(tokenized):
    assert tokenized(io.BytesIO(lines(ROWS))) == [{"input_ids": one} for one in IDS]


def test_an_end_token_that_the_tokenizer_does_not_add_is_added(tokenized):
    assert tokenized(io.BytesIO(lines(ROWS)), end_token=".") == [{"input_ids": one + ids(".")} for one in IDS]


def test_fields_go_along_unchanged(tokenized):
    found = tokenized(io.BytesIO(lines(ROWS)), fields="id,meta")
    assert found == [
        {"id": row["id"], "meta": row["meta"], "input_ids": one} for row, one in zip(ROWS, IDS, strict=True)
    ]


def test_a_nested_field_may_have_the_text(tokenized):
    found = tokenized(io.BytesIO(lines(ROWS)), field="meta/url")
    assert [row["input_ids"][1:-1] for row in found] == [ids("a"), ids("b"), ids("c")]


def test_corpora_and_their_records_give_their_text(tokenized, tmp_path):
    assert tokenized(io.BytesIO(b"the ferry\n")) == [{"input_ids": ids("[CLS] the ferry [SEP]")}]
    recordio.convert(TESTDATA / "sample.conllu", tmp_path / "a.tfrecord")
    first, *others = tokenized(tmp_path / "a.tfrecord", fields=["docid"])
    assert (first["docid"], first["input_ids"][:3], len(others)) == ("harbour-1", ids("[CLS] the ferry"), 3)


def test_a_row_without_text_is_an_error_that_can_be_skipped(tokenized):
    text = lines([ROWS[0], {"id": 1.5, "body": "x"}, ROWS[2], {"id": 2.5, "text": None}])
    with pytest.raises(recordio.FormatError, match=r"record 1: .*'text' is missing.*--field.*body"):
        tokenized(io.BytesIO(text))
    faults = []
    assert tokenized(io.BytesIO(text), on_error=faults.append) == [
        {"input_ids": IDS[0]},
        {"input_ids": IDS[2]},
    ]
    assert [fault.record for fault in faults] == [1, 3]


@pytest.mark.parametrize("on_executor", [False, True])
def test_shards_get_indexes_with_their_token_counts(tokenized, tmp_path, on_executor):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(lines(ROWS * 20)))
    with ThreadPoolExecutor(2) as pool:
        found = tokenized(
            [tmp_path / "a.jsonl.gz"] * 2, "ids@2.tfrecord", executor=pool if on_executor else None
        )
    assert found == [{"input_ids": one} for one in IDS * 40]
    assert len(list(tmp_path.glob("ids-*.tfrecord.rioidx"))) == 2
    assert recordio.Dataset(tmp_path / "ids@2.tfrecord", None).token_counts().tolist() == [5, 2, 9] * 40


def test_the_command_asks_for_an_end_token_and_works_in_a_pipe(tmp_path):
    command = "tokenize", "-", "--tokenizer", write_letter_tokenizer(tmp_path)
    assert "such as '[SEP]' with --end-token" in run(*command, stdin=lines(ROWS), status=2).message
    result = run(*command, "--end-token", "[SEP]", "--fields", "meta/url", stdin=lines(ROWS))
    assert result.message == "3 documents tokenized\n"
    first = run("convert", "-", stdin=result.stdout).stdout.splitlines()[0]
    assert json.loads(first) == {"meta": {"url": "a"}, "input_ids": IDS[0]}
