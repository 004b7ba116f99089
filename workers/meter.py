"""Records the metrics of a lane's output."""

from typing import get_args

from schemas.records import Enriched, HeadlineOrigin
from schemas.topics import Lane
from stream.runtime import metrics


class OutputMeter:
    """Looking labels up costs more than counting does, so it is done once."""

    def __init__(self, lane: Lane) -> None:
        self.repeats = metrics.REPEATS.labels(lane)
        origins = (*get_args(HeadlineOrigin), None)
        self._records = {origin: metrics.RECORDS.labels(lane, origin or "withdrawn") for origin in origins}
        self._extract, self._queue, self._generate = (
            metrics.STAGE_SECONDS.labels(lane, stage) for stage in ("extract", "queue", "generate")
        )

    def published(self, record: Enriched) -> None:
        self._records[record.headline_origin].inc()
        self._extract.observe(record.timings_ms.extract / 1000)
        self._queue.observe(record.timings_ms.queue / 1000)
        if record.timings_ms.generate:
            self._generate.observe(record.timings_ms.generate / 1000)
