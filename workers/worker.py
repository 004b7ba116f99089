"""A worker: one model, shared by a thread for each lane."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from schemas.settings import Settings
from schemas.topics import LANES, Lane, Topics
from stream.runtime.kafka import Cluster

from .cache import Cache
from .enricher import Enricher
from .lane import LaneWorker
from .model import HeadlineModel
from .model_thread import ModelThread


def run_worker(
    settings: Settings, cluster: Cluster, lanes: Sequence[Lane], stop: threading.Event, beat: Callable[[], None]
) -> None:
    """Runs until `stop` is set, and calls `beat` for as long as every lane is turning."""
    with (
        ModelThread(HeadlineModel(settings), settings.batch_tokens) as model,
        ThreadPoolExecutor(len(lanes)) as threads,
    ):
        workers = []
        for lane in lanes:
            cache = Cache(settings.redis.get_secret_value(), settings.cache_seconds) if settings.redis else None
            enricher = Enricher(model, cache, priority=LANES.index(lane))
            workers.append(LaneWorker(cluster, Topics.of(settings.prefix, lane), enricher))
        running = [threads.submit(worker.run, stop) for worker in workers]
        while not stop.wait(0.1):
            if any(lane.done() for lane in running):
                stop.set()
            elif all(worker.last_turn and time.monotonic() - worker.last_turn < 2 for worker in workers):
                beat()
        for lane_result in running:
            lane_result.result()
