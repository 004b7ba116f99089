"""Decides the alerts that a record causes. It knows no Kafka: the agent and the back-test both call it."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

from schemas.alerts import Alert
from schemas.life import Edition
from schemas.records import Enriched

from .ahead import Ahead
from .likeness import are_near, digest_of, sketch_of
from .matcher import Match, Matcher, Reading
from .memory import Candidate, Event, Memory, Verdict
from .order import UNDATED
from .rules import Rule

_LONGEST_HEADLINE = 1000
_MOST_TICKERS = 500


class Judge:
    """Giving it a record again causes only what the first time left undone."""

    def __init__(self, matcher: Callable[[], Matcher], memory: Memory, by_arrival: bool) -> None:
        """Without `by_arrival`, each story is taken to have come the moment that it became public."""
        self._matcher, self._memory, self._by_arrival = matcher, memory, by_arrival
        self.ahead = Ahead()

    def consider(self, record: Enriched, partition: int = 0) -> list[Verdict]:
        edition = Edition.of(record, record.event_id, record.received_at)
        life = self._memory.life(record.run_id, record.id)
        only_flash = life.flashes[0].event_id if len(life.flashes) == 1 and not life.text else None
        if not life.take(edition, record.kind):
            return []
        reading, verdicts = Reading(record), list[Verdict]()
        fallen = self._felled_by(reading, edition, only_flash)
        for event, rules in fallen:
            verdicts += _retract(event, rules, record)
        if edition.role != "withdrawal" and (candidate := self._candidate(reading, edition, partition)):
            verdicts += self._raise(candidate, candidate.matches)
        for event, rules in fallen:
            for copy in self._memory.copies_of(event):
                gap = abs(copy.event.time - event.time)
                orphaned = [match for match in copy.matches if match.rule.name in rules and gap < match.rule.window]
                if orphaned and self._memory.stands(copy.event):
                    verdicts += self._raise(copy, orphaned)
        return [verdict for verdict in verdicts if not self.ahead.has(verdict.alert)]

    def recall(self, record: Enriched, partition: int) -> None:
        """Takes in a record that was considered before a restart. The memory must already have the alerts."""
        edition = Edition.of(record, record.event_id, record.received_at)
        if not self._memory.life(record.run_id, record.id).take(edition, record.kind) or edition.role == "withdrawal":
            return
        twins = [twin.edition.event_id for twin in self._memory.twins(record.run_id, digest_of(record))]
        # With none, the twin that suppressed it may be on a partition whose commit was behind.
        if twins != [record.event_id] and (copy := self._candidate(Reading(record), edition, partition)):
            self._memory.hold_copy(copy)

    def _felled_by(self, reading: Reading, edition: Edition, only_flash: str | None) -> list[tuple[Event, set[str]]]:
        """The story's earlier events, each with the rules whose alerts this record takes back."""
        record = reading.record
        if edition.role != "withdrawal" and record.kind != "correction":
            return []
        self.ahead.catch_up(self._memory, record, edition)
        events = self._memory.events_of(record.run_id, record.id)
        earlier = [one for one in events if one.edition.event_id != record.event_id and edition.supersedes(one.edition)]
        if edition.role == "withdrawal" or not earlier:
            return [(event, set(event.rules)) for event in earlier]
        # A correction replaces the text. It speaks for a flash only if the text falls too, or there was no other.
        refuted = self._matcher().refuted(reading, {rule for event in earlier for rule in event.rules})
        texts = [(event, refuted & event.rules.keys()) for event in earlier if event.edition.role == "text"]
        with_text = {rule for _, rules in texts for rule in rules}
        flashes = [
            (event, (refuted if event.edition.event_id == only_flash else with_text) & event.rules.keys())
            for event in earlier
            if event.edition.role == "flash"
        ]
        return flashes + texts

    def _candidate(self, reading: Reading, edition: Edition, partition: int) -> Candidate | None:
        record = reading.record
        time = record.published_at or (record.received_at if self._by_arrival else UNDATED)
        age = record.received_at - time if self._by_arrival else timedelta()
        if not (matches := self._matcher().match(reading, age)):
            return None
        tickers, sketch = record.tickers[:_MOST_TICKERS], sketch_of(reading.tokens("text"))
        event = Event(record.run_id, record.id, tickers, partition, edition, time, digest_of(record), sketch)
        return Candidate(event, _draft(record, event), matches)

    def _raise(self, candidate: Candidate, matches: list[Match]) -> Iterator[Verdict]:
        event = self._memory.event(candidate.event.run_id, candidate.draft.event_id) or candidate.event
        twins, near, now = self._twins(event), self._near(event), datetime.now(UTC)
        for rule, matched in matches:
            if rule.name in event.rules:
                continue
            if twins and any(_covers(one, event, rule) and not self._is_reverted_to(one, event, rule) for one in twins):
                self._memory.hold_copy(candidate)
                continue
            original = next((one.edition.event_id for one in near if _covers(one, event, rule)), None) if near else None
            self._memory.note_alert(event, rule.name, rule.webhooks)
            own = {"rule": rule.name, "matched": matched, "duplicate_of": original, "emitted_at": now}
            yield Verdict(candidate.draft.model_copy(update=own), event, rule.webhooks)

    def _twins(self, event: Event) -> list[Event]:
        """The same words about another ticker, such as "Trading halted", are other news."""
        twins = self._memory.twins(event.run_id, event.digest)
        return [twin for twin in twins if twin is not event and set(event.tickers).issubset(twin.tickers)]

    def _near(self, event: Event) -> list[Event]:
        """The oldest first."""
        words, tickers = set(event.sketch), set(event.tickers)
        near = [
            other
            for other in self._memory.maybe_near(event)
            if not (tickers and other.tickers and tickers.isdisjoint(other.tickers))
            and other is not event
            and are_near(words, other.sketch)
        ]
        return sorted(near, key=lambda other: (other.time, other.id, other.edition.event_id))

    def _is_reverted_to(self, twin: Event, event: Event, rule: Rule) -> bool:
        """A story that goes back to an earlier text must say so, or its last alert would be the wrong one."""
        if twin.id != event.id or event.edition.role != "text":
            return False
        own = reversed(self._memory.events_of(event.run_id, event.id))
        earlier = (one for one in own if rule.name in one.rules and event.edition.supersedes(one.edition))
        return next(earlier, twin).digest != event.digest


