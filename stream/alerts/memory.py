"""What the judge remembers. Each part has a limit, past which the oldest goes. Runs share nothing but those limits."""

import gc
from array import array
from collections import OrderedDict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from schemas.alerts import Alert
from schemas.life import Edition, Life
from schemas.story import Kind

from .matcher import Match

MOST_ALERTS = 200_000
MOST_STORIES = 100_000
MOST_COPIES = 20_000

_MOST_ALIKE = 16
_INDEXED_HASHES = 3

Key = tuple[str | None, str]
"""A run's id, and the id of a story or an event, or a digest."""


@dataclass(slots=True, eq=False)
class Event:
    """A record that has alerted, or might. It holds no text."""

    run_id: str | None
    id: str
    tickers: list[str]
    partition: int
    edition: Edition
    time: datetime
    digest: str
    sketch: "array[int]"
    rules: dict[str, list[str] | None] = field(default_factory=dict)
    """Each rule that it alerted for, with the alert's webhooks, or None once that is retracted."""

    def stands_for(self, rule: str) -> bool:
        return self.rules.get(rule) is not None


class Candidate(NamedTuple):
    event: Event
    draft: Alert
    matches: list[Match]


class Verdict(NamedTuple):
    alert: Alert
    event: Event
    webhooks: list[str]


class History(Life):
    correction: Edition | None = None

    def take(self, edition: Edition, kind: Kind) -> bool:
        if (stands := self.add(edition)) and kind == "correction":
            self.correction = edition
        return stands


def collect_rarely() -> None:
    """For a process that judges. Rules and memory are millions of objects, which Python would keep searching."""
    gc.set_threshold(100_000)


class Memory:
    def __init__(self, most_alerts: int = MOST_ALERTS, most_stories: int = MOST_STORIES) -> None:
        self.most_alerts, self.most_stories = most_alerts, most_stories
        self._lives: OrderedDict[Key, History] = OrderedDict()
        self._events: dict[Key, Event] = {}
        self._oldest_first: deque[Event] = deque()
        self._alerts = 0
        self._by_story: dict[Hashable, list[Event]] = {}
        self._by_likeness: dict[Hashable, list[Event]] = {}
        self._copies: OrderedDict[Key, dict[str, Candidate]] = OrderedDict()
        self._copy_count = 0

    def life(self, run_id: str | None, story_id: str) -> History:
        life = self._lives[run_id, story_id] = self._lives.get((run_id, story_id)) or History()
        self._lives.move_to_end((run_id, story_id))
        if len(self._lives) > self.most_stories:
            self._lives.popitem(last=False)
        return life

    def stands(self, event: Event) -> bool:
        """A flash that came before a correction is in doubt, though nothing replaces it."""
        life = self._lives.get((event.run_id, event.id), History())
        in_doubt = event.edition.role == "flash" and not event.edition.supersedes(life.correction)
        return not in_doubt and any(edition.event_id == event.edition.event_id for edition in life.standing)

    def event(self, run_id: str | None, event_id: str) -> Event | None:
        return self._events.get((run_id, event_id))

    def events_of(self, run_id: str | None, story_id: str) -> list[Event]:
        return self._by_story.get((run_id, story_id), [])

    def twins(self, run_id: str | None, digest: str) -> list[Event]:
        return self._by_likeness.get((run_id, digest), [])

    def maybe_near(self, event: Event) -> set[Event]:
        return {other for key in _likeness_keys(event) for other in self._by_likeness.get(key, ())}

    def note_alert(self, event: Event, rule: str, webhooks: list[str]) -> None:
        if (key := (event.run_id, event.edition.event_id)) not in self._events:
            self._events[key] = event
            self._oldest_first.append(event)
            self._by_story.setdefault((event.run_id, event.id), []).append(event)
            for likeness in _likeness_keys(event):
                alike = self._by_likeness.setdefault(likeness, [])
                alike.append(event)
                del alike[:-_MOST_ALIKE]
        if rule not in (rules := self._events[key].rules):
            rules[rule] = webhooks
            self._alerts += 1
        while self._alerts > self.most_alerts and len(self._oldest_first) > 1:
            self._forget(self._oldest_first.popleft())

    def restore(self, verdict: Verdict) -> None:
        """Takes in an alert from the topic."""
        alert, event, webhooks = verdict
        event = self.event(alert.run_id, alert.event_id) or event
        self.note_alert(event, alert.rule, webhooks)
        if alert.kind == "retraction":
            event.rules[alert.rule] = None

    def hold_copy(self, copy: Candidate) -> None:
        """It was suppressed, and takes the place of its twin if that is retracted."""
        copies = self._copies.setdefault((copy.event.run_id, copy.event.digest), {})
        self._copy_count += copy.event.edition.event_id not in copies
        copies[copy.event.edition.event_id] = copy
        while self._copy_count > MOST_COPIES:
            self._copy_count -= len(self._copies.popitem(last=False)[1])

    def copies_of(self, event: Event) -> list[Candidate]:
        copies = self._copies.get((event.run_id, event.digest), {}).values()
        return sorted(copies, key=lambda copy: (copy.event.time, copy.event.id))

    def sort_by_age(self) -> None:
        """After reading partitions one by one, so that the oldest will be forgotten first."""
        self._oldest_first = deque(sorted(self._oldest_first, key=lambda event: event.edition.received_at))
        self._lives = OrderedDict(sorted(self._lives.items(), key=lambda item: _last_heard(item[1])))

    def _forget(self, event: Event) -> None:
        del self._events[event.run_id, event.edition.event_id]
        self._alerts -= len(event.rules)
        _unlist(self._by_story, (event.run_id, event.id), event)
        for likeness in _likeness_keys(event):
            _unlist(self._by_likeness, likeness, event)


def _likeness_keys(event: Event) -> Iterator[Hashable]:
    """Near-copies all but surely share one of their lowest hashes."""
    yield event.run_id, event.digest
    for word in event.sketch[:_INDEXED_HASHES]:
        yield event.run_id, word


def _unlist(index: dict[Hashable, list[Event]], key: Hashable, event: Event) -> None:
    if event in (events := index.get(key, [])):
        events.remove(event)
        if not events:
            del index[key]


def _last_heard(life: Life) -> datetime:
    return max(edition.received_at for edition in [*life.standing, life.withdrawal] if edition)
