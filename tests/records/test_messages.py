import io
import pickle

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

import recordio
from recordio import Example, ProtoRecordReader, ProtoRecordWriter, Sentence, SequenceExample, Token
from support import TESTDATA
from support.records import frame


def stored(message):
    out = io.BytesIO()
    with ProtoRecordWriter(out, type(message)) as writer:
        writer.write(message)
    (result,) = ProtoRecordReader(io.BytesIO(out.getvalue()), type(message))
    return result


def spans(sentence):
    return [(token.start, token.end) for token in sentence.token]


def test_words_are_enough_to_write_and_the_message_is_left_alone():
    sentence = Sentence(token=[Token(word="Zoé", misc="SpaceAfter=No"), Token(word="!"), Token(word="Hi")])
    result = stored(sentence)
    assert (result.text, spans(result)) == ("Zoé! Hi", [(0, 3), (4, 4), (6, 7)])
    assert not sentence.HasField("text")


def test_offsets_are_found_in_a_given_text_and_given_ones_stay():
    tokens = [Token(word="a"), Token(word="b", start=7, end=7), Token(word="absent")]
    assert spans(stored(Sentence(text="  a b, b", token=tokens))) == [(2, 2), (7, 7), (5, 4)]


@pytest.mark.parametrize(
    "message", [Timestamp(seconds=5), Example(), Sentence(), Sentence(docid="\nx"), Sentence(text="a")]
)
def test_any_message_comes_back(message):
    assert stored(message) == message


def test_messages_pickle():
    sentence = Sentence(token=[Token(word="Hi")])
    assert pickle.loads(pickle.dumps(sentence)) == sentence


def test_a_message_of_another_class_is_refused():
    with (
        pytest.raises(recordio.UsageError, match="Sentence messages, not Example"),
        ProtoRecordWriter(io.BytesIO()) as out,
    ):
        out.write(Example())


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("tfrecord/torchdata-example.tfrecord", "is an Example"),
        ("tfrecord/tfx-taxi-00001-of-00002.gz", "is an Example"),
        ("tfrecord/torchdata-sequence_example.tfrecord", "is a SequenceExample"),
        ("tfrecord/nucleus-test_reads.fastq.tfrecord", "is no Sentence"),
        ("tfrecord/magenta-iterator_test.tfrecord", "is no Sentence"),
        ("syntaxnet/small/prefix-table", "is no Sentence"),
    ],
)
def test_other_records_read_as_sentences_raise(reference, name, found):
    with pytest.raises(recordio.FormatError, match=f"record 0, byte 0: this record {found}"):
        next(ProtoRecordReader(reference / name))


def test_real_examples_are_read(reference):
    penguins = list(ProtoRecordReader(reference / "tfrecord/tfx-penguin-00000-of-00001.gz", Example))
    assert (len(penguins), len(penguins[0].features.feature)) == (234, 5)
    assert len(list(ProtoRecordReader(reference / "tfrecord/tfx-sequence-eval.gz", SequenceExample))) == 4500


def test_skip_drops_only_the_record_that_does_not_parse():
    losses = []
    data = frame(
        Sentence(text="a").SerializeToString(), b"\x1a\x01\xff", Sentence(text="b").SerializeToString()
    )
    assert [each.text for each in ProtoRecordReader(io.BytesIO(data), on_error=losses.append)] == ["a", "b"]
    assert [(loss.record, loss.offset) for loss in losses] == [(1, 19)]


@pytest.mark.parametrize("name", ["sentences-v1.tfrecord", "sentences-v1.tfrecord.gz"])
def test_records_stored_by_the_first_release_still_give_their_corpus(name):
    out = io.BytesIO()
    recordio.convert(TESTDATA / "records" / name, out)
    assert out.getvalue() == (TESTDATA / "sample.conllu").read_bytes()
