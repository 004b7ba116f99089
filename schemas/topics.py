"""The names of topics, consumer groups and headers."""

from dataclasses import dataclass
from typing import Literal

Lane = Literal["live", "replay"]
LANES: tuple[Lane, ...] = ("live", "replay")
"""In order of priority."""

RUN_ID_HEADER = "wiredesk-run-id"


@dataclass(frozen=True)
class Topics:
    lane: Lane
    raw: str
    requests: str
    enriched: str
    dead: str
    agent_group: str
    worker_group: str

    @classmethod
    def of(cls, prefix: str, lane: Lane) -> "Topics":
        stem = prefix if lane == "live" else f"{prefix}.{lane}"
        return cls(lane, *(f"{stem}.{name}" for name in ("raw", "requests", "enriched", "dead", "agents", "workers")))

    @property
    def names(self) -> tuple[str, ...]:
        return self.raw, self.requests, self.enriched, self.dead
