"""Reads input on a thread of its own, so that a quiet pipe does not hold back the stories that came before."""

import contextlib
import queue
import threading
from collections.abc import Iterable
from typing import Generic, TypeVar

T = TypeVar("T")

_MOST_ITEMS = 64


class ReadAhead(Generic[T]):
    def __init__(self, items: Iterable[T]) -> None:
        self.exhausted = False
        self._next: T | None = None
        self._queue: queue.Queue[T | Exception] = queue.Queue(_MOST_ITEMS)
        threading.Thread(target=self._read, args=[items], daemon=True).start()

    def peek(self, seconds: float = 0.002) -> T | None:
        """The next item, if it comes in time."""
        if self._next is None and not self.exhausted:
            with contextlib.suppress(queue.Empty):
                item = self._queue.get(timeout=seconds)
                if isinstance(item, StopIteration):
                    self.exhausted = True
                elif isinstance(item, Exception):
                    raise item
                else:
                    self._next = item
        return self._next

    def advance(self) -> None:
        self._next = None

    def _read(self, items: Iterable[T]) -> None:
        try:
            for item in items:
                self._queue.put(item)
        except Exception as error:
            self._queue.put(error)
        else:
            self._queue.put(StopIteration())
