"""CI runs these with tokenizers 0.23 and with 1.x."""

import json
import pickle
from itertools import pairwise

import pytest
import tokenizers

from recordio import FormatError, UsageError
from recordio.tokenizer import load_tokenizer
from support.tokenizers import CLS, PAD, SEP, UNK, added_tokens, ids, write_letter_tokenizer


def lists(pieces):
    return [pieces.ids[start:end].tolist() for start, end in pairwise(pieces.splits)]


def test_a_file_a_folder_an_object_and_a_pickle_agree(tmp_path):
    path = write_letter_tokenizer(tmp_path)
    loaded = tokenizers.Tokenizer.from_file(str(path))
    compiled = loaded.compile() if hasattr(loaded, "compile") else loaded
    for choice in (path, str(tmp_path), loaded, compiled, pickle.loads(pickle.dumps(load_tokenizer(path)))):
        tokenizer = load_tokenizer(choice)
        assert lists(tokenizer.encode(["The ferry is.", ""])) == [ids("the ferry i ##s ."), []]
        assert (tokenizer.prefix, tokenizer.suffix) == ([CLS], [SEP])
        assert (tokenizer.padding_id, tokenizer.unknown_id, tokenizer.end_id) == (PAD, UNK, None)
        assert tokenizer.max_length is None
        assert lists(tokenizer.encode([])) == []


def test_the_configuration_beside_a_file_names_the_end_and_the_limit(tmp_path):
    settings = {"eos_token": {"content": "[SEP]"}, "model_max_length": 128}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    tokenizer = load_tokenizer(write_letter_tokenizer(tmp_path))
    assert (tokenizer.end_id, tokenizer.max_length) == (SEP, 128)


def test_stored_padding_and_truncation_have_no_effect_and_a_given_object_keeps_them(tmp_path):
    truncation = {"direction": "Right", "max_length": 3, "strategy": "LongestFirst", "stride": 0}
    padding = {"strategy": {"Fixed": 9}, "direction": "Left", "pad_to_multiple_of": None}
    padding |= {"pad_id": PAD, "pad_type_id": 0, "pad_token": "[PAD]"}
    path = write_letter_tokenizer(tmp_path, truncation=truncation, padding=padding)
    given = tokenizers.Tokenizer.from_file(str(path))
    for choice in (path, given):
        assert lists(load_tokenizer(choice).encode(["a", "the " * 99])) == [ids("a"), ids("the " * 99)]
    assert given.truncation is not None
    assert given.padding is not None


def test_every_word_has_a_piece_and_none_is_a_control_token(tmp_path):
    words = load_tokenizer(write_letter_tokenizer(tmp_path)).encode_words(["\u200b", "[SEP]", "", "no", "東"])
    assert lists(words) == [[UNK], ids("[ s ##e ##p ]"), [UNK], ids("n ##o"), [UNK]]


def test_a_control_token_in_the_models_own_vocabulary_stays_text(tmp_path):
    tokens = ["<unk>", "</s>", "▁", "<", "/", "s", ">", "u", "n", "k"]
    path = write_letter_tokenizer(
        tmp_path,
        added_tokens=added_tokens(tokens[:2]),
        normalizer=None,
        pre_tokenizer={"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
        post_processor=None,
        model={"type": "Unigram", "unk_id": 0, "vocab": [[token, -1.0] for token in tokens]},
    )
    tokenizer = load_tokenizer(path)
    assert tokenizer.end_id == 1
    expected = [[2, 5], [2, 5, 3, 4, 5, 6], [2, 0], [2, 3, 7, 8, 9, 6]]
    assert lists(tokenizer.encode(["s", "s</s>", "x", "<unk>"])) == expected


def test_what_is_no_tokenizer_is_refused(tmp_path):
    with pytest.raises(UsageError, match="not int"):
        load_tokenizer(3)
    with pytest.raises(FileNotFoundError):
        load_tokenizer(tmp_path / "tokenizer.json")
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n")
    with pytest.raises(FormatError, match=r"vocab\.txt: tokenizers .* cannot read this as a tokenizer\.json"):
        load_tokenizer(tmp_path / "vocab.txt")
