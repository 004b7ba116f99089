"""Publishes records, and tells when the broker has acknowledged them."""

from collections.abc import Callable, Iterable

from confluent_kafka import KafkaError, Message

from schemas.records import DeadLetter

from .dead_letters import shortened
from .errors import CannotRun, Rejected
from .kafka import Cluster
from .topics import TopicAdmin

ANY_PARTITION = -1
"""Chosen by the key's hash."""

Headers = list[tuple[str, str | bytes | None]]


class Receipt:
    """Stands for some records. Their input may be committed once it is `complete`, and not before."""

    __slots__ = ("_on_delivery", "unacknowledged")

    def __init__(self, on_delivery: Callable[[Message], None] | None = None) -> None:
        self.unacknowledged = 0
        self._on_delivery = on_delivery

    @property
    def complete(self) -> bool:
        return not self.unacknowledged

    def settle(self, error: KafkaError | None, message: Message) -> None:
        if error:
            raise CannotRun(f"Kafka refused a record for {message.topic()}: {error.str()}")
        self.unacknowledged -= 1
        if self._on_delivery:
            self._on_delivery(message)


class Outbox:
    """For one thread. A failed delivery raises `CannotRun` from a later call, and its receipt never completes."""

    def __init__(self, cluster: Cluster, topics: Iterable[str]) -> None:
        admin = TopicAdmin(cluster)
        self._limits = {topic: admin.record_limit(topic) for topic in topics}
        self._producer = cluster.producer()
        for topic in self._limits:  # The first record should not wait for a connection.
            self._producer.list_topics(topic, timeout=10)

    def send(
        self,
        receipt: Receipt,
        topic: str,
        partition: int,
        key: bytes | None,
        value: bytes,
        headers: Headers | None = None,
    ) -> None:
        """Blocks only while the queue is full. Raises `Rejected` if the topic cannot hold the record."""
        if (size := len(value) + len(key or b"")) > self._limits[topic]:
            raise Rejected.too_large(f"its record for {topic}", size, self._limits[topic])
        while True:
            try:
                self._producer.produce(topic, value, key, partition, receipt.settle, headers=headers)
            except BufferError:
                self.poll(0.05)
            else:
                receipt.unacknowledged += 1
                return

    def bury(self, receipt: Receipt, topic: str, partition: int, letter: DeadLetter) -> None:
        try:
            self.send(receipt, topic, partition, None, letter.to_json())
        except Rejected:
            self.send(receipt, topic, partition, None, shortened(letter).to_json())

    def poll(self, seconds: float = 0) -> None:
        """Settles the receipts of what the broker has answered."""
        self._producer.poll(seconds)

    def flush(self, seconds: float) -> bool:
        return not self._producer.flush(seconds)
