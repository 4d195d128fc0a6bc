import pytest

import recordio
from recordio import Example, Sentence, SequenceExample
from support.descriptors import Read
from support.messages import build
from support.records import converted, frame
from support.sentences import read, written

FEATURES = {"feature": {"a": {"bytes_list": {"value": [b"\xff\n\n"]}}, "b": {"float_list": {"value": [0.1]}}}}


@pytest.mark.parametrize(
    "message",
    [
        Sentence(text="a\n\n\u2028é", token=[{"word": "a", "columns": {"X": "y"}}]),
        build(Example, features=FEATURES),
        build(SequenceExample, context=FEATURES),
    ],
)
def test_the_message_is_told_from_the_text_and_an_empty_one_is_kept(message):
    messages = [message, type(message)(), message]
    assert read(written(*messages, format="prototext"), None) == messages


def test_comments_alone_are_no_message():
    assert read('# proto-message: Read\n\none_string: "a"\n', "prototext", message=Read) == [
        Read(one_string="a")
    ]


def test_unknown_fields_are_reported_as_dropped(caplog):
    assert (
        converted(frame(b"\x28\x01\xa0\x06\x07"), to_format="prototext", message=Read) == b"one_int32: 1\n\n"
    )
    assert "left out: unknown fields" in caplog.text


def test_records_of_no_known_message_name_the_flags():
    with pytest.raises(recordio.UsageError, match="--descriptor-set and --message"):
        converted(frame(b"\xff\xff"), to_format="prototext")


@pytest.mark.parametrize("depth", [150, 50_000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(recordio.FormatError, match="line 1: messages are nested more deeply"):
        read("mate {" * depth + "}" * depth, "prototext", message=Read)
