"""One lane of a worker: from its requests topic to its enriched topic."""

import threading
import time
from typing import Any, cast

from confluent_kafka import Consumer, Message, TopicPartition
from pydantic import ValidationError

from schemas.records import DeadLetter, Request
from schemas.topics import CACHE_KEY_HEADER, Topics
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Broken, Rejected, Undelivered
from stream.runtime.kafka import Cluster, header, take
from stream.runtime.metrics import InputMeter
from stream.runtime.outbox import Headers, Outbox, Receipt
from stream.runtime.repeats import LINK_HEADER, Seen, advance, is_repeat

from .commits import Commits, Offsets, Transactions
from .enricher import Enricher, Ticket
from .meter import OutputMeter
from .partition import Entry, Partition, Progress

_MOST_MESSAGES_A_POLL = 256
_MOST_BYTES_HELD = 32 << 20
_BUSY_POLL_SECONDS, _IDLE_POLL_SECONDS = 0.005, 0.1
_PAUSE_AFTER_SECONDS = 2  # Pausing discards prefetched messages, so a short wait just does not poll.


class LaneWorker:
    def __init__(self, cluster: Cluster, topics: Topics, enricher: Enricher, exactly_once: bool = False) -> None:
        self.last_turn: float | None = None
        self._topics, self._enricher = topics, enricher
        self._outbox = Outbox(cluster, [topics.enriched, topics.dead], topics.worker_group if exactly_once else None)
        self._commits: Commits = (Transactions if exactly_once else Offsets)(topics.requests, self._outbox)
        self._consumer = cluster.consumer(topics.worker_group, on_commit=self._commits.on_commit)
        self._input, self._output = InputMeter(topics.lane, "worker"), OutputMeter(topics.lane)
        self._partitions: dict[int, Partition] = {}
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
                if time.monotonic() - self._last_commit > self._commits.interval:
                    self._commit(last=False)  # 4. Commit what the broker has acknowledged.
            self._commit(last=True)
        except Broken:
            self._commit(last=True)
            raise
        except BaseException:
            self._outbox.abandon()
            raise
        finally:
            self._forget()
            self._consumer.close()

    def _poll(self) -> list[Message]:
        now = time.monotonic()
        if self.last_turn:
            self.last_turn = now
        full = self._enricher.saturated or self._bytes_held > _MOST_BYTES_HELD
        if full and self._enricher.busy and not self._paused and now - self._last_poll < _PAUSE_AFTER_SECONDS:
            self._enricher.collect(_IDLE_POLL_SECONDS)
            return []
        if full != self._paused:
            (self._consumer.pause if full else self._consumer.resume)(self._consumer.assignment())
            self._paused = full
        self._last_poll = now
        busy = self._enricher.busy or any(partition.unacknowledged for partition in self._partitions.values())
        seconds = _BUSY_POLL_SECONDS if busy else _IDLE_POLL_SECONDS
        self._polled = []
        for message in take(self._consumer, _MOST_MESSAGES_A_POLL, seconds):
            self._polled.append(message)  # A rebalance between two messages empties this list.
        self._input.read(len(self._polled))
        return self._polled

    def _admit(self, messages: list[Message]) -> None:
        entries, requests = [], []
        for message in messages:
            partition = self._partitions[cast(int, message.partition())]
            link = Seen.parse(header(message, LINK_HEADER))
            entry = Entry(message, partition.mark)
            if is_repeat(partition.mark, link):
                self._output.repeats.inc()
            else:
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
                record, key = outcome.record(), entry.message.key()
                headers: Headers = [(CACHE_KEY_HEADER, outcome.cache_key)] if outcome.cache_key else []
                self._outbox.send(receipt, self._topics.enriched, partition, key, record.to_json(), headers)
                self._output.published(record)
            except Rejected as error:
                outcome = self._dead_letter(error, entry.message, outcome.request)
        if isinstance(outcome, DeadLetter):
            self._outbox.bury(receipt, self._topics, partition, outcome)

    def _dead_letter(self, error: Exception, message: Message, request: Request | None) -> DeadLetter:
        position, run_id = (request.position, request.run_id) if request else (None, None)
        original = message.value() or b""
        source = self._topics.requests
        return dead_letter(error, "worker", source, original, key=message.key(), position=position, run_id=run_id)

    def _commit(self, last: bool) -> None:
        self._commits.commit(self._consumer, self._partitions, last)
        self._last_commit = time.monotonic()

    def _assigned(self, consumer: Consumer, assigned: list[TopicPartition]) -> None:
        committed: list[Any] = consumer.committed(assigned, timeout=30) if assigned else []
        self._partitions = {offset.partition: Partition(Seen.parse(offset.metadata)) for offset in committed}
        self._commits.begin(consumer)
        consumer.assign(assigned)
        consumer.resume(assigned)  # librdkafka remembers a pause from an earlier assignment.
        self._paused, self.last_turn = False, time.monotonic()

    def _revoked(self, consumer: Consumer, revoked: list[TopicPartition]) -> None:
        if self._partitions:
            self._commit(last=True)
        self._forget()

    def _lost(self, consumer: Consumer, lost: list[TopicPartition]) -> None:
        """Their new owner will publish what is unsent, so this lane drops it and starts again."""
        had_partitions = bool(self._partitions)
        self._forget()
        if had_partitions:
            raise Undelivered(f"the group has taken away the partitions of {self._topics.requests}")

    def _forget(self) -> None:
        self._partitions, self._polled, self._bytes_held = {}, [], 0
