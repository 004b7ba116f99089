"""The commands that run, feed and watch a deployment on a real broker."""

import contextlib
import itertools
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as opt

if TYPE_CHECKING:  # Imports wait until a command runs, so that --help is quick.
    from schemas.settings import Settings


class RoleName(StrEnum):
    agents = "agents"
    worker = "worker"


@opt.with_settings(opt.BROKER, opt.REDIS, opt.CHOICES, opt.TUNING, opt.SERVING, opt.READING)
def serve(
    settings: "Settings",
    roles: Annotated[list[RoleName] | None, typer.Argument(help="Default: all.", metavar="[agents] [worker]")] = None,
) -> None:
    """Run the agents, a worker, or both, until stopped. Needs --kafka."""
    from wiredesk.local.serve import serve

    from .configuration import required_cluster

    with contextlib.suppress(KeyboardInterrupt):
        serve(settings, required_cluster(settings), [role.value for role in roles or RoleName])


@opt.with_settings(opt.READING, opt.BROKER)
def replay(
    settings: "Settings",
    files: opt.Files,
    lane: Annotated[
        opt.LaneName, typer.Option(help="The live lane feeds whoever reads live news.")
    ] = opt.LaneName.replay,
    format_name: opt.Format = None,
) -> None:
    """Publish files to a running deployment, and print the run's id."""
    from schemas.topics import Topics
    from stream.feeds.files import Inputs
    from stream.replay import new_run_id, replay
    from stream.runtime.topics import TopicAdmin

    from .configuration import required_cluster
    from .output import Report

    inputs, run_id = Inputs(files, settings, format_name), new_run_id()
    cluster, topics = required_cluster(settings), Topics.of(settings.prefix, lane.value)
    TopicAdmin(cluster).require(topics.raw)
    print(run_id, flush=True)
    with Report(inputs, "published") as report:
        replay(inputs, cluster, topics, run_id, report.count)
    raise typer.Exit(1 if report.rejected else 0)


@opt.with_settings(opt.BROKER)
def tail(
    settings: "Settings",
    lane: opt.LaneName = opt.LaneName.live,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Begin with the oldest record that is kept.")
    ] = False,
    run_id: Annotated[str | None, typer.Option(help="Only this replay's records, from the start.")] = None,
    count: Annotated[int | None, typer.Option("--count", "-n", min=0, help="End after this many records.")] = None,
    table: opt.Table = None,
) -> None:
    """Follow a lane's enriched records."""
    from schemas.topics import Topics
    from stream.runtime.follow import enriched_records

    from .configuration import required_cluster
    from .output import RecordWriter

    topics = Topics.of(settings.prefix, lane.value)
    writer = RecordWriter(sys.stdout.isatty() if table is None else table)
    records = enriched_records(required_cluster(settings), topics, from_start or bool(run_id))
    with contextlib.closing(records), contextlib.suppress(KeyboardInterrupt):
        for record in itertools.islice((record for record in records if run_id in (None, record.run_id)), count):
            writer.write(record)