def _covers(other: Event, event: Event, rule: Rule) -> bool:
    return other.stands_for(rule.name) and abs(event.time - other.time) < rule.window


def _retract(event: Event, rules: set[str], cause: Enriched) -> Iterator[Verdict]:
    draft = _draft(cause, event)
    own = {"kind": "retraction", "retracted_by": cause.event_id}
    reason = {"reason": "withdrawn" if cause.status == "withdrawn" else "corrected"}
    for rule in sorted(rules):
        if (webhooks := event.rules[rule]) is not None:
            event.rules[rule] = None
            yield Verdict(draft.model_copy(update=own | reason | {"rule": rule}), event, webhooks)


def _draft(record: Enriched, event: Event) -> Alert:
    headline, wire_headline = (
        text[:_LONGEST_HEADLINE] if text and record.status == "usable" else None
        for text in (record.headline, record.wire_headline)
    )
    return Alert(
        rule="",
        kind="match",
        id=event.id,
        event_id=event.edition.event_id,
        version=event.edition.version,
        lane=record.lane,
        run_id=record.run_id,
        published_at=record.published_at,
        received_at=record.received_at,
        emitted_at=datetime.now(UTC),
        source=record.source,
        tickers=event.tickers,
        headline=headline,
        wire_headline=wire_headline,
        matched={},
    )
