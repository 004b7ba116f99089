"""The micro-batcher. It never waits for company: a batch is whatever queued up during the previous one."""

import itertools
import math
import threading
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar


class Batchable(Protocol):
    @property
    def tokens(self) -> int: ...

    @property
    def beams(self) -> int: ...


T = TypeVar("T", bound=Batchable)


class Batcher(Generic[T]):
    def __init__(self, rows: int, token_budget: int | None) -> None:
        self._rows, self._budget = rows, token_budget or math.inf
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
        does not wait for filler, and one beam width.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._closed or any(self._queues.values()))
            if self._closed:
                return []
            _, _, queue = min((priority, queue[0][0], queue) for (priority, _), queue in self._queues.items() if queue)
            batch: list[T] = []
            room = self._budget
            while queue and (
                not batch or (_cost(queue[0][1]) <= room and (len(batch) + 1) * batch[0].beams <= self._rows)
            ):
                batch.append(queue.popleft()[1])
                room -= _cost(batch[-1])
            return batch

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()


def _cost(job: Batchable) -> int:
    return job.tokens * job.beams
