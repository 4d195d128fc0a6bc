import gzip
import io
from pathlib import Path

import pytest

import recordio
from recordio.documents import Source
from support import TESTDATA
from support.records import converted

SAMPLE = (TESTDATA / "sample.conllu").read_bytes()
UNNAMED = b"".join(line for line in SAMPLE.splitlines(True) if b"sent_id" not in line)
ODD_ONES = {
    "compressed": gzip.compress(UNNAMED),
    "records": converted(UNNAMED),
    "empty": b"",
    "blank": b"\n\n",
    "other columns": b"# global.columns = ID FORM X:Y\n1\ta\tb\n\n",
    "text": b"Just one line.\n",
    "large": UNNAMED * 60,
    "damaged": UNNAMED + b"1\tshort\n\n" + UNNAMED,
}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outcome(source):
    output, losses = io.BytesIO(), []
    recordio.convert(source, output, to_format="tfrecord", on_error=losses.append)
    return output.getvalue(), [*map(str, losses)]


@pytest.mark.parametrize("odd", ODD_ONES)
def test_files_in_a_run_give_what_each_gives_alone(odd):
    paths = [f"in{number}" for number in range(6)]
    for path in paths:
        Path(path).write_bytes(ODD_ONES[odd] if path == "in2" else UNNAMED)
    records, losses = zip(*map(outcome, paths), strict=True)
    assert outcome(paths) == (b"".join(records), [loss for some in losses for loss in some])


def test_only_the_first_of_a_run_is_opened_as_a_source(monkeypatch):
    opened, init = [], Source.__init__
    monkeypatch.setattr(Source, "__init__", lambda *given: opened.append(given[1]) or init(*given))
    for name in "abc":
        Path(name).write_bytes(UNNAMED)
    assert recordio.convert(["a", "b", "c"], "out.tfrecord").records == 12
    assert opened == ["a"]
    assert [sentence.docid for sentence in recordio.ProtoRecordReader("out.tfrecord")][3:5] == ["a:3", "b:0"]


def test_a_file_of_another_kind_is_refused_by_its_name():
    Path("a").write_bytes(b"One line.\n")
    Path("b").write_bytes(b"<!doctype html>\n<p>Not found\n")
    with pytest.raises(recordio.FormatError, match=r"^b: .*HTML"):
        recordio.convert(["a", "b"], "out.tfrecord")
