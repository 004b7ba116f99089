"""What the HTTP interface takes and answers, besides the topics' own records."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from schemas.records import DeadLetter, Enriched
from schemas.story import Status
from schemas.topics import Lane


class LaneQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lane: Lane = "live"


class EventsQuery(LaneQuery):
    history: int = Field(0, ge=0, description="Begin with up to this many past events.")


class StoryQuery(LaneQuery):
    run_id: str | None = Field(None, description="The replay that the story belongs to.")
    allow_stale: bool = Field(False, description="Answer even if the view in Redis is behind or down.")


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Problem(Reply):
    error: str


class AcceptedStory(Reply):
    id: str
    event_id: str = Field(description="Its enriched record will have the same.")
    partition: int
    offset: int
    held_until: datetime | None = Field(description="Under an embargo it waits as a dead letter, for a redrive.")


class Accepted(Reply):
    stories: list[AcceptedStory]
    skipped: int = Field(description="Control messages and media items.")


class LatestStory(Reply):
    id: str
    status: Status
    record: Enriched | None = Field(description="The newest version. Null if it is withdrawn, or has only flashes.")
    flashes: list[Enriched]
    source: Literal["redis", "memory"]
    stale: bool = Field(description="Whether a newer version or a withdrawal may be missing. Only with allow_stale.")


class StoryEvent(Reply):
    standing: list[str] = Field(description="The event ids of the story's newest version and flashes, as of now.")
    record: Enriched


class SkippedEvent(Reply):
    count: int | None = Field(description="How many events were left out. Null if the console has started again.")
    withdrawals_lost: bool = Field(description="If so, drop what you hold: any of it may have been withdrawn.")


class Sample(Reply):
    """About one second of a lane."""

    time: datetime
    records_per_second: float
    latency_median_ms: float | None = Field(description="From `received_at` to `emitted_at`.")
    latency_p99_ms: float | None
    cache_lookups: int
    cache_hits: int
    lag: int | None = Field(description="What agents and workers have yet to commit. Null if Kafka does not answer.")
    dead_letter_changes: int = Field(description="It grows whenever /dead-letters has changed.")


class LaneStats(Reply):
    lanes: list[Lane] = Field(description="All that this console follows.")
    samples: list[Sample] = Field(description="Oldest first.")


class DeadLetters(Reply):
    letters: list[DeadLetter] = Field(description="Newest first, each with only the start of its input.")
