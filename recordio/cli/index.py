import click

from ..errors import printable
from ..jobs.index import INDEX_FORMATS, Indexed, index_files
from ..jobs.inputs import Inputs
from ._options import jobs_option, reads_inputs


@click.command("index", no_args_is_help=True)
@click.option(
    "--format",
    "index_format",
    type=click.Choice(INDEX_FORMATS, case_sensitive=False),
    default="rioidx",
    show_default=True,
    help="dali is the text index that DALI and the tfrecord package read.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(allow_dash=True, readable=False),
    help="Where a DALI index goes. [default: x.tfindex for x.tfrecord]",
)
@reads_inputs
@jobs_option
@click.option("-q", "--quiet", is_flag=True, help="Print no summary.")
def command(inputs: Inputs, index_format: str, output: str | None, jobs: int | None, quiet: bool) -> None:
    """Write an index beside each file.

    A Dataset builds and caches its own index. FILE.rioidx travels with the data, spares every other machine
    that pass, and shows if the file has been cut short.

    \b
    Examples:
      recordio index train@8.tfrecord
      recordio index train.conllu
      recordio index --format dali train.tfrecord -o train.idx
    """

    def report(indexed: Indexed) -> None:
        if not quiet:
            name = "standard output" if indexed.name == "-" else printable(indexed.name)
            click.echo(f"{name}: {indexed.records:,} record{'s' * (indexed.records != 1)}", err=True)

    index_files(
        inputs.places, inputs.settings, index_format=index_format, output=output, jobs=jobs, report=report
    )
