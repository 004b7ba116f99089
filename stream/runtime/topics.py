"""Creates and inspects topics."""

import time
from collections.abc import Iterable
from concurrent.futures import Future
from typing import Any

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import ConfigResource, NewTopic, ResourceType  # type: ignore[attr-defined]

from schemas.records import MAX_RECORD_BYTES
from schemas.topics import Topics

from .errors import CannotRun
from .kafka import Cluster

_TIMEOUT_SECONDS = 8
_KAFKA_DEFAULT_MESSAGE_BYTES = 1_048_588
_ENVELOPE_BYTES = 1000  # Headers and Kafka's own framing.


class TopicAdmin:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._admin = cluster.admin()

    def partitions(self, topic: str) -> int:
        """0 if there is no such topic."""
        try:
            # Asking for a topic by name may create it, which only the embedded cluster should do.
            name = topic if self._cluster.embedded else None
            found = self._admin.list_topics(name, timeout=_TIMEOUT_SECONDS).topics.get(topic)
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

    def ensure(self, topics: Topics, partitions: int) -> int:
        """Creates what a lane lacks, and returns how many partitions its raw topic has."""
        partitions = self._create_if_missing(topics.raw, partitions)
        for name in topics.names[1:]:
            if (count := self._create_if_missing(name, partitions)) < partitions:
                raise CannotRun(
                    f"{name} has {count} partitions and {topics.raw} has {partitions}: "
                    f"a story keeps its partition number, so add partitions to {name}"
                )
        return partitions

    def topic_id(self, topic: str) -> str | None:
        """Differs once a topic has been deleted and created again. None if the broker does not tell."""
        if self._cluster.embedded:
            return None
        try:
            reply = self._admin.describe_topics(TopicCollection([topic]), request_timeout=_TIMEOUT_SECONDS)
            found = reply[topic].result().topic_id
        except KafkaException:
            return None
        return str(found) if found.get_most_significant_bits() else None

    def record_limit(self, topic: str) -> int:
        """The most bytes of key and value that the topic is sure to accept."""
        if self._cluster.embedded:
            return MAX_RECORD_BYTES
        resource = ConfigResource(ResourceType.TOPIC, topic)
        try:
            reply = self._admin.describe_configs([resource], request_timeout=_TIMEOUT_SECONDS)
            limit = int(reply[resource].result()["max.message.bytes"].value)
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_AUTHORIZATION_FAILED:
                raise CannotRun(f"cannot read the settings of {topic}: {error.args[0].str()}") from None
            limit = _KAFKA_DEFAULT_MESSAGE_BYTES
        return min(MAX_RECORD_BYTES, limit - _ENVELOPE_BYTES)

    def delete(self, topics: Topics) -> None:
        """Deletes a lane's topics and groups, as far as the broker allows."""
        groups = [topics.agent_group, topics.worker_group]
        _wait_for(self._admin.delete_consumer_groups(groups, request_timeout=_TIMEOUT_SECONDS).values())
        _wait_for(self._admin.delete_topics(list(topics.names), request_timeout=_TIMEOUT_SECONDS).values())

    def _create_if_missing(self, name: str, partitions: int) -> int:
        if count := self.partitions(name):
            return count
        config = {"max.message.bytes": str(MAX_RECORD_BYTES + _ENVELOPE_BYTES)}
        try:
            topic = NewTopic(name, partitions, config=config)
            self._admin.create_topics([topic], request_timeout=_TIMEOUT_SECONDS)[name].result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise CannotRun(f"cannot create the topic {name}: {error.args[0].str()}") from None
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not (count := self.partitions(name)):  # Brokers learn of it a moment after the controller.
            if time.monotonic() > deadline:
                raise CannotRun(f"the topic {name} exists, but the broker does not show it")
            time.sleep(0.05)
        return count


def _wait_for(replies: Iterable[Future[Any]]) -> None:
    for reply in replies:
        reply.exception()
