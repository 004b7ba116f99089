"""The commands that turn files into enriched records."""

import contextlib
from typing import TYPE_CHECKING

import typer

from . import options as opt

if TYPE_CHECKING:  # Imports wait until a command runs, so that --help is quick.
    from schemas.settings import Settings


@opt.with_settings(opt.READING, opt.BROKER, opt.REDIS, opt.CHOICES, opt.TUNING)
def run(
    settings: "Settings",
    files: opt.Files,
    output: opt.Output = None,
    dead: opt.Dead = None,
    table: opt.Table = None,
    format_name: opt.Format = None,
) -> None:
    """Send files through the whole pipeline: Kafka, an agent, a worker and Redis.

    Without --kafka and --redis it starts its own servers. On a real broker it uses throwaway topics.
    """
    from stream.feeds.files import Inputs
    from wiredesk.local.run import run

    from .output import write_outcomes

    inputs = Inputs(files, settings, format_name)
    with contextlib.closing(run(inputs, settings)) as outcomes:
        raise typer.Exit(write_outcomes(outcomes, inputs, output, dead, table))


@opt.with_settings(opt.READING, opt.CHOICES, opt.TUNING)
def summarize(
    settings: "Settings",
    files: opt.Files,
    output: opt.Output = None,
    dead: opt.Dead = None,
    table: opt.Table = None,
    format_name: opt.Format = None,
) -> None:
    """Write the same records as `run`, in one process with no broker and no cache."""
    from stream.feeds.files import Inputs

    from .output import write_outcomes

    inputs = Inputs(files, settings, format_name)

    from wiredesk.local.summarize import summarize

    with contextlib.closing(summarize(inputs, settings)) as outcomes:
        raise typer.Exit(write_outcomes(outcomes, inputs, output, dead, table))
