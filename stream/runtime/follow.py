"""Reads topics without joining a group or committing anything."""

import logging
import time
from collections.abc import Generator, Iterator, Mapping
from typing import TypeVar, cast

from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, Consumer, Message, TopicPartition
from pydantic import ValidationError

from schemas.records import Enriched, Record
from schemas.topics import Topics

from .errors import CannotRun, describe
from .kafka import Cluster, take
from .topics import TopicAdmin

R = TypeVar("R", bound=Record)

_PATIENCE_SECONDS = 30

_log = logging.getLogger(__name__)


def follow(cluster: Cluster, topics: list[str], from_start: bool) -> Consumer:
    admin = TopicAdmin(cluster)
    offset = OFFSET_END if not from_start else 0 if cluster.throwaway else OFFSET_BEGINNING
    partitions = [TopicPartition(topic, number, offset) for topic in topics for number in range(admin.require(topic))]
    consumer = _reader(cluster, topics[0])
    consumer.assign(partitions)
    return consumer


def follow_from(cluster: Cluster, topic: str, offsets: Mapping[int, int]) -> Consumer:
    consumer = _reader(cluster, topic)
    consumer.assign([TopicPartition(topic, number, offset) for number, offset in offsets.items()])
    return consumer


def read_to_end(cluster: Cluster, topic: str, starts: Mapping[int, int] | None = None) -> Iterator[list[Message]]:
    """What the topic holds now, in batches, which may be empty."""
    admin = TopicAdmin(cluster)
    oldest, ends = admin.first_offsets(topic), admin.end_offsets(topic)
    starts = {number: max(first, (starts or {}).get(number, 0)) for number, first in oldest.items()}
    unread = {number: end for number, end in ends.items() if end > starts[number]}
    with follow_from(cluster, topic, {number: starts[number] for number in unread}) as consumer:
        last_message = time.monotonic()
        while unread:
            messages = list(take(consumer, 500, 0.1))
            yield [message for message in messages if _before(message, ends)]
            for place in consumer.position([TopicPartition(topic, number) for number in unread]):
                if place.offset >= unread[place.partition]:  # It also passes transactions' markers.
                    del unread[place.partition]
            if messages:
                last_message = time.monotonic()
            elif time.monotonic() - last_message > _PATIENCE_SECONDS:
                raise CannotRun(f"Kafka has stopped sending the records of {topic}")


def parse(kind: type[R], message: Message) -> R | None:
    try:
        return kind.model_validate_json(message.value() or b"")
    except ValidationError as error:
        place = message.topic(), message.partition(), message.offset()
        _log.warning("passing over %s, partition %s, offset %s: %s", *place, describe(error))
        return None


def enriched_records(cluster: Cluster, topics: Topics, from_start: bool) -> Generator[Enriched, None, None]:
    """Never ends."""
    with follow(cluster, [topics.enriched], from_start) as consumer:
        while True:
            yield from filter(None, (parse(Enriched, message) for message in take(consumer, 1000, 0.2)))


def _reader(cluster: Cluster, topic: str) -> Consumer:
    """librdkafka wants a group even so. With this name, one ACL on the prefix covers it."""
    return cluster.consumer(f"{topic}.readers")


def _before(message: Message, ends: Mapping[int, int]) -> bool:
    return cast(int, message.offset()) < ends[cast(int, message.partition())]
