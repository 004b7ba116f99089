"""Every metric that a role records. `serve` adds up those of its processes, and adds lag and restarts."""

import time

from prometheus_client import Counter, Gauge, Histogram

from schemas.topics import Lane

_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_SIZES = (1, 4, 16, 64, 256, 1024)

INPUT = Counter("wiredesk_input", "Messages read.", ["lane", "role"])
INPUT_AGE = Gauge(
    "wiredesk_last_input_age_seconds",
    "Since the last message was read, or since the start.",
    ["lane", "role"],
    multiprocess_mode="livemin",
)
REQUESTS = Counter("wiredesk_requests", "Stories sent to the workers.", ["lane"])
SKIPPED = Counter("wiredesk_skipped", "Control messages and media items.", ["lane", "kind"])
DEAD_LETTERS = Counter("wiredesk_dead_letters", "Dead letters written.", ["lane", "stage", "reason"])
REPEATS = Counter("wiredesk_repeats", "Requests that an agent sent again, and a worker dropped.", ["lane"])
RECORDS = Counter("wiredesk_records", "Enriched records, by the origin of the headline.", ["lane", "origin"])
CACHE = Counter("wiredesk_cache_lookups", "Lookups of a headline: hit or miss.", ["result"])
GIVEN_UP = Counter(
    "wiredesk_model_skipped", "Inputs that got no model's answer: deadline, error or extractor.", ["cause"]
)
STAGE_SECONDS = Histogram(
    "wiredesk_stage_seconds", "A record's time in extract, queue and generate.", ["lane", "stage"], buckets=_SECONDS
)
BATCH_STORIES = Histogram("wiredesk_batch_stories", "Stories in a batch of a model.", ["model"], buckets=_SIZES)
BATCH_SECONDS = Histogram("wiredesk_batch_seconds", "The time of a batch of a model.", ["model"], buckets=_SECONDS)
LANE_RESTARTS = Counter("wiredesk_lane_restarts", "Times that a worker's lane went back to its commit.", ["lane"])
REDIS_ERRORS = Counter("wiredesk_redis_errors", "Calls to Redis that failed.", ["role"])
ALERTS = Counter("wiredesk_alerts", "Alerts published: match or retraction.", ["lane", "kind"])
WEBHOOK_CALLS = Counter("wiredesk_webhook_calls", "Calls of a webhook: delivered or failed.", ["webhook", "result"])
BROKEN_FILE = Gauge(
    "wiredesk_broken_file", "1 while an edit of the rules or symbols is refused.", ["file"], multiprocess_mode="livemax"
)


class InputMeter:
    """Call it on every turn of a loop, so that a dead feed shows."""

    def __init__(self, lane: Lane, role: str) -> None:
        self._count, self._age = INPUT.labels(lane, role), INPUT_AGE.labels(lane, role)
        self._last_input = time.monotonic()

    def read(self, messages: int) -> None:
        if messages:
            self._last_input = time.monotonic()
            self._count.inc(messages)
        self._age.set(time.monotonic() - self._last_input)
