"""The commands that inspect and retry dead letters."""

import sys
from collections import Counter
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from . import options as opt

if TYPE_CHECKING:
    from schemas.records import DeadLetter
    from schemas.settings import Settings

app = typer.Typer(help="Inspect and retry dead letters.", no_args_is_help=True, rich_markup_mode=None)


class ReasonName(StrEnum):
    undecodable = "undecodable"
    invalid = "invalid"
    too_large = "too_large"
    embargoed = "embargoed"
    failed = "failed"
    undelivered = "undelivered"


Reasons = Annotated[list[ReasonName] | None, Option("--reason", help="Only these. Repeat it for several.")]
Ids = Annotated[list[str] | None, Option("--id", help="Only this letter. Repeat it for several.")]


@app.command("list")
@opt.with_settings(opt.BROKER)
def list_letters(
    settings: "Settings",
    lane: opt.LaneName = opt.LaneName.live,
    reasons: Reasons = None,
    ids: Ids = None,
    show_embargoed: opt.ShowEmbargoed = False,
    table: opt.Table = None,
) -> None:
    """Show the dead letters that no redrive has settled."""
    from schemas.topics import Topics
    from stream.redrive import open_letters
    from stream.runtime.kafka import Cluster

    from .output import LetterWriter

    writer = LetterWriter(sys.stdout.isatty() if table is None else table, show_embargoed)
    for letter in open_letters(Cluster.connect(settings), Topics.of(settings.prefix, lane.value)):
        if _is_wanted(letter, reasons, ids):
            writer.write(letter)


@app.command()
@opt.with_settings(opt.BROKER, opt.READING)
def redrive(
    settings: "Settings",
    lane: opt.LaneName = opt.LaneName.live,
    reasons: Reasons = None,
    ids: Ids = None,
    force: Annotated[bool, Option("--force", help="Also those too old to be checked for a withdrawal.")] = False,
) -> None:
    """Send the dead letters that can now be read, and the embargoed ones that are due, back to the raw topic.

    A story that has been withdrawn or superseded meanwhile is settled without being sent.
    An alert that a webhook did not take is sent to it again, unless it has been retracted.
    """
    import json

    from schemas.topics import Topics
    from stream.redrive import redrive
    from stream.runtime.kafka import Cluster

    cluster, topics = Cluster.connect(settings), Topics.of(settings.prefix, lane.value)
    totals = Counter({"released": 0})
    for letter, outcome, detail in redrive(cluster, topics, settings, lambda one: _is_wanted(one, reasons, ids), force):
        totals[outcome] += 1
        print(json.dumps({"id": letter.id, "reason": letter.reason, "outcome": outcome, "detail": detail}), flush=True)
    print(", ".join(f"{count:,} {outcome}" for outcome, count in totals.items()), file=sys.stderr)
    raise typer.Exit(1 if totals["still bad"] or totals["unverified"] else 0)


def _is_wanted(letter: "DeadLetter", reasons: list[ReasonName] | None, ids: list[str] | None) -> bool:
    return (not reasons or letter.reason in reasons) and (not ids or letter.id in ids)
