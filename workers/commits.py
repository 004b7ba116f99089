"""The two ways in which a worker commits its progress."""

import logging
from abc import ABC, abstractmethod

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from stream.runtime.errors import Undelivered
from stream.runtime.outbox import Outbox

from .partition import Partition

_FLUSH_SECONDS = 5

_log = logging.getLogger(__name__)


class Commits(ABC):
    interval: float

    def __init__(self, topic: str, outbox: Outbox) -> None:
        self._topic, self._outbox = topic, outbox
        self._committed: dict[int, int] = {}

    def begin(self, consumer: Consumer) -> None:
        """Partitions have been assigned."""
        self._committed = {}

    @abstractmethod
    def commit(self, consumer: Consumer, partitions: dict[int, Partition], last: bool) -> None:
        """The `last` one before a handover covers all that was published, so that the next owner repeats nothing."""

    def on_commit(self, error: KafkaError | None, offsets: list[TopicPartition]) -> None:
        if error:
            _log.warning("a commit failed, so some records may be published again: %s", error.str())
        else:
            self._committed.update((offset.partition, offset.offset) for offset in offsets if not offset.error)

    def _new_offsets(self, partitions: dict[int, Partition]) -> list[TopicPartition]:
        offsets = []
        for number, partition in partitions.items():
            partition.settle()
            if (safe := partition.safe) and safe.next_offset != self._committed.get(number):
                offsets.append(TopicPartition(self._topic, number, safe.next_offset, str(safe.mark or "-")))
        return offsets


class Offsets(Commits):
    """At least once: an offset is committed after the broker has acknowledged its record."""

    interval = 0.25

    def commit(self, consumer: Consumer, partitions: dict[int, Partition], last: bool) -> None:
        if last:
            self._outbox.flush(_FLUSH_SECONDS)
        if offsets := self._new_offsets(partitions):
            try:
                consumer.commit(offsets=offsets, asynchronous=not last)  # type: ignore[call-overload]
            except KafkaException as error:
                self.on_commit(error.args[0], offsets)


class Transactions(Commits):
    """Exactly once: records and offsets become visible together, or not at all."""

    interval = 0.05  # Readers see nothing before the commit.

    def begin(self, consumer: Consumer) -> None:
        super().begin(consumer)
        # Not at each commit: after a timeout librdkafka reports generation -1, which brokers do not fence.
        self._membership = consumer.consumer_group_metadata()

    def commit(self, consumer: Consumer, partitions: dict[int, Partition], last: bool) -> None:
        self._outbox.flush(_FLUSH_SECONDS)
        offsets = self._new_offsets(partitions)
        if any(partition.unacknowledged for partition in partitions.values()):
            raise Undelivered("Kafka has not acknowledged a transaction's records")
        if offsets:
            self._outbox.commit_transaction(offsets, self._membership)
            self.on_commit(None, offsets)
