"""Naming files that were given by mistake."""

import re

_SIGNATURES = {
    rb"version https://git-lfs": "a Git LFS pointer; `git lfs pull` fetches the file that it stands for",
    rb"(?i)(\xef\xbb\xbf)?\s*(<!doctype html|<html[\s>])": "an HTML page; was the download's address that of a page?",
    rb"%PDF-\d": "a PDF document; extract its text first",
    rb"PK\x03\x04": "a ZIP archive or an office document; unpack it, or save it as UTF-8 text",
    rb"\xd0\xcf\x11\xe0": "an office document; save it as UTF-8 text",
    rb"\{\\rtf1": "an RTF document; save it as UTF-8 text",
    rb"(?s).{257}ustar(\x0000|  \x00)": "a tar archive; unpack it first",
    rb"PAR1\x15": "a Parquet file",
    rb"FiFu\0\0\0\0": "a finalfusion file, which `recordio embeddings` reads",
    rb"\xff\xfe\0\0|\0\0\xfe\xff": "UTF-32 text; give --encoding utf-32",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text; give --encoding utf-16",
    rb"([\t-~]\0){6}": "UTF-16 text; give --encoding utf-16-le",
    rb"(\0[\t-~]){6}": "UTF-16 text; give --encoding utf-16-be",
}


def name_foreign_content(head: bytes) -> str | None:
    """What a file that starts with `head` is and what to do with it, if it is a well-known kind of non-corpus."""
    return next((name for pattern, name in _SIGNATURES.items() if re.match(pattern, head)), None)


def looks_like_text(head: bytes) -> bool:
    """The length of any real record has a zero byte, and text has none."""
    return (
        len(head) >= 4 and b"\0" not in head[:8] and "\ufffd" not in head[:64].decode(errors="replace")[:-1]
    )
