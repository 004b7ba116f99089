"""A run's id, and what Kafka holds of it."""

import re
import secrets
import time
import zlib
from array import array
from collections.abc import Iterator
from datetime import UTC, datetime

from confluent_kafka import Message

from schemas.records import DeadLetter
from schemas.topics import RUN_ID_HEADER, Topics
from stream.feeds.items import Item
from stream.runtime.errors import CannotRun
from stream.runtime.follow import parse, read_to_end
from stream.runtime.kafka import Cluster, header
from stream.runtime.outbox import Headers
from stream.runtime.topics import TopicAdmin

_ITEM_HEADER, _ITEM_FORMAT = "wiredesk-item", 1
_CLOCK_SLACK_SECONDS = 600


def new_run_id() -> str:
    """It starts with its time, so that its records can be found without reading a topic from the start."""
    return f"{int(time.time()):08x}{secrets.token_hex(4)}"


class Run:
    def __init__(self, cluster: Cluster, topics: Topics, run_id: str) -> None:
        if not re.fullmatch("[0-9a-f]{16}", run_id):
            raise CannotRun(f"{run_id!r} is not an id that `replay` printed")
        self.cluster, self.topics, self.id = cluster, topics, run_id
        self.raw_ends: dict[int, int] = {}
        """By partition, the offset after the run's last story."""
        self.resumed = 0
        self._checksums = array("I")

    def headers(self, number: int, item: Item | DeadLetter) -> Headers:
        return [(RUN_ID_HEADER, self.id), (_ITEM_HEADER, f"{_ITEM_FORMAT} {number} {_checksum(item)}")]

    def note(self, message: Message) -> None:
        if message.topic() == self.topics.raw:
            self.raw_ends[message.partition() or 0] = (message.offset() or 0) + 1

    def recall(self) -> None:
        """Learns from the topics themselves what is out, so it is right however the run ended."""
        for message in self._own_messages():
            _, number, checksum = map(int, str(header(message, _ITEM_HEADER)).split())
            self._checksums.extend([0] * (number + 1 - len(self._checksums)))
            self._checksums[number] = checksum
            self.note(message)
        if not self._checksums:
            raise CannotRun(
                f"{self.topics.raw} holds nothing of the run {self.id}: check --lane, or leave out --resume"
            )

    def is_out(self, number: int, item: Item | DeadLetter) -> bool:
        known = self._checksums[number] if number < len(self._checksums) else 0
        if known and known != _checksum(item):
            raise CannotRun(f"the run {self.id} had other input or options: --resume needs the same ones")
        self.resumed += bool(known)
        return bool(known)

    def pipeline_letters(self) -> Iterator[DeadLetter]:
        """What agents and workers rejected."""
        seen = set()
        for message in self._messages_since_start(self.topics.dead):
            letter = parse(DeadLetter, message)
            if letter and letter.run_id == self.id and letter.stage != "reader" and letter.id not in seen:
                seen.add(letter.id)
                yield letter

    def _own_messages(self) -> Iterator[Message]:
        for topic in (self.topics.raw, self.topics.dead):
            for message in self._messages_since_start(topic):
                if header(message, RUN_ID_HEADER) == self.id and header(message, _ITEM_HEADER):
                    yield message

    def _messages_since_start(self, topic: str) -> Iterator[Message]:
        began = datetime.fromtimestamp(max(0, int(self.id[:8], 16) - _CLOCK_SLACK_SECONDS), UTC)
        for messages in read_to_end(self.cluster, topic, TopicAdmin(self.cluster).offsets_since(topic, began)):
            yield from messages


def _checksum(item: Item | DeadLetter) -> int:
    """Never 0."""
    return zlib.crc32(item.value if isinstance(item, Item) else item.original) or 1
