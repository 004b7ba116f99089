"""Holds each story back until its time has come."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from schemas.records import DeadLetter
from stream.feeds.items import Item


@dataclass
class Rhythm:
    speed: float = math.inf
    max_gap: float = math.inf
    """The longest wait, in real seconds."""
    clock: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep
    _latest: datetime | None = None
    _due: float = 0.0

    def wait_for(self, item: Item | DeadLetter) -> Item | DeadLetter:
        """Each story's moment follows from the last one's, and not from the present, so delays do not add up."""
        if self.speed < math.inf and isinstance(item, Item) and item.published_at:
            if self._latest is None:
                self._latest, self._due = item.published_at, self.clock()
            elif item.published_at > self._latest:
                self._due += min(self.max_gap, (item.published_at - self._latest).total_seconds() / self.speed)
                self._latest = item.published_at
                self.sleep(max(0.0, self._due - self.clock()))
        return item
