"""Turns a lane's records into events, and takes a withdrawn story's text out of those that are kept."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field

from pydantic_core import to_json

from schemas.alerts import Alert
from schemas.life import Edition, Life
from schemas.records import DeadLetter, Enriched
from stream.runtime.dead_letters import without_embargoed_text

from .backlog import Backlog
from .contract import StoryEvent

MOST_LETTERS = 200
_PREVIEW_BYTES = 600

StoryKey = tuple[str | None, str]
"""The run's id and the story's."""


@dataclass(slots=True)
class Trace:
    """What is known of one story. The keys are events' numbers in the backlog."""

    life: Life
    editions: dict[int, Edition] = field(default_factory=dict)
    alerts: dict[int, str] = field(default_factory=dict)

    def stands(self, event_id: str) -> bool:
        return any(edition.event_id == event_id for edition in self.life.standing)


class History:
    def __init__(self, backlog: Backlog) -> None:
        self.backlog = backlog
        self.letters: OrderedDict[str, DeadLetter] = OrderedDict()
        self.letter_changes = 0
        self.traces: OrderedDict[StoryKey, Trace] = OrderedDict()
        self._withdrawn: OrderedDict[StoryKey, Life] = OrderedDict()  # Kept for longer: a feed may send them again.
        self._unbroken_since = time.time()  # A withdrawal before this may have gone unseen.

    def add_record(self, record: Enriched) -> None:
        key, edition = (record.run_id, record.id), Edition.of(record, record.event_id, record.received_at)
        withdraws = edition.role == "withdrawal"
        if not (withdraws or edition.supersedes(self._withdrawal_of(key))):
            return
        trace = self._touch(key)
        trace.life.add(edition)
        if withdraws:
            self._withdraw(key, trace)
        data = to_json({"standing": [one.event_id for one in trace.life.standing], "record": record})
        trace.editions[self.backlog.append("story", data, withdraws)] = edition

    def add_alert(self, alert: Alert) -> None:
        trace = self._touch((alert.run_id, alert.id))
        may_be_withdrawn = trace.life.withdrawal or alert.emitted_at.timestamp() < self._unbroken_since
        shown = _without_text(alert) if may_be_withdrawn and not trace.stands(alert.event_id) else alert
        trace.alerts[self.backlog.append("alert", shown.to_json())] = alert.event_id

    def add_letter(self, letter: DeadLetter) -> None:
        if letter.id in self.letters:
            return
        preview = (
            b"" if self._withdrawal_of(_story_of(letter)) else without_embargoed_text(letter).original[:_PREVIEW_BYTES]
        )
        self.letters[letter.id] = letter = _with_input(letter, preview)
        self.letter_changes += 1
        if len(self.letters) > MOST_LETTERS:
            self.letters.popitem(last=False)
        self.backlog.append("dead", _with_input(letter, b"").to_json())

    def settle_letter(self, letter_id: str) -> None:
        self.letter_changes += bool(self.letters.pop(letter_id, None))

    def record_at(self, number: int) -> Enriched | None:
        data = self.backlog.data(number)
        return StoryEvent.model_validate_json(data).record if data else None

    def note_gap(self, count: int | None, withdrawals_lost: bool) -> None:
        if withdrawals_lost:
            self.traces.clear()
            self._unbroken_since = time.time()
        self.backlog.note_gap(count, withdrawals_lost)

    def _withdrawal_of(self, key: StoryKey) -> Edition | None:
        life = trace.life if (trace := self.traces.get(key)) else self._withdrawn.get(key)
        return life.withdrawal if life else None

    def _touch(self, key: StoryKey) -> Trace:
        """Each event touches one trace, so a story with an event in the backlog always has its own."""
        trace = self.traces[key] = self.traces.get(key) or Trace(self._withdrawn.get(key) or Life())
        self.traces.move_to_end(key)
        if len(self.traces) > self.backlog.most_events:
            self.traces.popitem(last=False)
        for events in (trace.editions, trace.alerts):
            while events and (oldest := next(iter(events))) < self.backlog.first:
                del events[oldest]
        return trace

    def _withdraw(self, key: StoryKey, trace: Trace) -> None:
        self._withdrawn[key] = trace.life
        if len(self._withdrawn) > self.backlog.most_events:
            self._withdrawn.popitem(last=False)
        for number, edition in list(trace.editions.items()):
            if not trace.stands(edition.event_id):
                del trace.editions[number]
                if edition.role != "withdrawal":
                    self.backlog.replace(number, "story", None)
        for number, event_id in list(trace.alerts.items()):
            if not trace.stands(event_id) and (data := self.backlog.data(number)):
                del trace.alerts[number]
                self.backlog.replace(number, "alert", _without_text(Alert.model_validate_json(data)).to_json())
        for name, letter in list(self.letters.items()):
            if letter.original and _story_of(letter) == key:
                self.letters[name] = _with_input(letter, b"")
                self.letter_changes += 1


def _without_text(alert: Alert) -> Alert:
    return alert.model_copy(update={"headline": None, "wire_headline": None, "matched": {}})


def _with_input(letter: DeadLetter, original: bytes) -> DeadLetter:
    return letter.model_copy(update={"original": original, "key": letter.key and letter.key[:_PREVIEW_BYTES]})


def _story_of(letter: DeadLetter) -> StoryKey:
    return letter.run_id, (letter.key or b"").decode(errors="replace")
