"""The micro-batcher. It never waits for company: a batch is whatever queued up during the previous one."""

import threading
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar


class Sized(Protocol):
    @property
    def tokens(self) -> int: ...


T = TypeVar("T", bound=Sized)


class Batcher(Generic[T]):
    def __init__(self, token_budget: int) -> None:
        self._budget = token_budget
        self._queues: defaultdict[int, deque[T]] = defaultdict(deque)
        self._changed = threading.Condition()
        self._closed = False

    def put(self, jobs: Iterable[T], priority: int) -> None:
        """Priority 0 goes first."""
        with self._changed:
            self._queues[priority].extend(jobs)
            self._changed.notify()

    def take(self) -> list[T]:
        """Blocks until there is work, and is empty only once closed.

        A batch holds one priority, so that an urgent story does not wait for filler.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._closed or any(self._queues.values()))
            if self._closed:
                return []
            queue = self._queues[min(priority for priority, queue in self._queues.items() if queue)]
            batch = [queue.popleft()]
            room = self._budget - batch[0].tokens
            while queue and queue[0].tokens <= room:
                room -= queue[0].tokens
                batch.append(queue.popleft())
            return batch

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
