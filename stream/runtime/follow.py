"""Reads topics without joining a group or committing anything."""

import logging
from collections.abc import Generator

from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, Consumer, TopicPartition
from pydantic import ValidationError

from schemas.records import Enriched
from schemas.topics import Topics

from .errors import describe
from .kafka import Cluster, take
from .topics import TopicAdmin

_log = logging.getLogger(__name__)


def follow(cluster: Cluster, topics: list[str], from_start: bool) -> Consumer:
    admin = TopicAdmin(cluster)
    offset = OFFSET_END if not from_start else 0 if cluster.throwaway else OFFSET_BEGINNING
    partitions = [TopicPartition(topic, number, offset) for topic in topics for number in range(admin.require(topic))]
    consumer = cluster.consumer("wiredesk-reader")
    consumer.assign(partitions)
    return consumer


def enriched_records(cluster: Cluster, topics: Topics, from_start: bool) -> Generator[Enriched, None, None]:
    """Never ends."""
    with follow(cluster, [topics.enriched], from_start) as consumer:
        while True:
            for message in take(consumer, 1000, 0.2):
                try:
                    yield Enriched.model_validate_json(message.value() or b"")
                except ValidationError as error:
                    place = message.partition(), message.offset()
                    _log.warning("partition %s, offset %s is no enriched record: %s", *place, describe(error))
