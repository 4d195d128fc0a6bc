import click

from ..jobs.destination import WriteSettings
from ..jobs.inputs import Inputs
from ._options import Size, on_error_option, reads_inputs
from ._output import counted, quiet_option, seed_option, to_option, writes_output
from ._progress import progress_bar


@click.command("shuffle", no_args_is_help=True)
@seed_option
@click.option(
    "--memory", type=Size(), default="512M", show_default=True, help="Beyond this, records wait on disk."
)
@to_option
@writes_output()
@reads_inputs
@on_error_option
@quiet_option
def command(inputs: Inputs, output: str, writing: WriteSettings, seed: int, memory: int, quiet: bool) -> None:
    """Put records or sentences in a random order.

    Every order is equally likely, and the data may be larger than memory. The output has the input's format,
    unless --to or its name says otherwise.

    \b
    Examples:
      recordio shuffle 'train-*.tfrecord' -o shuffled@8.tfrecord --seed 1
    """
    from ..jobs.shuffle import shuffle_inputs

    with progress_bar(inputs, wanted=not quiet and output != "-"):
        count = shuffle_inputs(inputs, output, writing, seed, memory)
    if not quiet:
        click.echo(f"{counted(count)} shuffled", err=True)
