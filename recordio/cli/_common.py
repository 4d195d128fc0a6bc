"""What any command may use. It imports little, so that those which read no records start quickly."""

import click

from ..errors import printable

PLACE = click.Path(allow_dash=True, readable=False)  # completed by the shell, and checked by the library

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Print no progress and no summary.")


def summarise(text: str, quiet: bool, skipped: int = 0) -> None:
    """Say on standard error what a command has done."""
    if not quiet:
        click.echo(printable(text) + (f", {skipped:,} skipped" if skipped else ""), err=True)
