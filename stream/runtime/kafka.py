"""Makes librdkafka clients. Every setting that the delivery promise rests on stands here."""

import contextlib
import logging
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer
from confluent_kafka.admin import AdminClient

from schemas.records import MAX_RECORD_BYTES
from schemas.settings import Settings

from .errors import CannotRun
from .security import Security

SESSION_SECONDS = 10
HEARTBEAT_SECONDS = 1
LONGEST_POLL_GAP_SECONDS = 30
_CONNECT_SECONDS = 5
_BATCH_BYTES = 256 * 1024

_log = logging.getLogger("librdkafka")


@dataclass(frozen=True)
class Cluster:
    address: str
    security: Security = field(default_factory=Security)
    embedded: bool = False
    """librdkafka's built-in cluster, which has no admin interface and keeps 5 MiB a partition."""
    throwaway: bool = False
    """The topics are new and their groups start at offset 0, so any offset reset means that records were lost."""

    @classmethod
    def connect(cls, settings: Settings, throwaway: bool = False) -> Self:
        """Fails quickly and with the cause, where a client would retry in silence."""
        if not settings.kafka:
            raise CannotRun("give --kafka HOST:PORT, or set WIREDESK_KAFKA")
        cluster = cls(settings.kafka, Security.of(settings), throwaway=throwaway)
        errors: list[KafkaError] = []
        quiet: dict[str, Any] = {"error_cb": errors.append, "log_level": 0}
        admin = AdminClient(cluster._common() | quiet)
        deadline = time.monotonic() + _CONNECT_SECONDS
        while time.monotonic() < deadline and not any(error.code() in _REFUSALS for error in errors):
            with contextlib.suppress(KafkaException):
                admin.list_topics(timeout=1)
                return cluster
            admin.poll(0)
        errors.sort(key=lambda error: (error.code() not in _REFUSALS, error.code() == KafkaError._ALL_BROKERS_DOWN))
        cause = errors[0].str().split(": ", 1)[-1] if errors else "no answer"
        raise CannotRun(f"cannot connect to Kafka at {cluster.address}: {' '.join(cause.split())}")

    @property
    def fetch_wait_ms(self) -> int:
        """A real broker answers as soon as there is data; the embedded one always waits this out."""
        return 5 if self.embedded else 100

    def admin(self) -> AdminClient:
        return AdminClient(self._common())

    def producer(self, most_bytes: int, transactions_of: str | None = None) -> Producer:
        """`most_bytes` is its topics' limit, which a broker applies to a whole batch."""
        delivery: dict[str, Any] = {
            "message.timeout.ms": 0,  # Outlast any outage.
            "enable.gapless.guarantee": True,  # Nothing overtakes a record that the broker refused.
        }
        if transactions_of:  # The group's generation fences a zombie, so the id need not outlive the producer.
            name = f"{transactions_of}.{uuid.uuid4().hex}"
            delivery = {"transactional.id": name, "transaction.timeout.ms": SESSION_SECONDS * 1000}
        return Producer(
            self._common()
            | delivery
            | {
                "enable.idempotence": True,  # Retries neither double nor reorder, and all replicas acknowledge.
                "partitioner": "murmur2_random",  # As Java's clients and aiokafka hash keys.
                "linger.ms": 1,
                "batch.size": max(1, min(_BATCH_BYTES, most_bytes)),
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
                "max.poll.interval.ms": LONGEST_POLL_GAP_SECONDS * 1000,
                "fetch.wait.max.ms": self.fetch_wait_ms,
                "queued.max.messages.kbytes": 8 * 1024,
                "fetch.queue.backoff.ms": 10,  # By default, fetching rests for a second whenever that queue fills.
            }
        )

    def _common(self) -> dict[str, Any]:
        return self.security.for_librdkafka() | {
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
            raise CannotRun(f"cannot read {message.topic() or 'from Kafka'}: {error.str()}")
        else:
            _log.warning("%s", error.str())


def header(message: Message, name: str) -> str | None:
    value = dict(message.headers() or ()).get(name)
    return value.decode(errors="replace") if isinstance(value, bytes) else None


_REFUSALS = KafkaError._AUTHENTICATION, KafkaError._SSL
_UNRECOVERABLE = (
    KafkaError._AUTO_OFFSET_RESET,
    KafkaError._BAD_COMPRESSION,  # librdkafka would go on after the records that it could not read.
    KafkaError._BAD_MSG,
    KafkaError._NOT_IMPLEMENTED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
)
