"""Lines that `split` and `shuffle` move as they are, in a format that reading and writing would change."""

from collections.abc import Iterator

from ..documents import DocumentFormat, Rendered, Source, TextBlock
from ..errors import ErrorHandler, RecordioError
from ..records import RecordBlock


class Lines(DocumentFormat):
    """Each payload is a line of the `original` format."""

    def __init__(self, original: DocumentFormat) -> None:
        super().__init__()
        self.original = original
        self.name = original.name  # type: ignore[misc]

    def render_block(self, block: RecordBlock) -> Iterator[Rendered]:
        yield Rendered(b"\n".join([*block.payloads(), b""]), block.count)

    def blocks_of(self, source: Source, on_error: ErrorHandler) -> Iterator[RecordBlock]:
        """The lines that parse. An input of another format or message is converted."""
        found = source.format
        is_same = found is not None and (found.name, found.message) == (self.name, self.original.message)
        for piece in source.pieces():
            index = 0
            for item in source.decode(piece):
                if isinstance(item, RecordioError):
                    on_error(item)
                    index += 1
                elif not (is_same and isinstance(piece, TextBlock)):
                    yield from self._converted(item, on_error)
                elif item.count:
                    yield _lines_in(piece, index, index + item.count)
                    index += item.count

    def _converted(self, block: RecordBlock, on_error: ErrorHandler) -> Iterator[RecordBlock]:
        for item in self.original.render_block(block):
            if isinstance(item, RecordioError):
                on_error(item)
            elif item.size:
                yield RecordBlock.of(item.text.splitlines())


def _lines_in(block: TextBlock, start: int, stop: int) -> RecordBlock:
    bounds = iter(block.bounds[2 * start : 2 * stop].tolist())
    return RecordBlock.of(block.data[left:right] for left, right in zip(bounds, bounds, strict=True))
