"""The commands that turn files into enriched records."""

import contextlib

import typer

from . import options as opt


def run(
    context: typer.Context,
    files: opt.Files,
    output: opt.Output = None,
    dead: opt.Dead = None,
    table: opt.Table = None,
    format_name: opt.Format = None,
    kafka: opt.Kafka = None,
    redis: opt.Redis = None,
    prefix: opt.Prefix = None,
    model: opt.Model = None,
    device: opt.Device = None,
    beams: opt.Beams = None,
    extractor: opt.Extractor = None,
    k: opt.K = None,
    config: opt.Config = None,
) -> None:
    """Send files through the whole pipeline: Kafka, an agent, a worker and Redis.

    Without --kafka and --redis it starts its own servers. On a real broker it uses throwaway topics.
    """
    from stream.feeds.files import Inputs
    from wiredesk.local.run import run

    from .configuration import load_settings
    from .output import write_outcomes

    inputs = Inputs(files, format_name)
    with contextlib.closing(run(inputs, load_settings(context.params))) as outcomes:
        raise typer.Exit(write_outcomes(outcomes, inputs, output, dead, table))


def summarize(
    context: typer.Context,
    files: opt.Files,
    output: opt.Output = None,
    dead: opt.Dead = None,
    table: opt.Table = None,
    format_name: opt.Format = None,
    model: opt.Model = None,
    device: opt.Device = None,
    beams: opt.Beams = None,
    extractor: opt.Extractor = None,
    k: opt.K = None,
    config: opt.Config = None,
) -> None:
    """Write the same records as `run`, in one process with no broker and no cache."""
    from stream.feeds.files import Inputs

    from .configuration import load_settings
    from .output import write_outcomes

    inputs, settings = Inputs(files, format_name), load_settings(context.params)

    from wiredesk.local.summarize import summarize

    with contextlib.closing(summarize(inputs, settings)) as outcomes:
        raise typer.Exit(write_outcomes(outcomes, inputs, output, dead, table))
