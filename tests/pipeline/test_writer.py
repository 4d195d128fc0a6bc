from concurrent.futures import ThreadPoolExecutor

import pytest

import recordio


def sentence(word):
    return recordio.Sentence(token=[{"word": word}])


@pytest.mark.parametrize("name", ["conllu", "sentence-prototext"])
def test_a_sentence_that_the_encoding_lacks_raises_at_its_write_and_takes_no_other_along(tmp_path, name):
    with recordio.TextWriter(tmp_path / "a", name, encoding="latin-1") as writer:
        writer.write(sentence("café"))
        with pytest.raises(recordio.FormatError, match="record 1: latin-1 has no '猫'"):
            writer.write(sentence("猫"))
        writer.write(sentence("thé"))
    read = recordio.TextReader(tmp_path / "a", name, encoding="latin-1")
    assert [one.token[0].word for one in read] == ["café", "thé"]


@pytest.mark.compiled_only
def test_threads_may_share_a_text_writer(tmp_path):
    words = [f"{number:04}" * 2000 for number in range(1000)]
    with recordio.TextWriter(tmp_path / "a.conllu.gz") as writer, ThreadPoolExecutor(4) as pool:
        list(pool.map(writer.write, map(sentence, words)))
    is_complete = sorted(one.token[0].word for one in recordio.TextReader(tmp_path / "a.conllu.gz")) == words
    assert is_complete
