"""Asks the brokers about topics and consumer groups."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from datetime import UTC, datetime
from typing import Any, TypeVar

from confluent_kafka import (
    Consumer,
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import ConfigResource, OffsetSpec, ResourceType  # type: ignore[attr-defined]

from schemas.records import MAX_RECORD_BYTES

from .errors import CannotRun
from .kafka import Cluster

T = TypeVar("T")

TIMEOUT_SECONDS = 8
NEWS_TRAVELS_SECONDS = 20
_NOT_YET = {
    KafkaError.UNKNOWN_TOPIC_OR_PART,
    KafkaError.NOT_LEADER_FOR_PARTITION,
    KafkaError.LEADER_NOT_AVAILABLE,
    KafkaError.OFFSET_NOT_AVAILABLE,
}
ENVELOPE_BYTES = 1000  # Headers and Kafka's own framing.
_KAFKA_DEFAULT_MESSAGE_BYTES = 1_048_588


class TopicAdmin:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.client = cluster.admin()
        self._consumers: dict[str, Consumer] = {}

    def partitions(self, topic: str) -> int:
        """0 if there is no such topic."""
        try:
            # Asking for a topic by name may create it, which only the embedded cluster should do.
            name = topic if self._cluster.embedded else None
            found = self.client.list_topics(name, timeout=TIMEOUT_SECONDS).topics.get(topic)
        except KafkaException as error:
            raise CannotRun(f"cannot reach Kafka at {self._cluster.address}: {error.args[0].str()}") from None
        return len(found.partitions) if found else 0

    def require(self, topic: str, patience_seconds: float = 3) -> int:
        """Its number of partitions."""
        for _ in _while_news_travels(patience_seconds):
            if count := self.partitions(topic):
                return count
        raise CannotRun(
            f"there is no topic {topic} at {self._cluster.address}: check --prefix, or start `wiredesk serve`"
        )

    def topic_id(self, topic: str) -> str | None:
        """Differs once a topic has been deleted and created again. None if the broker is too old to have ids."""
        if self._cluster.embedded:
            return None
        reply = _once_known(
            lambda: self.client.describe_topics(TopicCollection([topic]), request_timeout=TIMEOUT_SECONDS)[topic]
        )
        found = self._result(reply, topic).topic_id
        return str(found) if found.get_most_significant_bits() else None

    def settings(self, topic: str) -> dict[str, str]:
        """Empty where we may not read them."""
        resource = ConfigResource(ResourceType.TOPIC, topic)
        reply = _once_known(lambda: self.client.describe_configs([resource], request_timeout=TIMEOUT_SECONDS)[resource])
        if error_code(reply) == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            return {}
        return {name: entry.value for name, entry in self._result(reply, topic).items()}

    def record_limit(self, topic: str) -> int:
        """The most bytes of key and value that the topic is sure to accept."""
        if self._cluster.embedded:
            return MAX_RECORD_BYTES
        limit = int(self.settings(topic).get("max.message.bytes", _KAFKA_DEFAULT_MESSAGE_BYTES))
        return min(MAX_RECORD_BYTES, limit - ENVELOPE_BYTES)

    def first_offsets(self, topic: str) -> dict[int, int]:
        return {number: found.offset for number, found in self._offsets(topic, OffsetSpec.earliest()).items()}

    def end_offsets(self, topic: str) -> dict[int, int]:
        """Where a reader of committed records stops."""
        return {number: found.offset for number, found in self._offsets(topic, OffsetSpec.latest()).items()}

    def offsets_since(self, topic: str, since: datetime) -> dict[int, int]:
        ends, found = (
            self.end_offsets(topic),
            self._offsets(topic, OffsetSpec.for_timestamp(int(since.timestamp() * 1e3))),
        )
        return {number: found[number].offset if found[number].offset >= 0 else end for number, end in ends.items()}

    def last_arrival(self, topic: str) -> datetime | None:
        milliseconds = max(found.timestamp for found in self._offsets(topic, OffsetSpec.max_timestamp()).values())
        return datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds > 0 else None

    def lag(self, group: str, topic: str, ends: Mapping[int, int] | None = None) -> int:
        """How many offsets the group has yet to commit, up to `ends` or the topic's own."""
        ends, firsts = self.end_offsets(topic) if ends is None else ends, self.first_offsets(topic)
        # Not the admin client: librdkafka 2.16's crashes the process if the group's coordinator has moved.
        if group not in self._consumers:
            self._consumers[group] = self._cluster.consumer(group)
        try:
            self._consumers[group].poll(0)  # Hands over its log.
            places = self._consumers[group].committed([TopicPartition(topic, n) for n in firsts], TIMEOUT_SECONDS)
        except KafkaException as error:
            raise CannotRun(f"cannot ask Kafka about {group}: {error.args[0].str()}") from None
        committed = {place.partition: place.offset for place in places}
        return sum(max(0, end - max(committed[number], firsts[number])) for number, end in ends.items())

    def members(self, group: str) -> list[tuple[str, list[int]]]:
        """Each one's host and partitions."""
        reply = self.client.describe_consumer_groups([group], request_timeout=TIMEOUT_SECONDS)[group]
        return sorted(
            (member.host.lstrip("/"), sorted(place.partition for place in member.assignment.topic_partitions))
            for member in self._result(reply, group).members
        )

    def _offsets(self, topic: str, which: Any) -> dict[int, Any]:
        wanted = {TopicPartition(topic, number): which for number in range(self.require(topic))}
        for _ in _while_news_travels(TIMEOUT_SECONDS):
            replies = self.client.list_offsets(
                wanted, isolation_level=IsolationLevel.READ_COMMITTED, request_timeout=TIMEOUT_SECONDS
            )
            if _NOT_YET.isdisjoint(map(error_code, replies.values())):
                break
        return {place.partition: self._result(reply, topic) for place, reply in replies.items()}

    def _result(self, reply: Future[T], subject: str) -> T:
        try:
            return reply.result()
        except KafkaException as error:
            # Once a broker has been down, the old client may never find a group again.
            self.client = self._cluster.admin()
            raise CannotRun(f"cannot ask Kafka about {subject}: {error.args[0].str()}") from None


def error_code(reply: Future[Any]) -> int | None:
    error = reply.exception()
    return int(error.args[0].code()) if isinstance(error, KafkaException) else None


def _while_news_travels(seconds: float = NEWS_TRAVELS_SECONDS) -> Iterator[None]:
    """Each broker learns of a new topic or leader in its own time."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield
        time.sleep(0.1)


def _once_known(ask: Callable[[], Future[T]]) -> Future[T]:
    for _ in _while_news_travels():
        if error_code(reply := ask()) not in _NOT_YET:
            break
    return reply
