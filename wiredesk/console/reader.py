"""Follows a lane's topics, in no consumer group. Where it cannot keep up, it skips ahead. Every call blocks."""

import dataclasses
import time
from typing import NamedTuple, cast

from confluent_kafka import Consumer, Message, TopicPartition

from schemas.topics import Topics
from stream.runtime.follow import read_to_end
from stream.runtime.kafka import Cluster, take
from stream.runtime.topics import TopicAdmin

from .backlog import MOST_BYTES

BATCH = 200
MOST_BEHIND = 50_000
_RECENT = 1000
_CHECK_SECONDS = 1


class Gap(NamedTuple):
    topic: str
    offsets: int | None
    """None if the topic was made anew."""


class Reader:
    def __init__(self, cluster: Cluster, topics: Topics) -> None:
        # As on throwaway topics, lost records must raise an error, and not be passed over in silence.
        self._cluster, self._admin = dataclasses.replace(cluster, throwaway=True), TopicAdmin(cluster)
        self._names = topics.enriched, topics.alerts, topics.dead, topics.redriven
        self._positions: dict[str, dict[int, int]] = {name: {} for name in self._names}
        self._consumer: Consumer | None = None
        self._checked = 0.0

    def recall(self) -> list[Message]:
        """Each topic's latest messages, oldest first. Reading goes on from there."""
        messages: list[Message] = []
        for topic, positions in self._positions.items():
            firsts, ends = self._admin.first_offsets(topic), self._admin.end_offsets(topic)
            positions.update(ends)
            if firsts == ends:
                continue
            for batch in read_to_end(self._cluster, topic, {number: _recent(ends, number) for number in ends}):
                messages = _newest(messages + [one for one in batch if _offset(one) < ends[_partition(one)]])
        return messages

    def connect(self) -> list[Gap]:
        """Goes on where it was, if that is still there and not too far back."""
        self.close()
        spans = {name: (self._admin.first_offsets(name), self._admin.end_offsets(name)) for name in self._names}
        gaps = [gap for name, span in spans.items() if (gap := self._catch_up(name, *span))]
        self._consumer = self._cluster.consumer("wiredesk-console")
        self._consumer.assign(self._places())
        return gaps

    def read(self) -> list[Message] | None:
        """None if it is time to `connect` again."""
        if not self._consumer or self._is_out_of_step(self._consumer):
            return None
        messages = list(take(self._consumer, BATCH, 0.2))
        for message in messages:
            self._positions[cast(str, message.topic())][_partition(message)] = _offset(message) + 1
        return messages

    def has_other_partitions(self) -> bool:
        """Safe to call from another thread."""
        return any(self._admin.partitions(name) != len(self._positions[name]) for name in self._names)

    def close(self) -> None:
        if self._consumer:
            self._consumer.close()
            self._consumer = None

    def _catch_up(self, topic: str, firsts: dict[int, int], ends: dict[int, int]) -> Gap | None:
        old = {number: self._positions[topic].get(number, 0) for number in ends}
        made_anew = any(old[number] > ends[number] for number in ends)
        lost = any(old[number] < firsts[number] for number in ends)
        if not (made_anew or lost or sum(ends.values()) - sum(old.values()) > MOST_BEHIND // 2):
            self._positions[topic] = old
            return None
        new = {number: max(firsts[number], _recent(ends, number), 0 if made_anew else old[number]) for number in ends}
        self._positions[topic] = new
        return Gap(topic, None if made_anew else sum(new.values()) - sum(old.values()))

    def _is_out_of_step(self, consumer: Consumer) -> bool:
        if time.monotonic() - self._checked < _CHECK_SECONDS:
            return False
        self._checked = time.monotonic()
        ends = [(consumer.get_watermark_offsets(place, cached=True)[1], place.offset) for place in self._places()]
        return sum(max(0, end - position) for end, position in ends) > MOST_BEHIND

    def _places(self) -> list[TopicPartition]:
        return [
            TopicPartition(topic, number, offset)
            for topic, positions in self._positions.items()
            for number, offset in positions.items()
        ]


def _recent(ends: dict[int, int], number: int) -> int:
    return ends[number] - max(1, _RECENT // len(ends))


def _newest(messages: list[Message]) -> list[Message]:
    """In order of time, and no more bytes than the backlog would keep."""
    messages.sort(key=lambda message: message.timestamp()[1])
    excess, start = sum(map(len, messages)) - MOST_BYTES, 0
    while excess > 0:
        excess, start = excess - len(messages[start]), start + 1
    return messages[start:]


def _partition(message: Message) -> int:
    return cast(int, message.partition())


def _offset(message: Message) -> int:
    return cast(int, message.offset())
