"""Checking files: every checksum, the index, the payloads, and the trees."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from ..documents import ReadSettings, Source, TextBlock
from ..documents.faults import writing_error
from ..documents.source import Piece
from ..errors import CorruptRecordError, ErrorHandler, FormatError, RecordioError, TruncatedError, UsageError
from ..index import RECORDS, load_sidecar, load_sidecar_unchecked
from ..kernels.base.memory import Fault
from ..kernels.stats.trees import SentenceChecker
from ..records import RecordBlock
from ..records.messages import kind_of_block, parse_messages
from ..storage import Sources, name_of
from ..storage.sources import is_file
from ..streams.workers import Workers
from .inputs import Inputs


class Verified(NamedTuple):
    records: int
    faults: list[RecordioError]
    unparsed: int  # records whose payloads were not looked into


def verify(
    source: Sources, *, checksums_only: bool = False, jobs: int | None = None, **reading: Any
) -> Verified:
    """Find every fault in record files or corpora. Other keywords are those for reading of `convert`."""
    faults: list[RecordioError] = []
    result = verify_inputs(Inputs.of(source, **reading), faults.append, checksums_only, jobs)
    return result._replace(faults=faults)


def verify_inputs(inputs: Inputs, report: ErrorHandler, checksums_only: bool, jobs: int | None) -> Verified:
    """Faults go to `report` as they are found, in order."""
    inputs.settings = inputs.settings._replace(on_error=report)
    records = unparsed = 0
    with Workers(jobs) as workers:
        for place in inputs.places:
            check = _Check(inputs.settings, report, checksums_only)
            try:
                with inputs.open(place) as source:
                    check.run(source, workers)
            except UsageError:
                raise
            except RecordioError as error:  # it ends this file, and the others are still worth checking
                workers.drain()
                report(error)
            records += check.records
            unparsed += 0 if check.kind in _PARSED else check.records
    return Verified(records, [], unparsed)


_PARSED = ("Sentence", "Example", "SequenceExample", "given")


class _Check:
    """The checking of one input."""

    def __init__(self, settings: ReadSettings, report: ErrorHandler, checksums_only: bool) -> None:
        self.records = 0
        self.kind = "other" if checksums_only else "undecided"
        self._report = report
        self._message: Any = settings.message
        self._is_whole = True

    def run(self, source: Source, workers: Workers) -> None:
        if source.format is not None and self.kind == "undecided":
            self.kind = "Sentence" if source.format.kind == "Sentence" else "given"
        for piece in source.pieces():
            if isinstance(piece, RecordBlock) and piece.count and self.kind == "undecided":
                self.kind = "given" if self._message else kind_of_block(piece)
            task = partial(self._faults_of, source, piece)
            if isinstance(piece, RecordBlock) and self.kind not in _PARSED:
                self.records += piece.count
            elif source.format is None or source.format.threaded:
                workers.submit(task, self._take)
            else:
                self._take(task())
        workers.drain()
        if source.input.file.path is not None and is_file(source.input.file.path):
            self._check_index(source.input.file.path)

    def _take(self, result: tuple[int, list[RecordioError]]) -> None:
        self.records += result[0]
        for fault in result[1]:
            self._is_whole &= not isinstance(fault, CorruptRecordError | TruncatedError)
            self._report(fault)

    def _faults_of(self, source: Source, piece: Piece) -> tuple[int, list[RecordioError]]:
        count = 0
        faults: list[RecordioError] = []
        text = piece if isinstance(piece, TextBlock) and source.format and source.format.threaded else None
        for block in source.decode(piece):
            if isinstance(block, RecordioError):
                faults.append(block)
                continue
            count += block.count
            if self.kind == "Sentence":
                for index, fault in _sentence_faults(block):
                    text = text and text.numbered()
                    faults.append(
                        text.blame(block.first - text.first + index, 0, fault)
                        if text
                        else block.blame(index, fault)
                    )
            elif source.format is None:
                for _ in parse_messages(block, self._message or _example_class(self.kind), faults.append):
                    pass
        return count, faults

    def _check_index(self, path: str) -> None:
        index = load_sidecar(path) if self._is_whole else load_sidecar_unchecked(path)
        if index is None or index.facts.format != RECORDS or not self._is_whole:
            return
        from ..dataset.indexes import build_index

        actual = build_index(path)
        if actual.facts.digest != index.facts.digest or actual.columns["bounds"] != index.columns["bounds"]:
            cause = "its .rioidx describes other records; if it was changed on purpose, run `recordio index` on it"
            raise CorruptRecordError(cause, name_of(path))


def _example_class(kind: str) -> Any:
    from ..protos import example_pb2

    return getattr(example_pb2, kind)


def _sentence_faults(block: RecordBlock) -> Iterator[tuple[int, RecordioError]]:
    checker = SentenceChecker()
    while checker.index < block.count:
        try:
            checker.run(block.data)
        except Fault as fault:
            index = checker.index - 1
            if fault.kind != "tree":
                yield index, writing_error(fault, "a corpus")
                continue
            if fault.position >= 0:
                yield index, FormatError(f"the heads form a cycle through word {fault.position + 1}")
            if fault.detail != 1:
                yield (
                    index,
                    FormatError(f"the sentence has {f'{fault.detail} roots' if fault.detail else 'no root'}"),
                )
