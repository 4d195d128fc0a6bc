"""What any command may use. It imports little, so that those which read no records start quickly."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from ..errors import printable

if TYPE_CHECKING:
    from ..jobs.sources import Sources


class _Place(click.Path):
    """Completed by the shell, and checked by the library."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # as an unset variable gives, which must not pass for the default or for this folder
            self.fail("the name is empty", param, ctx)
        return value


PLACE = _Place(allow_dash=True, readable=False)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Print no progress and no summary.")


def summarise(text: str, quiet: bool, skipped: int = 0) -> None:
    """Say on standard error what a command has done."""
    if not quiet:
        click.echo(printable(text) + (f", {skipped:,} skipped" if skipped else ""), err=True)


def layout_lines(sources: "Sources") -> Iterator[str]:
    """The layouts that have been worked out since the last call, as the flags that would give the same."""
    layouts, sources.layouts = sources.layouts, {}
    for flags, name in layouts.items():
        yield printable(f"{name}: read as {flags}" if len(sources.places) > 1 else f"read as {flags}")
