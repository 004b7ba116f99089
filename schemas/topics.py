"""The names of topics, consumer groups and headers."""

from dataclasses import dataclass
from typing import Literal

Lane = Literal["live", "replay"]
LANES: tuple[Lane, ...] = ("live", "replay")
"""In order of priority."""

RUN_ID_HEADER = "wiredesk-run-id"
CACHE_KEY_HEADER = "wiredesk-cache-key"
"""On an enriched record, so that a withdrawal can take the story's headline out of Redis."""
TRACE_HEADER = "wiredesk-trace"
"""On an alert: what the alert agent needs to know of its record after a restart."""
WEBHOOKS_HEADER = "wiredesk-webhooks"
"""On an alert: the names of the webhooks that it is for, with spaces between."""


@dataclass(frozen=True)
class Topics:
    lane: Lane
    raw: str
    requests: str
    enriched: str
    dead: str
    redriven: str
    alerts: str
    agent_group: str
    worker_group: str
    alert_group: str

    @classmethod
    def of(cls, prefix: str, lane: Lane) -> "Topics":
        stem = prefix if lane == "live" else f"{prefix}.{lane}"
        names = "raw", "requests", "enriched", "dead", "redriven", "alerts", "agents", "workers", "alerters"
        return cls(lane, *(f"{stem}.{name}" for name in names))

    def webhook_group(self, webhook: str) -> str:
        return f"{self.alerts}.webhook.{webhook}"

    @property
    def names(self) -> tuple[str, ...]:
        return self.raw, self.requests, self.enriched, self.dead, self.redriven, self.alerts

    @property
    def readers(self) -> dict[str, tuple[str, str]]:
        """Each role's group and topic, in the order in which a story passes them."""
        return {"agents": (self.agent_group, self.raw), "workers": (self.worker_group, self.requests)}
