"""The commands that run and watch a deployment on a real broker."""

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
    console = "console"


@opt.with_settings(
    opt.BROKER, opt.REDIS, opt.CHOICES, opt.TUNING, opt.SERVING, opt.RULES, opt.SYMBOLS, opt.CONSOLE, opt.READING
)
def serve(
    settings: "Settings",
    roles: Annotated[
        list[RoleName] | None, typer.Argument(help="Default: all.", metavar="[agents] [worker] [console]")
    ] = None,
) -> None:
    """Run the agents, a worker and the console, or some of them, until stopped. Needs --kafka."""
    from wiredesk.local.serve import serve

    with contextlib.suppress(KeyboardInterrupt):
        serve(settings, [role.value for role in roles or RoleName])


@opt.with_settings(opt.BROKER)
def tail(
    settings: "Settings",
    lane: Annotated[opt.LaneName | None, typer.Option(help="Default: replay with --run-id, else live.")] = None,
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
    from stream.runtime.kafka import Cluster

    from .output import RecordWriter

    topics = Topics.of(settings.prefix, lane.value if lane else "replay" if run_id else "live")
    writer = RecordWriter(sys.stdout.isatty() if table is None else table)
    records = enriched_records(Cluster.connect(settings), topics, from_start or bool(run_id))
    with contextlib.closing(records), contextlib.suppress(KeyboardInterrupt):
        for record in itertools.islice((record for record in records if run_id in (None, record.run_id)), count):
            writer.write(record)


@opt.with_settings(opt.BROKER)
def status(settings: "Settings", table: opt.Table = None) -> None:
    """Show each lane's lag, its agents and workers, and when it last had input and output."""
    import rich
    from rich.table import Table

    from schemas.topics import LANES, Topics
    from stream.runtime.kafka import Cluster
    from stream.runtime.status import lane_status
    from stream.runtime.topics import TopicAdmin

    admin = TopicAdmin(Cluster.connect(settings))
    lanes = [lane_status(admin, Topics.of(settings.prefix, lane)) for lane in LANES]
    if not (sys.stdout.isatty() if table is None else table):
        print(*(lane.model_dump_json() for lane in lanes), sep="\n")
        return
    shown = Table("lane", "role", "lag", "host: partitions", "last", box=None)
    for lane in lanes:
        ends = ("input", lane.last_input_at), ("output", lane.last_output_at)
        for (name, role), (end, time) in zip(lane.roles.items(), ends, strict=True):
            members = "\n".join(f"{one.host}: {len(one.partitions)} of {lane.partitions}" for one in role.members)
            last = f"{end} {time:%Y-%m-%d %H:%M:%S} UTC" if time else f"no {end}"
            shown.add_row(lane.lane, name, f"{role.lag:,}", members or "none", last)
    rich.print(shown)
