"""Publishes records, and tells when the broker has acknowledged them."""

import contextlib
from collections.abc import Callable, Iterable, Iterator

from confluent_kafka import KafkaError, KafkaException, Message, TopicPartition

from schemas.records import DeadLetter
from schemas.topics import Topics

from . import metrics
from .dead_letters import shortened
from .errors import CannotRun, Rejected, Undelivered
from .kafka import Cluster
from .topics import TopicAdmin

_TRANSACTION_SECONDS = 10
_PURGED = KafkaError._PURGE_QUEUE, KafkaError._PURGE_INFLIGHT  # To raise for these would interrupt an abort.

ANY_PARTITION = -1
"""Chosen by the key's hash."""

Headers = list[tuple[str, str | bytes | None]]


class Receipt:
    """Stands for some records. Their input may be committed once it is `complete`, and not before."""

    __slots__ = ("_on_delivery", "dropped", "unacknowledged")

    def __init__(self, on_delivery: Callable[[Message], None] | None = None) -> None:
        self.unacknowledged, self.dropped = 0, False
        self._on_delivery = on_delivery

    @property
    def complete(self) -> bool:
        return not self.unacknowledged

    def settle(self, error: KafkaError | None, message: Message) -> None:
        if not error:
            self.unacknowledged -= 1
            if self._on_delivery:
                self._on_delivery(message)
        elif error.code() in _PURGED:
            self.dropped = True
        else:
            raise Undelivered(f"Kafka refused a record for {message.topic()}: {error.str()}")


class Outbox:
    """For one thread. A failed delivery raises `Undelivered` from a later call, and its receipt never completes."""

    def __init__(self, cluster: Cluster, topics: Iterable[str], transactions_of: str | None = None) -> None:
        admin = TopicAdmin(cluster)
        self._limits = {topic: admin.record_limit(topic) for topic in topics}
        self._producer = cluster.producer(min(self._limits.values()), transactions_of)
        self._begun: set[tuple[str, int]] = set()
        with _delivering():
            for topic in self._limits:  # The first record should not wait for a connection.
                self._producer.list_topics(topic, timeout=10)
            if transactions_of:
                self._producer.init_transactions(_TRANSACTION_SECONDS)
                self._producer.begin_transaction()  # The broker's clock for it starts with its first record.

    def send(
        self,
        receipt: Receipt,
        topic: str,
        partition: int,
        key: bytes | None,
        value: bytes,
        headers: Headers | None = None,
    ) -> None:
        """Blocks while the queue is full, and for a partition's first record.

        Raises `Rejected` if the topic cannot hold the record.
        """
        if (size := len(value) + len(key or b"")) > self._limits[topic]:
            raise Rejected.too_large(f"its record for {topic}", size, self._limits[topic])
        while True:
            try:
                self._producer.produce(topic, value, key, partition, receipt.settle, headers=headers)
            except BufferError:
                self.poll(0.05)
            except KafkaException as error:
                self.poll()  # An earlier record's report names the cause.
                raise Undelivered(f"Kafka refused a record for {topic}: {error.args[0].str()}") from None
            else:
                break
        receipt.unacknowledged += 1
        # A broker lets a new producer start at any sequence number, so its second batch could pass a refused first.
        if partition != ANY_PARTITION and (topic, partition) not in self._begun:
            self.wait_for(receipt)
            self._begun.add((topic, partition))

    def bury(
        self, receipt: Receipt, topics: Topics, partition: int, letter: DeadLetter, headers: Headers | None = None
    ) -> None:
        try:
            self.send(receipt, topics.dead, partition, None, letter.to_json(), headers)
        except Rejected:
            self.send(receipt, topics.dead, partition, None, shortened(letter).to_json(), headers)
        metrics.DEAD_LETTERS.labels(topics.lane, letter.stage, letter.reason).inc()

    def poll(self, seconds: float = 0) -> None:
        """Settles the receipts of what the broker has answered."""
        with _delivering():
            self._producer.poll(seconds)

    def wait_for(self, receipt: Receipt) -> None:
        while not receipt.complete:
            if receipt.dropped:
                raise Undelivered("Kafka refused a record or a transaction, so what followed it was dropped")
            self.poll(0.05)

    def flush(self, seconds: float) -> bool:
        with _delivering():
            return not self._producer.flush(seconds)

    def deliver(self, seconds: float) -> None:
        """Raises unless all that was sent is acknowledged in time."""
        if not self.flush(seconds):
            raise CannotRun(
                f"Kafka gave no acknowledgement within {seconds:g} seconds, for {len(self._producer):,} records"
            )

    def commit_transaction(self, offsets: list[TopicPartition], membership: object) -> None:
        """All that was sent becomes visible together with `offsets`, unless `membership` of the group has lapsed."""
        with _delivering():
            self._producer.send_offsets_to_transaction(offsets, membership, _TRANSACTION_SECONDS)
            self._producer.commit_transaction(_TRANSACTION_SECONDS)
            self._producer.begin_transaction()

    def abandon(self) -> None:
        """Drops what is unsent, and aborts an open transaction so that readers need not wait for its timeout."""
        self._producer.purge(blocking=False)
        with contextlib.suppress(KafkaException, Undelivered):
            self._producer.abort_transaction(2)


@contextlib.contextmanager
def _delivering() -> Iterator[None]:
    try:
        yield
    except KafkaException as error:
        raise Undelivered(f"Kafka refused a record or a transaction: {error.args[0].str()}") from None
