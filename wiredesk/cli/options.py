"""The options that several commands share. Those named after a setting default to None, which leaves it as it is."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class LaneName(StrEnum):
    live = "live"
    replay = "replay"


Files = Annotated[
    list[Path],
    Argument(
        help="JSON Lines, or Reuters-21578 as .sgm or .tar.gz; - for standard input.",
        metavar="FILE...",
        allow_dash=True,
    ),
]
Format = Annotated[str | None, Option("--format", help="jsonl or reuters21578. Default: by the file's name.")]
Output = Annotated[Path | None, Option("--output", "-o", help="Write the records here, as JSON Lines.")]
Dead = Annotated[Path | None, Option(help="Write rejected input here, as JSON Lines.")]
Table = Annotated[bool | None, Option("--table/--json", help="Default: a table on a terminal, else JSON Lines.")]
Config = Annotated[Path | None, Option(help="A TOML file of settings.", envvar="WIREDESK_CONFIG")]

Kafka = Annotated[str | None, Option(help="The brokers.", metavar="HOST:PORT")]
Redis = Annotated[str | None, Option(help="The headline cache.", metavar="URL")]
Prefix = Annotated[str | None, Option(help="The start of every topic's name. Default: news.")]
Model = Annotated[
    str | None, Option(help="pegasus, base, small, a hub name or a folder. Default: pegasus on a GPU, else base.")
]
Device = Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N. Default: auto.")]
Beams = Annotated[int | None, Option(help="The width of the beam search. Default: 1.")]
Extractor = Annotated[str | None, Option(help="lead or textrank. Default: lead.")]
K = Annotated[int | None, Option("--k", help="Sentences in a summary. Default: 3.")]
HealthPort = Annotated[int | None, Option(help="Answer /healthz on this loopback port.")]
