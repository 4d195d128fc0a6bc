import click

from ..errors import UsageError
from ..jobs.pick import pick
from ..jobs.sources import Sources
from ..views.records import record_json, record_lines
from ._common import json_option, layout_lines
from ._options import on_error_option, reads_sources
from ._screen import current_screen, print_lines

FIRST_RECORDS = 3


@click.command("show", no_args_is_help=True)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"How many records. [default: {FIRST_RECORDS}, or 1 with --at]",
)
@click.option("--at", type=int, metavar="N", help="Start at this record. The first is 0, and the last -1.")
@click.option("--tree", is_flag=True, help="Draw sentences as dependency trees.")
@click.option("--raw", is_flag=True, help="Show protobuf fields by number, whatever the message.")
@click.option("--full", is_flag=True, help="Shorten nothing.")
@json_option
@reads_sources
@on_error_option
def command(
    sources: Sources, limit: int | None, at: int | None, tree: bool, raw: bool, full: bool, as_json: bool
) -> None:
    """Show a few records or sentences.

    Sentences are shown as tables or trees, Examples as features, and other payloads as text, protobuf fields
    or hex. With --json each record is one line, as in the jsonl format.

    \b
    Examples:
      recordio show train.conllu
      recordio show --at 17 --tree train@8.tfrecord
      recordio show -n 100 --json taxi@2.gz | jq .
    """
    if tree and (raw or as_json):
        raise UsageError("--tree goes with neither --raw nor --json")
    screen = current_screen(full)
    for shown, picked in enumerate(pick(sources, at or 0, limit or (FIRST_RECORDS if at is None else 1))):
        if as_json:
            print_lines([record_json(picked, raw)])
        else:
            layouts = [*layout_lines(sources)]
            print_lines([*[""] * (shown > 0), *layouts, *record_lines(picked, screen, tree, raw)])
