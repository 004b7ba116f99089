"""Lists dead letters, and sends those that can now go back to their topic."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from confluent_kafka import Message

from schemas.alerts import Alert
from schemas.life import Edition, Life
from schemas.records import DeadLetter, Position, Request
from schemas.settings import Settings
from schemas.story import Story
from schemas.topics import RUN_ID_HEADER, WEBHOOKS_HEADER, Topics

from .alerts import journal
from .feeds.messages import read_message
from .prepare import prepare
from .runtime.errors import Rejected
from .runtime.follow import parse, read_to_end
from .runtime.kafka import Cluster, header
from .runtime.outbox import ANY_PARTITION, Headers, Outbox, Receipt
from .runtime.topics import TopicAdmin

Outcome = Literal["released", "superseded", "not due", "unverified", "still bad"]

_OWN = "own"
_MOST_IDS_TO_SEARCH = 50
_SURE_SPELLING = re.compile(r"[A-Za-z0-9]+")
_PATIENCE_SECONDS = 60


def open_letters(cluster: Cluster, topics: Topics) -> Iterator[DeadLetter]:
    """Each once, and none that a redrive has settled."""
    seen = {message.key() for messages in read_to_end(cluster, topics.redriven) for message in messages}
    for messages in read_to_end(cluster, topics.dead):
        for letter in filter(None, (parse(DeadLetter, message) for message in messages)):
            if (key := letter.id.encode()) not in seen:
                seen.add(key)
                yield letter


@dataclass
class _Candidate:
    letter: DeadLetter
    story: Story
    arrived_at: datetime


def redrive(
    cluster: Cluster, topics: Topics, settings: Settings, wanted: Callable[[DeadLetter], bool], force: bool = False
) -> Iterator[tuple[DeadLetter, Outcome, str]]:
    """What became of each letter, and why. Only the released and the superseded ones are settled."""
    candidates, oldest = [], TopicAdmin(cluster).first_offsets(topics.raw)
    undelivered = []
    for letter in filter(wanted, open_letters(cluster, topics)):
        if letter.stage == "webhook":
            undelivered.append(letter)
            continue
        try:
            story = _story_in(letter, settings)
            prepare(story, settings, Position(partition=0, offset=0))
        except Exception as error:
            rejection = Rejected.because_of(error)
            yield letter, "not due" if rejection.reason == "embargoed" else "still bad", rejection.detail
            continue
        if not force and letter.position and letter.position.offset + 1 < oldest.get(letter.position.partition, 0):
            yield letter, "unverified", f"{topics.raw} has dropped what followed it, perhaps a withdrawal: see --force"
        else:
            candidates.append(_Candidate(letter, story, letter.failed_at))
    if candidates:
        yield from _settle(cluster, topics, settings, candidates)
    if undelivered:
        yield from _resend(cluster, topics, undelivered, force)


def _resend(
    cluster: Cluster, topics: Topics, letters: list[DeadLetter], force: bool
) -> Iterator[tuple[DeadLetter, Outcome, str]]:
    """Each alert goes onto its topic again, for the one webhook that did not take it."""
    alerts = [(letter, Alert.model_validate_json(letter.original)) for letter in letters]
    partitions = journal.partitions_holding(cluster, topics, {alert.event_id for _, alert in alerts})
    outbox = Outbox(cluster, [topics.alerts, topics.redriven])
    for letter, alert in alerts:
        if alert.kind == "match" and (alert.rule, alert.event_id, "retraction") in partitions:
            _note(outbox, topics, letter, "superseded")
            yield letter, "superseded", "the alert has been retracted"
        elif alert.kind == "match" and alert.identity not in partitions and not force:
            yield letter, "unverified", f"{topics.alerts} has dropped it, and perhaps its retraction: see --force"
        else:
            partition, headers = partitions.get(alert.identity, ANY_PARTITION), [(WEBHOOKS_HEADER, letter.key)]
            outbox.send(Receipt(), topics.alerts, partition, alert.id.encode(), letter.original, list(headers))
            outbox.deliver(_PATIENCE_SECONDS)
            _note(outbox, topics, letter, "released")
            yield letter, "released", ""


def _story_in(letter: DeadLetter, settings: Settings) -> Story:
    if len(letter.original) < letter.size:
        raise Rejected("too_large", "only its start was kept: send it again from its source")
    if letter.stage == "worker":
        return Request.model_validate_json(letter.original).story
    items = read_message(letter.key, letter.original, settings)
    item = items[letter.position.item if letter.position and letter.position.item < len(items) else 0]
    if isinstance(item, Story):
        return item
    raise item if isinstance(item, Rejected) else Rejected("invalid", "it is no story")


def _settle(
    cluster: Cluster, topics: Topics, settings: Settings, candidates: list[_Candidate]
) -> Iterator[tuple[DeadLetter, Outcome, str]]:
    others = _other_editions(cluster, topics, settings, candidates)
    outbox = Outbox(cluster, [topics.raw, topics.redriven])
    partitions = TopicAdmin(cluster).require(topics.raw)
    for candidate in sorted(candidates, key=lambda one: one.arrived_at):
        letter, story, life = candidate.letter, candidate.story, Life()
        # Last, so that it takes the place of its own message among them.
        editions = [*others[letter.run_id, story.id], Edition.of(story, _OWN, candidate.arrived_at)]
        for edition in sorted(editions, key=lambda edition: edition.received_at):
            life.add(edition)
        stands = any(edition and edition.event_id == _OWN for edition in [*life.standing, life.withdrawal])
        if stands:
            headers: Headers = [(RUN_ID_HEADER, letter.run_id)] if letter.run_id else []
            known = letter.position and letter.position.partition < partitions
            partition = letter.position.partition if letter.position and known else ANY_PARTITION
            try:
                outbox.send(Receipt(), topics.raw, partition, story.id.encode(), story.to_json(), headers)
            except Rejected as error:
                yield letter, "still bad", error.detail
                continue
            outbox.deliver(
                _PATIENCE_SECONDS
            )  # Before the letter is settled: a crash in between repeats the story, and loses nothing.
        outcome: Outcome = "released" if stands else "superseded"
        _note(outbox, topics, letter, outcome)
        yield letter, outcome, "" if stands else "a newer version or a withdrawal has come"


def _note(outbox: Outbox, topics: Topics, letter: DeadLetter, outcome: Outcome) -> None:
    note = json.dumps({"schema_version": 1, "outcome": outcome}).encode()
    outbox.send(Receipt(), topics.redriven, 0, letter.id.encode(), note)
    outbox.deliver(_PATIENCE_SECONDS)


def _other_editions(
    cluster: Cluster, topics: Topics, settings: Settings, candidates: list[_Candidate]
) -> defaultdict[tuple[str | None, str], list[Edition]]:
    """From the raw topic, which also has what the agents have yet to read. Corrects the candidates' arrival too."""
    ids = {candidate.story.id for candidate in candidates}
    by_place = {(at.partition, at.offset, at.item): one for one in candidates if (at := one.letter.position)}
    may_concern = _mentions_any(ids)
    editions: defaultdict[tuple[str | None, str], list[Edition]] = defaultdict(list)
    latest: dict[int | None, datetime] = {}
    for messages in read_to_end(cluster, topics.raw):
        for message in filter(may_concern, messages):
            stamp = datetime.fromtimestamp(max(0, message.timestamp()[1]) / 1000, UTC)
            for index, story in enumerate(read_message(message.key(), message.value(), settings)):
                if not (isinstance(story, Story) and story.id in ids):
                    continue
                # Within a partition, offsets tell the order even where stamps do not.
                arrival = max(stamp, latest.get(message.partition(), stamp)) + timedelta(microseconds=1)
                latest[message.partition()] = arrival
                if own := by_place.get((message.partition() or 0, message.offset() or 0, index)):
                    own.arrived_at = arrival
                edition = Edition.of(story, story.fingerprint(), arrival)
                editions[header(message, RUN_ID_HEADER), story.id].append(edition)
    return editions


def _mentions_any(ids: set[str]) -> Callable[[Message], bool]:
    """Spares parsing nearly every message. No format escapes ASCII letters and digits, and only UTF-16 holds a 0."""
    needles = [b"\0", *(max(_SURE_SPELLING.findall(name), key=len, default="").encode() for name in ids)]

    def mentions(message: Message) -> bool:
        value = message.value()
        derived = (message.key() or b"").decode(errors="replace") in ids
        return derived or not value or len(ids) > _MOST_IDS_TO_SEARCH or any(needle in value for needle in needles)

    return mentions
