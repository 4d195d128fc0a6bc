"""Builds what each mode needs, and starts a campaign in it."""

import os
import subprocess
import sys

import click

from .modes import MODES, ROOT, build_sanitized, environment


@click.command()
@click.argument("targets", nargs=-1)
@click.option("--mode", "modes", type=click.Choice(MODES), multiple=True, default=MODES, show_default=True)
@click.option("--seconds", default=120, show_default=True, help="CPU time for each target in each mode.")
@click.option("--jobs", default=os.cpu_count(), show_default=True, help="Targets at a time.")
def main(targets: tuple[str, ...], modes: tuple[str, ...], seconds: int, jobs: int) -> None:
    """Fuzz TARGETS, or all. The exit status is 1 if anything is found."""
    if "sanitized" in modes:
        build_sanitized(jobs)
    statuses = [
        subprocess.call(
            [sys.executable, "-m", "fuzz.campaign", mode, str(seconds), str(jobs), *targets],
            cwd=ROOT,
            env=environment(mode),
        )
        for mode in modes
    ]
    sys.exit(any(statuses))


main()
