"""Inputs of any size, made by repeating real treebanks."""

from pathlib import Path

from .harness import REFERENCE

TREEBANKS = {
    "English": "en_ewt-ud-dev.conllu",
    "Japanese": "ja_gsd-ud-dev.conllu",
    "Hebrew": "he_iahltwiki-ud-test.conllu",
    "Finnish": "fi_tdt-ud-test.conllu",
    "Chinese": "zh_gsd-ud-test.conllu",
}


def treebank(language: str) -> Path:
    return REFERENCE / "ud" / TREEBANKS[language]


def repeated(content: bytes, megabytes: float, path: Path) -> Path:
    with path.open("wb") as out:
        for _ in range(max(1, round(megabytes * 1e6 / len(content)))):
            out.write(content)
    return path


def large_treebank(language: str, megabytes: float, folder: Path) -> Path:
    return repeated(treebank(language).read_bytes(), megabytes, folder / f"{language}-{megabytes}.conllu")
