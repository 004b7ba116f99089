"""The record on the alerts topics."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .records import Record
from .topics import Lane


class Alert(Record):
    """A story that a rule matches, or no longer does. `rule`, `event_id` and `kind` identify it."""

    rule: str
    kind: Literal["match", "retraction"]
    id: str
    event_id: str
    lane: Lane
    run_id: str | None
    published_at: datetime | None
    emitted_at: datetime
    tickers: list[str]
    headline: str | None
    wire_headline: str | None
    matched: dict[str, list[str]] = Field(description="By condition, what satisfied it.")
