"""`run`: sends files through the whole pipeline, and yields each item's outcome in input order."""

import contextlib
import time
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

from confluent_kafka import Message, TopicPartition

from schemas.records import DeadLetter, Enriched
from schemas.settings import Settings
from stream.feeds.items import Item
from stream.runtime.errors import CannotRun
from stream.runtime.follow import follow
from stream.runtime.kafka import take
from stream.runtime.outbox import ANY_PARTITION, Outbox, Receipt

from .deployment import Deployment, deploy
from .read_ahead import ReadAhead

# The embedded broker silently drops what a partition holds beyond 5 MiB, and one partition may get every story.
_WINDOW_BYTES = 4 << 20
_PATIENCE_SECONDS = 600
_FRAMING_BYTES = 500

Place = tuple[int | None, int | None]


@dataclass
class _Pending:
    item: Item | DeadLetter
    place: Place | None = None

    @property
    def weight(self) -> int:
        """At least the size of its record on any topic: the body again as the summary, and the figures in that."""
        return 3 * len(self.item.value if isinstance(self.item, Item) else self.item.original) + 3000

    def note_place(self, message: Message) -> None:
        self.place = message.partition(), message.offset()


def run(items: Iterable[Item | DeadLetter], settings: Settings) -> Generator[Enriched | DeadLetter, None, None]:
    with deploy(settings) as deployment:
        yield from run_on(deployment, items)


def run_on(deployment: Deployment, items: Iterable[Item | DeadLetter]) -> Generator[Enriched | DeadLetter, None, None]:
    yield from _Run(deployment).outcomes(ReadAhead(items))


class _Unalerted:
    """The records that the alert agent has yet to commit. They too must not drop out of the embedded broker."""

    def __init__(self, deployment: Deployment) -> None:
        self._topic = deployment.topics.enriched
        self.consumer = deployment.cluster.consumer(deployment.topics.alert_group)  # It only asks, and never joins.
        self._sizes: dict[int, deque[tuple[int, int]]] = {}
        self._bytes: Counter[int] = Counter()

    @property
    def weight(self) -> int:
        return max(self._bytes.values(), default=0)

    def add(self, message: Message) -> None:
        partition, size = message.partition() or 0, len(message) + len(message.key() or b"") + _FRAMING_BYTES
        self._sizes.setdefault(partition, deque()).append((message.offset() or 0, size))
        self._bytes[partition] += size

    def forget_committed(self) -> None:
        for place in self.consumer.committed([TopicPartition(self._topic, number) for number in self._sizes], 10):
            sizes = self._sizes[place.partition]
            while sizes and sizes[0][0] < place.offset:
                self._bytes[place.partition] -= sizes.popleft()[1]


class _Run:
    def __init__(self, deployment: Deployment) -> None:
        self._topics, self._deployment = deployment.topics, deployment
        self._outbox = Outbox(deployment.cluster, [self._topics.raw, self._topics.dead])
        self._unalerted = _Unalerted(deployment) if deployment.alerting and deployment.cluster.embedded else None
        self._reader = follow(deployment.cluster, [self._topics.enriched, self._topics.dead], from_start=True)
        self._pending: deque[_Pending] = deque()
        self._weight = 0
        self._arrived: dict[Place | None, Enriched | DeadLetter] = {}

    def outcomes(self, items: ReadAhead[Item | DeadLetter]) -> Iterator[Enriched | DeadLetter]:
        last_outcome = time.monotonic()
        with self._reader, self._unalerted.consumer if self._unalerted else contextlib.nullcontext():
            while self._pending or not items.exhausted:
                self._deployment.check()
                all_admitted = self._admit(items)
                self._receive()
                if all_admitted and not self._pending:
                    last_outcome = time.monotonic()
                while self._pending and (outcome := self._outcome_of(self._pending[0])):
                    self._weight -= self._pending.popleft().weight
                    yield outcome
                    last_outcome = time.monotonic()
                if time.monotonic() - last_outcome > _PATIENCE_SECONDS:
                    raise CannotRun(f"the pipeline has stalled with {len(self._pending):,} stories in it")
        self._outbox.flush(5)

    def _admit(self, items: ReadAhead[Item | DeadLetter]) -> bool:
        """False if an item has to wait for room."""
        while item := items.peek():
            pending = _Pending(item)
            if not self._has_room(pending.weight):
                return False
            if isinstance(item, Item):
                self._outbox.send(Receipt(pending.note_place), self._topics.raw, ANY_PARTITION, item.key, item.value)
            elif self._deployment.console:  # It shows only what is on the topic.
                self._outbox.bury(Receipt(), self._topics, ANY_PARTITION, item)
            self._pending.append(pending)
            self._weight += pending.weight
            items.advance()
        return True

    def _has_room(self, weight: int) -> bool:
        taken = self._weight
        if self._unalerted and self._unalerted.weight:
            if taken + self._unalerted.weight + weight > _WINDOW_BYTES:
                self._unalerted.forget_committed()
            taken += self._unalerted.weight
        return not taken or taken + weight <= _WINDOW_BYTES

    def _receive(self) -> None:
        for message in take(self._reader, 1000, 0.02):
            kind = Enriched if message.topic() == self._topics.enriched else DeadLetter
            record = kind.model_validate_json(message.value() or b"")
            if self._unalerted and kind is Enriched:
                self._unalerted.add(message)
            if record.position:
                self._arrived[record.position.partition, record.position.offset] = record
        self._outbox.poll()

    def _outcome_of(self, pending: _Pending) -> Enriched | DeadLetter | None:
        if isinstance(pending.item, DeadLetter):
            return pending.item
        outcome = self._arrived.pop(pending.place, None)
        return outcome.model_copy(update={"source": pending.item.where}) if isinstance(outcome, DeadLetter) else outcome
