"""Makes librdkafka clients. Every setting that the delivery promise rests on stands here."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from confluent_kafka import Consumer, KafkaError, Message, Producer
from confluent_kafka.admin import AdminClient

from schemas.records import MAX_RECORD_BYTES

from .errors import CannotRun

SESSION_SECONDS = 10
HEARTBEAT_SECONDS = 1

_log = logging.getLogger("librdkafka")


@dataclass(frozen=True)
class Cluster:
    address: str
    embedded: bool = False
    """librdkafka's built-in cluster, which has no admin interface and keeps 5 MiB a partition."""
    throwaway: bool = False
    """The topics are new and their groups start at offset 0, so any offset reset means that records were lost."""

    @property
    def fetch_wait_ms(self) -> int:
        """A real broker answers as soon as there is data; the embedded one always waits this out."""
        return 5 if self.embedded else 100

    def admin(self) -> AdminClient:
        return AdminClient(self._common())

    def producer(self) -> Producer:
        return Producer(
            self._common()
            | {
                "enable.idempotence": True,  # Retries neither double nor reorder, and all replicas acknowledge.
                "message.timeout.ms": 0,  # Outlast any outage.
                "partitioner": "murmur2_random",  # As Java's clients and aiokafka hash keys.
                "linger.ms": 1,
                "batch.size": 256 * 1024,
                "message.max.bytes": MAX_RECORD_BYTES + 100_000,
                "queue.buffering.max.kbytes": 32 * 1024,
            }
        )

    def consumer(self, group: str, **callbacks: Any) -> Consumer:
        return Consumer(
            self._common()
            | callbacks
            | {
                "group.id": group,
                "enable.auto.commit": False,
                "enable.auto.offset.store": False,
                "isolation.level": "read_committed",
                "auto.offset.reset": "error" if self.throwaway else "earliest",
                "session.timeout.ms": SESSION_SECONDS * 1000,
                "heartbeat.interval.ms": HEARTBEAT_SECONDS * 1000,
                "fetch.wait.max.ms": self.fetch_wait_ms,
                "queued.max.messages.kbytes": 8 * 1024,
                "fetch.queue.backoff.ms": 10,  # By default, fetching rests for a second whenever that queue fills.
            }
        )

    def _common(self) -> dict[str, Any]:
        return {
            "bootstrap.servers": self.address,
            "client.id": "wiredesk",
            "socket.nagle.disable": True,
            "reconnect.backoff.max.ms": 2000,
            "logger": _log,
        }


def take(consumer: Consumer, most: int, seconds: float) -> Iterator[Message]:
    """Waits for one message, and adds what is already there. `consume` would wait for all `most`."""
    for _ in range(most):
        message = consumer.poll(seconds)
        if message is None:
            return
        seconds, error = 0, message.error()
        if error is None:
            yield message
        elif error.fatal() or error.code() in _UNRECOVERABLE:
            raise CannotRun(f"cannot read {message.topic()}: {error.str()}")
        else:
            _log.warning("%s", error.str())


_UNRECOVERABLE = (
    KafkaError._AUTO_OFFSET_RESET,
    KafkaError._BAD_COMPRESSION,  # librdkafka would go on after the records that it could not read.
    KafkaError._BAD_MSG,
    KafkaError._NOT_IMPLEMENTED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
)
