"""`run`: sends files through the whole pipeline, and yields each item's outcome in input order."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

from confluent_kafka import Message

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
        yield from _Run(deployment).outcomes(ReadAhead(items))


class _Run:
    def __init__(self, deployment: Deployment) -> None:
        self._topics, self._children = deployment.topics, deployment.children
        self._outbox = Outbox(deployment.cluster, [self._topics.raw])
        self._reader = follow(deployment.cluster, [self._topics.enriched, self._topics.dead], from_start=True)
        self._pending: deque[_Pending] = deque()
        self._weight = 0
        self._arrived: dict[Place | None, Enriched | DeadLetter] = {}

    def outcomes(self, items: ReadAhead[Item | DeadLetter]) -> Iterator[Enriched | DeadLetter]:
        last_outcome = time.monotonic()
        with self._reader:
            while self._pending or not items.exhausted:
                self._children.check()
                self._admit(items)
                self._receive()
                if not self._pending:
                    last_outcome = time.monotonic()
                while self._pending and (outcome := self._outcome_of(self._pending[0])):
                    self._weight -= self._pending.popleft().weight
                    yield outcome
                    last_outcome = time.monotonic()
                if time.monotonic() - last_outcome > _PATIENCE_SECONDS:
                    raise CannotRun(f"the pipeline has stalled with {len(self._pending):,} stories in it")

    def _admit(self, items: ReadAhead[Item | DeadLetter]) -> None:
        while item := items.peek():
            pending = _Pending(item)
            if self._pending and self._weight + pending.weight > _WINDOW_BYTES:
                return
            if isinstance(item, Item):
                self._outbox.send(Receipt(pending.note_place), self._topics.raw, ANY_PARTITION, item.key, item.value)
            self._pending.append(pending)
            self._weight += pending.weight
            items.advance()

    def _receive(self) -> None:
        for message in take(self._reader, 1000, 0.02):
            kind = Enriched if message.topic() == self._topics.enriched else DeadLetter
            record = kind.model_validate_json(message.value() or b"")
            if record.position:
                self._arrived[record.position.partition, record.position.offset] = record
        self._outbox.poll()

    def _outcome_of(self, pending: _Pending) -> Enriched | DeadLetter | None:
        if isinstance(pending.item, DeadLetter):
            return pending.item
        outcome = self._arrived.pop(pending.place, None)
        return outcome.model_copy(update={"source": pending.item.where}) if isinstance(outcome, DeadLetter) else outcome
