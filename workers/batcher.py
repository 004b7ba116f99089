"""The micro-batcher. It never waits for company: a batch is whatever queued up during the previous one."""

import itertools
import math
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar

_FIRST_TOKENS = 512  # Until a batch has been timed.
_AIM = 0.9  # Of the latency budget, because batches of one size vary.


class Batchable(Protocol):
    @property
    def tokens(self) -> int: ...

    @property
    def beams(self) -> int: ...

    @property
    def due(self) -> float:
        """When its answer stops being of use."""


T = TypeVar("T", bound=Batchable)


class Batcher(Generic[T]):
    """A batch fills at most `rows`, and holds as many tokens as have lately fitted into `seconds`."""

    def __init__(self, rows: int, seconds: float = math.inf, clock: Callable[[], float] = time.monotonic) -> None:
        self._rows, self._aim, self._clock = rows, seconds * _AIM, clock
        self._tokens: defaultdict[int, float] = defaultdict(lambda: _FIRST_TOKENS if seconds < math.inf else math.inf)
        self._held_back = False
        self._last_seconds = 0.0
        self._queues: defaultdict[tuple[int, int], deque[tuple[int, T]]] = defaultdict(deque)
        self._arrivals = itertools.count()
        self._changed = threading.Condition()
        self._closed = False

    def put(self, jobs: Iterable[T], priority: int) -> None:
        """Priority 0 goes first."""
        with self._changed:
            for job in jobs:
                self._queues[priority, job.beams].append((next(self._arrivals), job))
            self._changed.notify()

    def take(self) -> list[T]:
        """Blocks until there is work, and is empty only once closed.

        A batch starts with the oldest job of the first priority. It holds one priority, so that an urgent story
        does not wait for filler, and one beam width. Jobs that would finish too late are dropped: under overload,
        the model would otherwise work on nothing else.
        """
        with self._changed:
            while not self._closed:
                waiting = [(priority, jobs[0][0], beams) for (priority, beams), jobs in self._queues.items() if jobs]
                if not waiting:
                    self._changed.wait()
                    continue
                priority, _, beams = min(waiting)
                if batch := self._fill(self._queues[priority, beams], beams):
                    return batch
            return []

    def took(self, batch: Sequence[T], seconds: float) -> None:
        self._last_seconds = min(seconds, self._aim)
        if self._held_back or seconds > self._aim:
            self._tokens[batch[0].beams] = sum(job.tokens for job in batch) * self._aim / max(seconds, 1e-6)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _fill(self, queue: deque[tuple[int, T]], beams: int) -> list[T]:
        batch: list[T] = []
        room, finish, self._held_back = self._tokens[beams], self._clock() + self._last_seconds, False
        while queue and len(batch) < max(1, self._rows // beams):
            job = queue[0][1]
            if job.due >= finish:
                if batch and job.tokens > room:
                    self._held_back = True
                    break
                batch.append(job)
                room -= job.tokens
            queue.popleft()
        return batch
