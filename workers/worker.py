"""A worker: its models, shared by a thread for each lane."""

import functools
import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from confluent_kafka import KafkaException

from schemas.settings import Settings
from schemas.topics import LANES, Lane, Topics
from stream.runtime import metrics
from stream.runtime.errors import Broken, CannotRun, Undelivered
from stream.runtime.kafka import Cluster
from stream.runtime.redis_client import redis_client

from .cache import Cache
from .enricher import Enricher
from .lane import LaneWorker
from .models import Models

_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 2, 30

_log = logging.getLogger(__name__)


def run_worker(
    settings: Settings, cluster: Cluster, lanes: Sequence[Lane], stop: threading.Event, beat: Callable[[], None]
) -> None:
    """Runs until `stop` is set, and calls `beat` for as long as the model and every lane are turning."""
    # Within its deadline a story waits out the batch in progress, and then its own.
    batch_seconds = min(settings.latency_budget, (settings.deadline or math.inf) / 2)
    with Models.load(settings).running(batch_seconds) as models, ThreadPoolExecutor(len(lanes)) as threads:
        keepers = []
        for lane in lanes:
            cache = Cache(redis_client(settings.redis), settings.cache_seconds) if settings.redis else None
            enricher = models.enricher(cache, LANES.index(lane), settings.deadline if lane == "live" else None)
            keepers.append(_LaneKeeper(cluster, Topics.of(settings.prefix, lane), enricher, settings.exactly_once))
        results = [threads.submit(keeper.run, stop) for keeper in keepers]
        while not stop.wait(0.1):
            if any(result.done() for result in results):
                stop.set()
            elif all(keeper.turning for keeper in keepers) and not models.hung:
                beat()
        for result in results:
            result.result()


class _LaneKeeper:
    """After trouble with Kafka a lane starts again from its last commit, and the model stays loaded."""

    def __init__(self, cluster: Cluster, topics: Topics, enricher: Enricher, exactly_once: bool) -> None:
        self._new_lane = functools.partial(LaneWorker, cluster, topics, enricher, exactly_once)
        self._lane, self._name, self._throwaway = self._new_lane(), topics.lane, cluster.throwaway
        self._failed_at = -math.inf

    @property
    def turning(self) -> bool:
        """Also while it waits for Kafka: starting the process again would only cost the time to load the model."""
        now = time.monotonic()
        return now - (self._lane.last_turn or -math.inf) < 2 or now - self._failed_at < _LONGEST_RETRY_SECONDS

    def run(self, stop: threading.Event) -> None:
        failures = 0
        while not stop.wait(_RETRY_SECONDS if failures else 0):
            try:
                if failures:
                    self._lane = self._new_lane()
                self._lane.run(stop)
            except (CannotRun, KafkaException) as error:
                lost_input = self._throwaway and not isinstance(error, Undelivered)
                if isinstance(error, Broken) or lost_input or not (failures or self._lane.last_turn):
                    raise
                failures, self._failed_at = failures + 1, time.monotonic()
                metrics.LANE_RESTARTS.labels(self._name).inc()
                _log.error("the %s lane starts again from its last commit: %s", self._name, error)
