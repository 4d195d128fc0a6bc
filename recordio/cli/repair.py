import click

from ..documents import ReadSettings
from ..documents.registry import RECORDS
from ..jobs.convert import convert_inputs
from ..jobs.destination import WriteSettings
from ..jobs.inputs import Inputs
from ._options import Size
from ._output import counted, quiet_option, writes_output
from ._progress import progress_bar


@click.command("repair", no_args_is_help=True)
@click.argument(
    "paths", metavar="INPUT...", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False)
)
@writes_output()
@click.option(
    "--max-record-size", type=Size(), default="2G", show_default=True, help="Leave out larger records."
)
@quiet_option
def command(
    paths: tuple[str, ...], output: str, writing: WriteSettings, max_record_size: int, quiet: bool
) -> None:
    """Copy every intact record out of damaged record files.

    Each range of bytes that is lost is reported. The inputs are left as they are.

    \b
    Examples:
      recordio repair damaged.tfrecord -o saved.tfrecord
    """
    inputs = Inputs(paths, ReadSettings(RECORDS, on_error="skip", max_record_size=max_record_size))
    with progress_bar(inputs, wanted=not quiet):
        result = convert_inputs(inputs, output, writing._replace(format=RECORDS))
    if not quiet:
        click.echo(f"{counted(result.records)} saved, {counted(result.skipped, 'loss')}", err=True)
