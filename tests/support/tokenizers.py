"""A small tokenizer.json whose ids can be worked out by eye."""

import json

SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
LETTERS = "abcdefghijklmnopqrstuvwxyz"
TOKENS = (*SPECIAL, *LETTERS, *(f"##{letter}" for letter in LETTERS), "[", "]", ".", "the", "ferry")
PAD, UNK, CLS, SEP = range(len(SPECIAL))


def ids(tokens):
    return [TOKENS.index(token) for token in tokens.split()]


def added_tokens(special):
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return [
        {"id": number, "content": token, "special": True, **flags} for number, token in enumerate(special)
    ]


def write_letter_tokenizer(folder, **changes):
    """Lower-case WordPiece that spells out every word but `the` and `ferry`, and frames a text as BERT does."""
    definition = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": added_tokens(SPECIAL),
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", CLS], "sep": ["[SEP]", SEP]},
        "decoder": None,
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: number for number, token in enumerate(TOKENS)},
        },
    }
    path = folder / "tokenizer.json"
    path.write_text(json.dumps(definition | changes))
    return path
