"""The order of story time, in which a back-test and a replay both judge records."""

import heapq
import itertools
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Generic, NamedTuple, TypeVar

from pydantic import ValidationError

from schemas.records import Enriched
from stream.runtime.errors import Rejected

T = TypeVar("T")

UNDATED = datetime.min.replace(tzinfo=UTC)


def read_record(data: bytes) -> Enriched:
    """Raises `Rejected`, also for times that could not be compared."""
    try:
        record = Enriched.model_validate_json(data)
    except ValidationError as error:
        raise Rejected.because_of(error) from None
    if not all(time.tzinfo for time in (record.published_at, record.issued_at, record.received_at) if time):
        raise Rejected("invalid", "a time names no zone: write it as 2026-10-20T06:00:00Z")
    return record


class Stamp(NamedTuple):
    received_at: datetime
    published_at: datetime | None
    id: str

    @classmethod
    def of(cls, record: Enriched) -> "Stamp":
        return cls(record.received_at, record.published_at, record.id)


class StoryOrder(Generic[T]):
    """By time, then id, then arrival. A record with no time follows what came before it of its own story."""

    def __init__(self) -> None:
        self._heap: list[tuple[datetime, str, int, T]] = []
        self._latest: dict[str, datetime] = {}
        self._arrivals = itertools.count()

    def __bool__(self) -> bool:
        return bool(self._heap)

    def add(self, stamp: Stamp, item: T) -> None:
        """Each story's records must come in their order of arrival."""
        latest = self._latest.get(stamp.id, UNDATED)
        time = stamp.published_at or latest
        self._latest[stamp.id] = max(time, latest)
        heapq.heappush(self._heap, (time, stamp.id, next(self._arrivals), item))

    def take(self, before: datetime | None = None) -> Iterator[T]:
        while self._heap and (before is None or self._heap[0][0] < before):
            time, story_id, _, item = heapq.heappop(self._heap)
            if self._latest.get(story_id) == time:
                del self._latest[story_id]
            yield item
