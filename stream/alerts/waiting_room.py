"""Holds a replay's records until no earlier one can still come, so that its alerts do not depend on its speed.

`replay` publishes in order of time, and each partition keeps that order. So a record may go once every partition
has shown a later one, or once all that the raw topic held when a later one arrived has come through.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from schemas.records import Enriched
from schemas.topics import Topics
from stream.runtime.errors import CannotRun
from stream.runtime.follow import read_to_end
from stream.runtime.kafka import Cluster
from stream.runtime.outbox import Receipt
from stream.runtime.topics import TopicAdmin

from .order import UNDATED, Stamp, StoryOrder

MOST_BYTES = 256 << 20
_STEP_SECONDS = 0.2
_QUIET_SECONDS = 1

_log = logging.getLogger(__name__)


class Held(NamedTuple):
    value: bytes
    partition: int
    offset: int
    receipt: Receipt
    hold: Receipt
    """Counts its batch's records that are still here, so that the batch is not committed."""


@dataclass
class _Run:
    order: StoryOrder[Held] = field(default_factory=StoryOrder)
    latest: dict[int, datetime] = field(default_factory=dict)
    """By partition."""
    arrivals: int = 0


class WaitingRoom:
    def __init__(self, cluster: Cluster, topics: Topics, read_to: Mapping[int, int]) -> None:
        """`read_to` is the agent's own: by partition, the offset after the last record that it has added."""
        self._cluster, self._topics, self._read_to, self._admin = cluster, topics, read_to, TopicAdmin(cluster)
        self._runs: defaultdict[str | None, _Run] = defaultdict(_Run)
        self._sweep: Iterator[list[Held]] = iter(())
        self._bytes, self._last_step, self._last_arrival = 0, 0.0, 0.0

    def __bool__(self) -> bool:
        return bool(self._bytes)

    def add(self, record: Enriched, held: Held) -> None:
        run = self._runs[record.run_id]
        run.order.add(Stamp.of(record), held)
        run.latest[held.partition] = record.published_at or run.latest.get(held.partition, UNDATED)
        run.arrivals += 1
        self._bytes, self._last_arrival = self._bytes + len(held.value), time.monotonic()

    def release(self) -> list[Held]:
        """Call it often, also when nothing has come."""
        due: list[Held] = []
        for run in self._runs.values():
            if len(run.latest) >= len(self._read_to):
                due += run.order.take(min(run.latest.values()))
        if self._bytes > MOST_BYTES:
            _log.warning("a partition of the replay is far behind, so alerts on copies may differ from a back-test's")
            due += [held for run in self._runs.values() for held in run.order.take()]
        if self._runs and time.monotonic() - self._last_step > _STEP_SECONDS:
            due += self._step()
            self._last_step = time.monotonic()
        self._bytes -= sum(len(held.value) for held in due)
        return due

    def _step(self) -> list[Held]:
        try:
            if (due := next(self._sweep, None)) is None:
                self._sweep = self._new_sweep()
            return next(self._sweep) if due is None else due
        except CannotRun as error:
            _log.warning("the replay's alerts wait: %s", error)
            return []

    def _new_sweep(self) -> Iterator[list[Held]]:
        """Follows the raw topic's present end through the pipeline. It yields nothing until that is here."""
        before = [(name, run, run.arrivals, max(run.latest.values())) for name, run in self._runs.items()]
        for group, topic in self._topics.readers.values():
            ends = self._admin.end_offsets(topic)
            while self._admin.lag(group, topic, ends):
                yield []
        ends = self._admin.end_offsets(self._topics.enriched)
        while not self._has_read(ends):
            yield []
        due: list[Held] = []
        for name, run, arrivals, newest in before:
            # While a run goes on, more records with the newest time may be on their way.
            due += run.order.take(newest if run.arrivals > arrivals else None)
            if not run.order:
                del self._runs[name]
        yield due

    def _has_read(self, ends: Mapping[int, int]) -> bool:
        if all(self._read_to.get(number, 0) >= end for number, end in ends.items()):
            return True
        # What is left may be only transactions' markers, or have passed out of retention.
        quiet = time.monotonic() - self._last_arrival > _QUIET_SECONDS
        return quiet and not any(read_to_end(self._cluster, self._topics.enriched, self._read_to))
