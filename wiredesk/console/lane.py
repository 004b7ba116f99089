"""Keeps one lane's history and figures up to date."""

import asyncio
import contextlib
import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from confluent_kafka import KafkaException, Message

from schemas.alerts import Alert
from schemas.records import DeadLetter, Enriched
from schemas.topics import Topics
from stream.runtime.errors import CannotRun
from stream.runtime.follow import parse
from stream.runtime.kafka import Cluster
from stream.runtime.status import lags
from stream.runtime.topics import TopicAdmin

from .backlog import Backlog
from .history import History
from .meter import Meter
from .reader import BATCH, Reader

T = TypeVar("T")

_GATHER_SECONDS = 0.004  # Under load, a few large batches cost far less than many small ones.
_KAFKA_SILENCE_SECONDS = 5
_SETTLING_SECONDS = 3
_SHAPE_SECONDS = 5

_log = logging.getLogger(__name__)


class LaneWatch:
    def __init__(self, cluster: Cluster, topics: Topics) -> None:
        self.topics, self.history, self.meter = topics, History(Backlog()), Meter()
        self.topic_id: str | None = None
        """The enriched topic's."""
        self._admin, self._reader = TopicAdmin(cluster), Reader(cluster, topics)
        self._threads = ThreadPoolExecutor(2)  # One reads and one asks, and neither waits for the other.
        self._lag, self._lag_time = 0, 0.0
        self._reshaped, self._shape_due = False, 0.0
        self._read: dict[int, int] = {}
        self._earlier_reads: deque[dict[int, int]] = deque(maxlen=_SETTLING_SECONDS)

    @property
    def kafka_answers(self) -> bool:
        return time.monotonic() - self._lag_time < _KAFKA_SILENCE_SECONDS

    @property
    def settled_offsets(self) -> dict[int, int]:
        """How far the enriched topic had come a few seconds ago. A reader that is not there yet is behind."""
        return self._earlier_reads[0]

    async def recall(self) -> None:
        messages = await self._in_thread(self._reader.recall)
        for message in messages:
            self._take(message, is_new=False)
        self._earlier_reads.append(dict(self._read))
        await self._in_thread(self._ask_brokers)

    async def run(self) -> None:
        await asyncio.gather(self._follow(), self._watch_brokers(), self._sample())

    async def _follow(self) -> None:
        warning, connected = "", False
        while True:
            try:
                messages = await self._in_thread(self._reader.read) if connected and not self._reshaped else None
                if messages is None:
                    await self._connect()
                    warning, connected = "", True
                    continue
            except (CannotRun, KafkaException) as error:
                connected = False
                if warning != (warning := str(error)):
                    _log.warning("the console will read on from where it can: %s", warning)
                await asyncio.sleep(0.2)
                continue
            for message in messages:
                self._take(message, is_new=True)
            if len(messages) < BATCH:
                await asyncio.sleep(_GATHER_SECONDS)

    async def _connect(self) -> None:
        self._reshaped = False
        for gap in await self._in_thread(self._reader.connect):
            self.history.note_gap(gap.offsets, withdrawals_lost=gap.topic == self.topics.enriched)
            if gap == (self.topics.enriched, None):
                self._read.clear()

    def _take(self, message: Message, is_new: bool) -> None:
        topic = message.topic()
        if topic == self.topics.enriched:
            self._read[message.partition() or 0] = (message.offset() or 0) + 1
            if record := parse(Enriched, message):
                self.history.add_record(record)
                if is_new:
                    self.meter.count(record)
        elif topic == self.topics.alerts:
            if alert := parse(Alert, message):
                self.history.add_alert(alert)
        elif topic == self.topics.redriven:
            self.history.settle_letter((message.key() or b"").decode(errors="replace"))
        elif letter := parse(DeadLetter, message):
            self.history.add_letter(letter)

    async def _watch_brokers(self) -> None:
        while True:
            await asyncio.sleep(1)
            with contextlib.suppress(CannotRun):  # It shows as `kafka_answers`.
                await self._in_thread(self._ask_brokers)

    def _ask_brokers(self) -> None:
        if time.monotonic() > self._shape_due:
            self._reshaped = self._reader.has_other_partitions()
            self.topic_id = self._admin.topic_id(self.topics.enriched)
            self._shape_due = time.monotonic() + _SHAPE_SECONDS
        self._lag, self._lag_time = sum(lags(self._admin, self.topics).values()), time.monotonic()

    async def _sample(self) -> None:
        while True:
            await asyncio.sleep(1)
            self.meter.close_sample(self._lag if self.kafka_answers else None, self.history.letter_changes)
            self._earlier_reads.append(dict(self._read))

    async def _in_thread(self, function: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, function)
