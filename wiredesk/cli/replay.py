"""The command that publishes an archive."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from . import options as opt

if TYPE_CHECKING:
    from schemas.settings import Settings


@opt.with_settings(opt.READING, opt.BROKER)
def replay(
    settings: "Settings",
    files: opt.Files,
    lane: Annotated[opt.LaneName, Option(help="The live lane feeds whoever reads live news.")] = opt.LaneName.replay,
    speed: opt.Speed = None,
    max_gap: opt.MaxGap = None,
    since: opt.Since = None,
    until: opt.Until = None,
    resume: Annotated[str | None, Option(help="Send what this run has yet to send.", metavar="RUN_ID")] = None,
    wait: Annotated[bool, Option("--wait", help="End only once the last record is out.")] = False,
    sort: Annotated[bool, Option(help="--no-sort sends each story as it is read, as an endless pipe needs.")] = True,
    format_name: opt.Format = None,
) -> None:
    """Publish files to a running deployment in order of time, and print the run's id."""
    from schemas.topics import Topics
    from stream.feeds.files import Inputs
    from stream.replay.publish import publish, wait_until_out
    from stream.replay.runs import Run, new_run_id
    from stream.runtime.errors import CannotRun
    from stream.runtime.kafka import Cluster
    from stream.runtime.topics import TopicAdmin

    from .report import Report
    from .timing import rhythm_of, selection

    if not sort and (since or until):
        raise CannotRun("--from and --to need the sort")
    inputs, rhythm = Inputs(files, settings, format_name), rhythm_of(speed, max_gap)
    items = selection(inputs, sort, since, until, settings.timezone)
    run = Run(Cluster.connect(settings), Topics.of(settings.prefix, lane.value), resume or new_run_id())
    TopicAdmin(run.cluster).require(run.topics.raw)
    if resume:
        run.recall()
    print(run.id, flush=True)
    with Report(inputs, "published", items) as report:
        if sort and inputs.total_bytes is None:
            report.say("nothing is sent until the pipe ends: for an endless one, give --no-sort")
        try:
            publish(items, run, rhythm, report.count)
        except BaseException:
            if report.done or resume:
                report.say(f"to go on, give the same command with --resume {run.id}")
            raise
        report.others["already out"] = run.resumed
        if wait:
            wait_until_out(run, report.backlog)
            for letter in run.pipeline_letters():
                report.count(letter)
    raise typer.Exit(1 if report.rejected else 0)
