"""Lines that `split` and `shuffle` move as they are, in a format that reading and writing would change."""

from collections.abc import Iterator

from ..documents import DocumentFormat, Rendered, Source, TextBlock
from ..errors import ErrorHandler, RecordioError
from ..records import RecordBlock
from .destination import WriteSettings
from .inputs import Inputs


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
        is_same = (found.name, found.message) == (
            self.name,
            self.original.message,
        ) and not source.settings.steps
        for block in source.raw_blocks():
            index = 0
            for item in source.decode(block):
                if isinstance(item, RecordioError):
                    on_error(item)
                    index += 1
                elif not (is_same and isinstance(block, TextBlock)):
                    yield from self._converted(item, on_error)
                elif item.count:
                    yield _lines_in(block, index, index + item.count)
                    index += item.count

    def _converted(self, block: RecordBlock, on_error: ErrorHandler) -> Iterator[RecordBlock]:
        for item in self.original.render_block(block):
            if isinstance(item, RecordioError):
                on_error(item)
            elif item.size:
                yield RecordBlock.of(item.text.splitlines())


def blocks_to_move(inputs: Inputs, writing: WriteSettings) -> Iterator[RecordBlock]:
    """What to write, in any order, to a Destination whose settings come from `moving_lines`."""
    for source in inputs:
        if isinstance(writing.format, Lines):
            yield from writing.format.blocks_of(source, inputs.on_error)
        else:
            yield from inputs.blocks_of(source)


def moving_lines(inputs: Inputs, writing: WriteSettings) -> WriteSettings:
    """The settled `writing`, with Lines for its format if that is the first input's and nothing restyles it."""
    first, choice = inputs.first(), writing.format
    if first is None or not first.format.moves_as_lines or writing.options.keys() - {"message"}:
        return writing
    name = choice.lower() if isinstance(choice, str) else choice.name if isinstance(choice, type) else None
    if choice is first.format or name == first.format.name:
        return writing._replace(format=Lines(first.format), options={})
    return writing


def _lines_in(block: TextBlock, start: int, stop: int) -> RecordBlock:
    bounds = iter(block.bounds[2 * start : 2 * stop].tolist())
    return RecordBlock.of(block.data[left:right] for left, right in zip(bounds, bounds, strict=True))
