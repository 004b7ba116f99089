"""The two ways in which a worker commits its progress."""

import logging
from typing import Protocol

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from stream.runtime.errors import Undelivered
from stream.runtime.outbox import Outbox

from .partition import Partition

_FLUSH_SECONDS = 5

_log = logging.getLogger(__name__)


class Commits(Protocol):
    interval: float

    def begin(self, consumer: Consumer) -> None:
        """Partitions have been assigned."""

    def commit(self, consumer: Consumer, partitions: dict[int, Partition], last: bool) -> None:
        """The `last` one before a handover covers all that was published, so that the next owner repeats nothing."""


class Offsets:
    """At least once: an offset is committed after the broker has acknowledged its record."""

    interval = 0.25

    def __init__(self, topic: str, outbox: Outbox) -> None:
        self._topic, self._outbox = topic, outbox
        self._committed: dict[int, int] = {}

    def begin(self, consumer: Consumer) -> None:
        self._committed = {}

    def commit(self, consumer: Consumer, partitions: dict[int, Partition], last: bool) -> None:
        if last:
            self._outbox.flush(_FLUSH_SECONDS)
        if offsets := _new_offsets(self._topic, partitions, self._committed):
            try:
                consumer.commit(offsets=offsets, asynchronous=not last)  # type: ignore[call-overload]
            except KafkaException as error:
                self.on_commit(error.args[0], offsets)

    def on_commit(self, error: KafkaError | None, offsets: list[TopicPartition]) -> None:
        if error:
            _log.warning("a commit failed, so some records may be published again: %s", error.str())
        else:
            self._committed.update((offset.partition, offset.offset) for offset in offsets if not offset.error)


class Transactions:
    """Exactly once: records and offsets become visible together, or not at all."""

    interval = 0.05  # Readers see nothing before the commit.

    def __init__(self, topic: str, outbox: Outbox) -> None:
        self._topic, self._outbox = topic, outbox
        self._committed: dict[int, int] = {}
        self._membership: object = None

    def begin(self, consumer: Consumer) -> None:
        # Not at each commit: after a timeout librdkafka reports generation -1, which brokers do not fence.
        self._membership, self._committed = consumer.consumer_group_metadata(), {}

    def commit(self, consumer: Consumer, partitions: dict[int, Partition], last: bool) -> None:
        self._outbox.flush(_FLUSH_SECONDS)
        offsets = _new_offsets(self._topic, partitions, self._committed)
        if any(partition.unacknowledged for partition in partitions.values()):
            raise Undelivered("Kafka has not acknowledged a transaction's records")
        if offsets:
            self._outbox.commit_transaction(offsets, self._membership)
            self._committed.update((offset.partition, offset.offset) for offset in offsets)


def _new_offsets(topic: str, partitions: dict[int, Partition], committed: dict[int, int]) -> list[TopicPartition]:
    offsets = []
    for number, partition in partitions.items():
        partition.settle()
        if (safe := partition.safe) and safe.next_offset != committed.get(number):
            offsets.append(TopicPartition(topic, number, safe.next_offset, str(safe.mark or "-")))
    return offsets
