"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Command = Callable[..., None]


class LaneName(StrEnum):
    live = "live"
    replay = "replay"


Files = Annotated[
    list[Path], Argument(help="Files, folders or archives; - for standard input.", metavar="FILE...", allow_dash=True)
]
Format = Annotated[str | None, Option("--format", help="Default: by the file's name and its records' fields.")]
Output = Annotated[Path | None, Option("--output", "-o", help="Write the records here, as JSON Lines.")]
Dead = Annotated[Path | None, Option(help="Write rejected input here, as JSON Lines.")]
Table = Annotated[bool | None, Option("--table/--json", help="Default: a table on a terminal, else JSON Lines.")]
ShowEmbargoed = Annotated[bool, Option("--show-embargoed", help="Keep the text in embargoed dead letters.")]
Speed = Annotated[float | None, Option(help="Keep the archive's rhythm, this many times as fast. Default: no waits.")]
MaxGap = Annotated[float | None, Option(help="The longest wait between two stories.", metavar="SECONDS")]
Since = Annotated[str | None, Option("--from", help="The first date or time, in --timezone or else UTC.")]
Until = Annotated[str | None, Option("--to", help="The last date or time.")]
BertScoreModel = Annotated[str, Option(help="One for which bert-score has a baseline.")]
BERTSCORE_MODEL = "FacebookAI/roberta-large"

_CONFIG = {"config": Annotated[Path | None, Option(help="A TOML file of settings.", envvar="WIREDESK_CONFIG")]}
READING = {
    "fields": Annotated[
        list[str] | None,
        Option("--field", help="Where the input has a field, as in body=article.", metavar="NAME=PATH"),
    ],
    "timezone": Annotated[str | None, Option(help="Of times that name no zone. Default: by the format.")],
    "date_order": Annotated[str | None, Option(help="dmy or mdy, for dates such as 01/02/2026.")],
}
BROKER = {
    "kafka": Annotated[str | None, Option(help="The brokers.", metavar="HOST:PORT")],
    "prefix": Annotated[str | None, Option(help="The start of every topic's name. Default: news.")],
}
REDIS = {
    "redis": Annotated[
        str | None, Option(help="The cache and the view. Give a password by WIREDESK_REDIS.", metavar="URL")
    ]
}
CHOICES = {
    "model": Annotated[
        str | None, Option(help="pegasus, base, small, a hub name, a folder or none. Default: by the device.")
    ],
    "extractor": Annotated[
        str | None, Option(help="auto, lead, random, textrank, lexrank, presumm or pointer. Default: auto.")
    ],
}
DEVICE = {"device": Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N. Default: auto.")]}
EXTRACTING = {
    "k": Annotated[int | None, Option("--k", help="Sentences in a summary. Default: 3.")],
    "max_words": Annotated[int | None, Option(help="In a long document's summary. Default: 1000.")],
    "rewriter": Annotated[str | None, Option(help="For pointer: a folder, a hub name or none. Default: its own.")],
    "extractor_model": Annotated[str | None, Option(help="The folder of a trained extractor.", metavar="DIR")],
}
TUNING = {
    **DEVICE,
    "beams": Annotated[int | None, Option(help="The width of the beam search. Default: 1.")],
    **EXTRACTING,
}
RULES = {"rules": Annotated[Path | None, Option(help="The alert rules, as TOML.")]}
SYMBOLS = {"symbols": Annotated[Path | None, Option(help="A table of names and aliases for each ticker.")]}
CONSOLE = {"console_port": Annotated[int | None, Option(help="The console's port. Default: 8320.")]}
SERVING = {
    "agent_processes": Annotated[int | None, Option(help="For each lane. Default: 1.")],
    "deadline": Annotated[
        float | None,
        Option(help="After this, a live story goes out with its wire or lead headline.", metavar="SECONDS"),
    ],
    "latency_budget": Annotated[float | None, Option(help="The longest batch. Default: 1.5.", metavar="SECONDS")],
    "exactly_once": Annotated[bool | None, Option("--exactly-once", help="Publish in Kafka transactions.")],
    "health_port": Annotated[int | None, Option(help="Answer /healthz, /readyz and /metrics on this port.")],
    "host": Annotated[str | None, Option(help="The address to listen on. Default: 127.0.0.1.")],
    "log_format": Annotated[str | None, Option(help="text or json. Default: text on a terminal.")],
}


def with_settings(*groups: dict[str, Any]) -> Callable[[Command], Command]:
    """Gives a command the options of these settings, and hands it all of them as its first argument."""
    options = {name: annotation for group in (*groups, _CONFIG) for name, annotation in group.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def load_and_run(**arguments: Any) -> None:
            from .configuration import load_settings

            command(load_settings({name: arguments.pop(name) for name in options}), **arguments)

        parameters = [*inspect.signature(command).parameters.values()][1:] + [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in options.items()
        ]
        load_and_run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        load_and_run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return load_and_run

    return decorate
