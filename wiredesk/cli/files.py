"""The commands that turn files into enriched records."""

import contextlib
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as opt

if TYPE_CHECKING:  # Imports wait until a command runs, so that --help is quick.
    from collections.abc import Generator

    from schemas.records import DeadLetter, Enriched
    from schemas.settings import Settings


@opt.with_settings(opt.READING, opt.BROKER, opt.REDIS, opt.CHOICES, opt.TUNING, opt.SYMBOLS, opt.RULES, opt.CONSOLE)
def run(
    settings: "Settings",
    files: opt.Files,
    output: opt.Output = None,
    dead: opt.Dead = None,
    table: opt.Table = None,
    show_embargoed: opt.ShowEmbargoed = False,
    speed: opt.Speed = None,
    max_gap: opt.MaxGap = None,
    since: opt.Since = None,
    until: opt.Until = None,
    format_name: opt.Format = None,
    console: Annotated[bool, typer.Option("--console", help="Show the run in a browser, until Ctrl-C.")] = False,
) -> None:
    """Send files through the whole pipeline: Kafka, an agent, a worker and Redis.

    Without --kafka and --redis it starts its own servers. On a real broker it uses throwaway topics.
    Stories go in input order or, with --speed, --from or --to, in order of time.
    """
    from stream.feeds.files import Inputs
    from wiredesk.local.deployment import deploy
    from wiredesk.local.run import run, run_on

    from .output import check_targets, write_outcomes
    from .timing import rhythm_of, selection

    inputs, rhythm = Inputs(files, settings, format_name), rhythm_of(speed, max_gap)
    items = selection(inputs, bool(speed), since, until, settings.timezone)
    timed = map(rhythm.wait_for, items)

    def write(outcomes: "Generator[Enriched | DeadLetter, None, None]") -> int:
        with contextlib.closing(outcomes):
            return write_outcomes(outcomes, inputs, output, dead, table, show_embargoed, items)

    if not console:
        if settings.rules:
            _say("the rules are not used: add --console to see their alerts, or try `wiredesk alerts`")
        raise typer.Exit(write(run(timed, settings)))

    from wiredesk.console.address import console_url

    check_targets([path for path in (output, dead) if path], inputs)
    with deploy(settings, lambda: _say(f"the console is at {console_url(settings)}")) as deployment:
        status = write(run_on(deployment, timed))
        with contextlib.suppress(KeyboardInterrupt):
            if deployment.console:
                _say(f"the console stays at {console_url(settings)} until Ctrl-C")
            deployment.keep_serving()
    raise typer.Exit(status)


@opt.with_settings(opt.READING, opt.CHOICES, opt.TUNING, opt.SYMBOLS)
def summarize(
    settings: "Settings",
    files: opt.Files,
    output: opt.Output = None,
    dead: opt.Dead = None,
    table: opt.Table = None,
    show_embargoed: opt.ShowEmbargoed = False,
    format_name: opt.Format = None,
) -> None:
    """Write the same records as `run`, in one process with no broker and no cache."""
    from stream.feeds.files import Inputs

    from .output import write_outcomes

    inputs = Inputs(files, settings, format_name)

    from wiredesk.local.summarize import summarize

    with contextlib.closing(summarize(inputs, settings)) as outcomes:
        raise typer.Exit(write_outcomes(outcomes, inputs, output, dead, table, show_embargoed))


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
