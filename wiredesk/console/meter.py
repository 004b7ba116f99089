"""Sums up a lane's records, second by second."""

import time
from collections import deque
from datetime import UTC, datetime

from schemas.records import Enriched

from .contract import Sample

_MOST_SAMPLES = 300


class Meter:
    def __init__(self) -> None:
        self.samples: deque[Sample] = deque(maxlen=_MOST_SAMPLES)
        self._begin()

    def count(self, record: Enriched) -> None:
        self._latencies.append((record.emitted_at - record.received_at).total_seconds() * 1000)
        self._lookups += record.model is not None
        self._hits += record.cached

    def close_sample(self, lag: int | None, dead_letter_changes: int) -> None:
        latencies = sorted(self._latencies)
        median, p99 = (latencies[int(len(latencies) * share)] if latencies else None for share in (0.5, 0.99))
        sample = Sample(
            time=datetime.now(UTC),
            records_per_second=round(len(latencies) / max(time.monotonic() - self._began, 1), 1),
            latency_median_ms=median,
            latency_p99_ms=p99,
            cache_lookups=self._lookups,
            cache_hits=self._hits,
            lag=lag,
            dead_letter_changes=dead_letter_changes,
        )
        self.samples.append(sample)
        self._begin()

    def _begin(self) -> None:
        self._began, self._lookups, self._hits = time.monotonic(), 0, 0
        self._latencies: list[float] = []
