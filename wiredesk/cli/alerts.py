"""The command that tries alert rules on enriched records."""

import contextlib
import itertools
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from . import options as opt


def alerts(
    rules: Annotated[Path, typer.Argument(help="The alert rules, as TOML.")],
    file: Annotated[
        Path, typer.Argument(help="Enriched records, in any order; - for standard input.", allow_dash=True)
    ],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write the alerts here, as JSON Lines.")] = None,
    as_received: Annotated[
        bool,
        typer.Option("--as-received", help="Judge max_age by when each record was received, as the live lane does."),
    ] = False,
    table: opt.Table = None,
) -> None:
    """Try alert rules on enriched records, in order of story time. It needs no broker, and calls no webhook."""
    from schemas.settings import Settings
    from stream.alerts.backtest import Backtest
    from stream.alerts.matcher import Matcher
    from stream.feeds.files import Inputs
    from stream.text.cleaning import clean_line
    from stream.watched import load

    from .alert_output import AlertWriter
    from .output import check_targets

    matcher, totals = load(rules, Matcher.parse), Counter[str]()
    check_targets([output] if output else [], Inputs([rules, file], Settings.model_construct(), "jsonl"))
    backtest = Backtest(matcher, as_received, lambda fault: print(clean_line(fault), file=sys.stderr))
    found = backtest.run(file)
    first = list(itertools.islice(found, 1))  # Input that cannot be read leaves the old output as it was.
    with output.open("wb") if output else contextlib.nullcontext() as target:
        writer = AlertWriter(not output and (sys.stdout.isatty() if table is None else table), target)
        for alert in itertools.chain(first, found):
            writer.write(alert)
            totals[alert.kind] += 1
    print(
        f"{backtest.records:,} records, {backtest.rejected:,} rejected: "
        f"{totals['match']:,} matches, {totals['retraction']:,} retractions",
        file=sys.stderr,
    )
    raise typer.Exit(1 if backtest.rejected else 0)
