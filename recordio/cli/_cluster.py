"""The option that runs a command on a Dask cluster."""

import functools
from typing import Any

import click

from ._options import Command


def runs_on_cluster(command: Command) -> Command:
    """Add --scheduler, and pass the command a client of it as `executor`, or None."""

    @click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://host:8786.")
    @functools.wraps(command)
    def with_executor(scheduler: str | None, **arguments: Any) -> None:
        if scheduler is None:
            return command(executor=None, **arguments)
        from ..dask import connect

        with connect(scheduler) as client:
            return command(executor=client, **arguments)

    return with_executor
