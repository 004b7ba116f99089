"""One lane of a worker: from its requests topic to its enriched topic."""

import logging
import threading
import time
from typing import Any, cast

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition
from pydantic import ValidationError

from schemas.records import DeadLetter, Request
from schemas.topics import Topics
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Rejected
from stream.runtime.kafka import Cluster, take
from stream.runtime.outbox import Outbox, Receipt
from stream.runtime.repeats import LINK_HEADER, Span, advance, is_repeat

from .enricher import Enricher, Ticket
from .partition import Entry, Partition, Progress

_MOST_MESSAGES_A_POLL = 256
_MOST_BYTES_HELD = 32 << 20
_BUSY_POLL_SECONDS, _IDLE_POLL_SECONDS = 0.005, 0.1
_COMMIT_SECONDS = 0.25
_PAUSE_AFTER_SECONDS = 2  # Pausing discards prefetched messages, so a short wait just does not poll.
_HANDOVER_SECONDS = 5

_log = logging.getLogger(__name__)


class LaneWorker:
    def __init__(self, cluster: Cluster, topics: Topics, enricher: Enricher) -> None:
        self.last_turn: float | None = None
        self._topics, self._enricher = topics, enricher
        self._outbox = Outbox(cluster, [topics.enriched, topics.dead])
        self._consumer = cluster.consumer(topics.worker_group, on_commit=self._committed)
        self._partitions: dict[int, Partition] = {}
        self._commits: dict[int, int] = {}
        self._polled: list[Message] = []
        self._bytes_held = 0
        self._paused = False
        self._last_poll = self._last_commit = time.monotonic()

    def run(self, stop: threading.Event) -> None:
        topics = [self._topics.requests]
        self._consumer.subscribe(topics, on_assign=self._assigned, on_revoke=self._revoked, on_lost=self._lost)
        try:
            while not stop.is_set():
                self._admit(self._poll())  # 1. Drop repeats, look up the cache, queue the misses.
                self._enricher.collect()  # 2. Cache what the model has written.
                self._publish()  # 3. Publish, in each partition's order.
                if time.monotonic() - self._last_commit > _COMMIT_SECONDS:
                    self._commit(wait=False)  # 4. Commit what the broker has acknowledged.
        finally:
            self._consumer.close()  # Calls `_revoked`.

    def _poll(self) -> list[Message]:
        now = time.monotonic()
        if self.last_turn:
            self.last_turn = now
        full = self._enricher.saturated or self._bytes_held > _MOST_BYTES_HELD
        if full and not self._paused and now - self._last_poll < _PAUSE_AFTER_SECONDS:
            self._enricher.collect(_IDLE_POLL_SECONDS)
            return []
        if full != self._paused:
            (self._consumer.pause if full else self._consumer.resume)(self._consumer.assignment())
            self._paused = full
        self._last_poll = now
        seconds = _BUSY_POLL_SECONDS if self._enricher.busy else _IDLE_POLL_SECONDS
        self._polled = []
        for message in take(self._consumer, _MOST_MESSAGES_A_POLL, seconds):
            self._polled.append(message)  # A rebalance between two messages empties this list.
        return self._polled

    def _admit(self, messages: list[Message]) -> None:
        entries, requests = [], []
        for message in messages:
            partition = self._partitions[cast(int, message.partition())]
            link = Span.parse(dict(message.headers() or ()).get(LINK_HEADER))
            entry = Entry(message, partition.mark)
            if not is_repeat(partition.mark, link):
                entry.mark = partition.mark = advance(partition.mark, link)
                try:
                    requests.append(Request.model_validate_json(message.value() or b""))
                    entries.append(entry)
                except ValidationError as error:
                    entry.outcome = self._dead_letter(error, message, None)
            partition.unpublished.append(entry)
            self._bytes_held += len(message)
        for entry, ticket in zip(entries, self._enricher.submit(requests), strict=True):
            entry.outcome = ticket

    def _publish(self) -> None:
        for number, partition in self._partitions.items():
            receipt, entry = Receipt(), None
            for entry in partition.take_ready():
                self._bytes_held -= len(entry.message)
                self._send(entry, number, receipt)
            if entry:
                partition.unacknowledged.append((receipt, Progress(cast(int, entry.message.offset()) + 1, entry.mark)))
        self._outbox.poll()

    def _send(self, entry: Entry, partition: int, receipt: Receipt) -> None:
        outcome = entry.outcome
        if isinstance(outcome, Ticket):
            try:
                value = outcome.record().to_json()
                self._outbox.send(receipt, self._topics.enriched, partition, entry.message.key(), value)
            except Rejected as error:
                outcome = self._dead_letter(error, entry.message, outcome.request)
        if isinstance(outcome, DeadLetter):
            self._outbox.bury(receipt, self._topics.dead, partition, outcome)

    def _dead_letter(self, error: Exception, message: Message, request: Request | None) -> DeadLetter:
        position, run_id = (request.position, request.run_id) if request else (None, None)
        original = message.value() or b""
        source = self._topics.requests
        return dead_letter(error, "worker", source, original, key=message.key(), position=position, run_id=run_id)

    def _commit(self, wait: bool) -> None:
        self._last_commit = time.monotonic()
        offsets = []
        for number, partition in self._partitions.items():
            partition.settle()
            if (safe := partition.safe) and safe.next_offset != self._commits.get(number):
                offsets.append(TopicPartition(self._topics.requests, number, safe.next_offset, str(safe.mark or "-")))
        if not offsets:
            return
        try:
            self._consumer.commit(offsets=offsets, asynchronous=not wait)  # type: ignore[call-overload]
        except KafkaException as error:
            self._committed(error.args[0], offsets)

    def _committed(self, error: KafkaError | None, offsets: list[TopicPartition]) -> None:
        if error:
            _log.warning("a commit failed, so some records may be published again: %s", error.str())
        else:
            self._commits.update((offset.partition, offset.offset) for offset in offsets if not offset.error)

    def _assigned(self, consumer: Consumer, assigned: list[TopicPartition]) -> None:
        committed: list[Any] = consumer.committed(assigned, timeout=30) if assigned else []
        self._partitions = {offset.partition: Partition(Span.parse(offset.metadata)) for offset in committed}
        consumer.assign(assigned)
        consumer.resume(assigned)  # librdkafka remembers a pause from an earlier assignment.
        self._paused, self.last_turn = False, time.monotonic()

    def _revoked(self, consumer: Consumer, revoked: list[TopicPartition]) -> None:
        """Commits all that was published, so that the next owner repeats nothing."""
        self._outbox.flush(_HANDOVER_SECONDS)
        self._commit(wait=True)
        self._lost(consumer, revoked)

    def _lost(self, consumer: Consumer, lost: list[TopicPartition]) -> None:
        self._partitions, self._commits, self._polled, self._bytes_held = {}, {}, [], 0
