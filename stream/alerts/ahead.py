"""The alerts that were out before a crash, though the records that caused them are to be judged again.

They stay out of the memory, so that those records meet it as they did the first time, and cause the same alerts.
"""

from schemas.alerts import Alert
from schemas.life import Edition
from schemas.records import Enriched

from .memory import Key, Memory, Verdict


class Ahead:
    def __init__(self) -> None:
        self._by_story: dict[Key, list[Verdict]] = {}

    def add(self, verdict: Verdict) -> None:
        self._by_story.setdefault((verdict.alert.run_id, verdict.alert.id), []).append(verdict)

    def has(self, alert: Alert) -> bool:
        out = self._by_story.get((alert.run_id, alert.id))
        return out is not None and any(verdict.alert.identity == alert.identity for verdict in out)

    def catch_up(self, memory: Memory, record: Enriched, edition: Edition) -> None:
        """Before a withdrawal or correction. With other rules, or in another order, an alert may not have recurred."""
        for verdict in self._by_story.get((record.run_id, record.id), ()):
            is_earlier = verdict.alert.event_id != record.event_id and edition.supersedes(verdict.event.edition)
            if is_earlier if verdict.alert.kind == "match" else verdict.alert.retracted_by == record.event_id:
                memory.restore(verdict)
