"""Asks the brokers about topics and consumer groups."""

from collections.abc import Mapping
from concurrent.futures import Future
from datetime import UTC, datetime
from typing import Any, TypeVar

from confluent_kafka import (
    ConsumerGroupTopicPartitions,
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
ENVELOPE_BYTES = 1000  # Headers and Kafka's own framing.
_KAFKA_DEFAULT_MESSAGE_BYTES = 1_048_588


class TopicAdmin:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.client = cluster.admin()

    def partitions(self, topic: str) -> int:
        """0 if there is no such topic."""
        try:
            # Asking for a topic by name may create it, which only the embedded cluster should do.
            name = topic if self._cluster.embedded else None
            found = self.client.list_topics(name, timeout=TIMEOUT_SECONDS).topics.get(topic)
        except KafkaException as error:
            raise CannotRun(f"cannot reach Kafka at {self._cluster.address}: {error.args[0].str()}") from None
        return len(found.partitions) if found else 0

    def require(self, topic: str) -> int:
        """Its number of partitions."""
        if count := self.partitions(topic):
            return count
        raise CannotRun(
            f"there is no topic {topic} at {self._cluster.address}: check --prefix, or start `wiredesk serve`"
        )

    def topic_id(self, topic: str) -> str | None:
        """Differs once a topic has been deleted and created again. None if the broker is too old to have ids."""
        if self._cluster.embedded:
            return None
        reply = self.client.describe_topics(TopicCollection([topic]), request_timeout=TIMEOUT_SECONDS)
        found = self._result(reply[topic], topic).topic_id
        return str(found) if found.get_most_significant_bits() else None

    def settings(self, topic: str) -> dict[str, str]:
        """Empty where we may not read them."""
        resource = ConfigResource(ResourceType.TOPIC, topic)
        reply = self.client.describe_configs([resource], request_timeout=TIMEOUT_SECONDS)[resource]
        error = reply.exception()
        if isinstance(error, KafkaException) and error.args[0].code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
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

    def offsets_since(self, topic: str, time: datetime) -> dict[int, int]:
        ends, found = (
            self.end_offsets(topic),
            self._offsets(topic, OffsetSpec.for_timestamp(int(time.timestamp() * 1e3))),
        )
        return {number: found[number].offset if found[number].offset >= 0 else end for number, end in ends.items()}

    def last_arrival(self, topic: str) -> datetime | None:
        milliseconds = max(found.timestamp for found in self._offsets(topic, OffsetSpec.max_timestamp()).values())
        return datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds > 0 else None

    def lag(self, group: str, topic: str, ends: Mapping[int, int] | None = None) -> int:
        """How many offsets the group has yet to commit, up to `ends` or the topic's own."""
        ends, firsts = self.end_offsets(topic) if ends is None else ends, self.first_offsets(topic)
        request = ConsumerGroupTopicPartitions(group, [TopicPartition(topic, number) for number in firsts])
        reply = self.client.list_consumer_group_offsets([request], request_timeout=TIMEOUT_SECONDS)[group]
        committed = {place.partition: place.offset for place in self._result(reply, group).topic_partitions}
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
        replies = self.client.list_offsets(
            wanted, isolation_level=IsolationLevel.READ_COMMITTED, request_timeout=TIMEOUT_SECONDS
        )
        return {place.partition: self._result(reply, topic) for place, reply in replies.items()}

    def _result(self, reply: Future[T], subject: str) -> T:
        try:
            return reply.result()
        except KafkaException as error:
            self.client = (
                self._cluster.admin()
            )  # Once a broker has been down, the old one may never find a group again.
            raise CannotRun(f"cannot ask Kafka about {subject}: {error.args[0].str()}") from None
