"""Telling what an input is from its content and name."""

from collections.abc import Iterable

from ..errors import FormatError, warn
from ..kernels.records.framing import HEADER_SIZE, claimed_length
from ..streams import Input
from ..streams.content import name_foreign_content
from .format import DocumentFormat
from .registry import local_formats, plug_in_formats
from .sample import SAMPLE_SIZE, Confidence, Sample, has_extension

RECORD_EXTENSIONS = (".tfrecord", ".tfrecords", ".tfrec", ".tfr", ".records", ".rio")


def holds_records(source: Input) -> bool:
    """True for damaged records too, whose reader then says what is wrong."""
    head = source.peek(HEADER_SIZE)
    if claimed_length(head, 0) is not None:
        return True
    if name_foreign_content(source.peek(min(source.available, 512))):
        return False
    return b"\0" in head[:8] or (len(head) < 4 and has_extension(source.name, RECORD_EXTENSIONS))


def recognise_format(source: Input) -> type[DocumentFormat]:
    """Waits for 64 KiB or the end, unless a pipe has paused and a format is certain already."""
    while source.available < SAMPLE_SIZE:
        before = source.available
        if source.is_idle():
            arrived = source.peek(before).rpartition(b"\n")[0]  # half a row could pass for another format's
            confidence, best = _most_confident(local_formats(), Sample(source.name, arrived + b"\n", False))
            if confidence == Confidence.CERTAIN and best is not None:
                return best
        if len(source.peek(before + 1)) == before:
            break
    data = source.peek(SAMPLE_SIZE)
    sample = Sample(source.name, data, whole=len(data) < SAMPLE_SIZE)
    if content := name_foreign_content(data):
        raise FormatError(f"this is no corpus but {content}", source.name)
    confidence, best = _most_confident(local_formats(), sample)
    if confidence < Confidence.NAMED:
        rival_confidence, rival = _most_confident(plug_in_formats(), sample)
        if rival_confidence > confidence:
            confidence, best = rival_confidence, rival
    if confidence == Confidence.POSSIBLE:
        from .tables import refuse_table

        refuse_table(sample)
    if best is None:
        raise FormatError(
            "this is neither text nor a TFRecord file; if it is, say so with --from", source.name
        )
    return best


def _most_confident(
    formats: Iterable[type[DocumentFormat]], sample: Sample
) -> tuple[Confidence, type[DocumentFormat] | None]:
    best: tuple[Confidence, type[DocumentFormat] | None] = Confidence.NO, None
    for candidate in formats:
        try:
            confidence = Confidence(candidate.recognise(sample))
        except Exception as error:  # a faulty plug-in must not take the other formats with it
            warn(f"the format {candidate.name} fails to look at {sample.name}: {error!r}")
            continue
        if confidence > best[0]:
            best = confidence, candidate
        if confidence == Confidence.CERTAIN:
            break
    return best
