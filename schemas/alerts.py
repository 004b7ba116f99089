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
    event_id: str = Field(description="Of the record that matched. A retraction has that of the match it takes back.")
    version: int | None = None
    lane: Lane
    run_id: str | None
    published_at: datetime | None = Field(description="In a retraction, that of the withdrawal or correction.")
    received_at: datetime | None = None
    emitted_at: datetime
    source: str | None = None
    tickers: list[str]
    headline: str | None = Field(description="In a retraction, both headlines are the correction's, or null.")
    wire_headline: str | None
    matched: dict[str, list[str]] = Field(description="By condition, what satisfied it.")
    duplicate_of: str | None = Field(None, description="The `event_id` of this rule's alert on nearly the same text.")
    reason: Literal["withdrawn", "corrected"] | None = Field(None, description="Of a retraction.")
    retracted_by: str | None = Field(None, description="The `event_id` of the withdrawal or correction.")

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.rule, self.event_id, self.kind
