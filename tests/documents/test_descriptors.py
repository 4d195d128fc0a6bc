import io

import pytest

import recordio
from recordio.documents import load_message
from support import run
from support.descriptors import FILES, Read
from support.records import frame

RECORDS = frame(Read(one_string="é", strand=-1, many_int64=[1]).SerializeToString(), b"")


@pytest.mark.parametrize(
    ("to", "text"),
    [
        ((), '{"one_string":"é","many_int64":["1"],"strand":"MINUS"}\n{}\n'),
        (("--to", "prototext"), 'one_string: "é"\nmany_int64: 1\nstrand: MINUS\n\n# empty\n\n'),
    ],
)
def test_any_message_converts_to_text_and_back(tmp_path, to, text):
    (tmp_path / "lab.pb").write_bytes(FILES.SerializeToString())
    command = ("convert", "-", "--descriptor-set", tmp_path / "lab.pb", "--message", "lab.Read")
    assert run(*command, *to, stdin=RECORDS).stdout.decode() == text
    assert run(*command, stdin=text.encode()).stdout == RECORDS


def test_a_record_that_is_not_the_named_message_is_refused():
    with pytest.raises(recordio.FormatError, match=r"record 2, .*no Read"):
        recordio.convert(io.BytesIO(RECORDS + frame(b"\x0a\xff")), io.BytesIO(), message=Read)


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(recordio.UsageError, match=r"no message 'Read'; it has lab\.Read"):
        load_message("Read", io.BytesIO(FILES.SerializeToString()))
    assert "--descriptor-set" in run("convert", "-", "--message", "lab.Read", status=2).message
    assert "--message" in run("convert", "-", "--descriptor-set", "lab.pb", status=2).message


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'syntax = "proto3";\n', "no descriptor set.*protoc"),
        (type(FILES)(file=FILES.file[:1]).SerializeToString(), r"lacks the imported file strand\.proto"),
        (FILES.SerializeToString().replace(b".lab.Strand", b".lab.Absent"), "not a valid descriptor"),
    ],
    ids=["source", "no imports", "dangling name"],
)
def test_a_bad_descriptor_set_is_named(data, cause):
    with pytest.raises(recordio.FormatError, match=cause):
        load_message("lab.Read", io.BytesIO(data))
