"""Writes alerts to their topic, and rebuilds the judge's memory from the topics."""

import logging
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from confluent_kafka import Message, TopicPartition
from pydantic import BaseModel, ValidationError

from schemas.alerts import Alert
from schemas.life import Edition
from schemas.records import Enriched
from schemas.topics import TRACE_HEADER, WEBHOOKS_HEADER, Topics
from stream.runtime.errors import Rejected
from stream.runtime.follow import parse, read_to_end
from stream.runtime.kafka import Cluster, header
from stream.runtime.outbox import Headers
from stream.runtime.topics import TIMEOUT_SECONDS, TopicAdmin

from .judge import Judge
from .memory import Event, Memory, Verdict
from .order import read_record

Place = tuple[int, int]
"""A partition and an offset of the enriched topic."""

_log = logging.getLogger(__name__)


class Bookmarks(NamedTuple):
    resume: dict[int, int]
    """By partition, where the alert agent is to go on in the enriched topic."""
    alert_ends: dict[int, int]


class _Trace(BaseModel):
    schema_version: Literal[1] = 1
    edition: Edition
    time: datetime
    digest: str
    sketch: list[int]
    cause: Place


def headers_of(verdict: Verdict, cause: Place) -> Headers:
    event = verdict.event
    trace = _Trace(
        edition=event.edition, time=event.time, digest=event.digest, sketch=event.sketch.tolist(), cause=cause
    )
    return [(TRACE_HEADER, trace.model_dump_json()), (WEBHOOKS_HEADER, " ".join(verdict.webhooks))]


def webhooks_of(message: Message) -> list[str]:
    return (header(message, WEBHOOKS_HEADER) or "").split()


def enriched_in(value: bytes | None, topic: str, partition: int, offset: int) -> Enriched | None:
    try:
        return read_record(value or b"")
    except Rejected as error:
        _log.warning("passing over %s, partition %s, offset %s: %s", topic, partition, offset, error.detail)
        return None


def bookmarks(cluster: Cluster, topics: Topics, topic_id: str | None) -> Bookmarks:
    admin = TopicAdmin(cluster)
    enriched, alerts = (
        [TopicPartition(topic, number) for number in range(admin.require(topic))]
        for topic in (topics.enriched, topics.alerts)
    )
    with cluster.consumer(topics.alert_group) as consumer:  # The embedded broker answers these, unlike an admin's.
        committed = consumer.committed(enriched, TIMEOUT_SECONDS)
        ends = {one.partition: consumer.get_watermark_offsets(one, TIMEOUT_SECONDS)[1] for one in alerts}
    valid = {one.partition: max(0, one.offset) for one in committed if not one.metadata or one.metadata == topic_id}
    return Bookmarks({one.partition: valid.get(one.partition, 0) for one in enriched}, ends)


def rebuild(
    cluster: Cluster, topics: Topics, judge: Judge, memory: Memory, marks: Bookmarks, beat: Callable[[], None]
) -> None:
    for message in _last(cluster, topics.alerts, marks.alert_ends, memory.most_alerts, beat):
        if found := _verdict_in(message):
            verdict, (partition, offset) = found
            (memory.restore if offset < marks.resume.get(partition, 0) else judge.ahead.add)(verdict)
    # Versions and withdrawals that caused no alert still outrank what comes late.
    for message in _last(cluster, topics.enriched, marks.resume, memory.most_stories, beat):
        partition = message.partition() or 0
        if record := enriched_in(message.value(), topics.enriched, partition, message.offset() or 0):
            judge.recall(record, partition)
    memory.sort_by_age()


def partitions_holding(cluster: Cluster, topics: Topics, event_ids: Collection[str]) -> dict[tuple[str, str, str], int]:
    """By identity, where these events' alerts are."""
    return {
        alert.identity: message.partition() or 0
        for messages in read_to_end(cluster, topics.alerts)
        for message in messages
        if (alert := parse(Alert, message)) and alert.event_id in event_ids
    }


def _verdict_in(message: Message) -> tuple[Verdict, Place] | None:
    """None also for an alert that a redrive has sent again, which has no trace."""
    if not ((trace_json := header(message, TRACE_HEADER)) and (alert := parse(Alert, message))):
        return None
    try:
        trace = _Trace.model_validate_json(trace_json)
        sketch, partition = array("I", trace.sketch), message.partition() or 0
    except (ValidationError, OverflowError):
        _log.warning("an alert for %r has a header that this version cannot read, so it cannot be retracted", alert.id)
        return None
    event = Event(alert.run_id, alert.id, alert.tickers, partition, trace.edition, trace.time, trace.digest, sketch)
    return Verdict(alert, event, webhooks_of(message)), trace.cause


def _last(
    cluster: Cluster, topic: str, ends: Mapping[int, int], most: int, beat: Callable[[], None]
) -> Iterator[Message]:
    """At most so many messages before `ends`, shared among the partitions in proportion to what they hold."""
    if not any(ends.values()):
        return
    sizes = {n: max(0, ends.get(n, 0) - first) for n, first in TopicAdmin(cluster).first_offsets(topic).items()}
    share = min(1.0, most / max(1, sum(sizes.values())))
    starts = {number: ends.get(number, 0) - int(size * share) for number, size in sizes.items()}
    unread = {number for number, start in starts.items() if start < ends.get(number, 0)}
    for messages in read_to_end(cluster, topic, starts) if unread else ():
        beat()
        for message in messages:
            partition, offset = message.partition() or 0, message.offset() or 0
            if offset < ends.get(partition, 0):
                yield message
            if offset + 1 >= ends.get(partition, 0):
                unread.discard(partition)
        if not unread:
            return
