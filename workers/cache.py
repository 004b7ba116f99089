"""The headline cache. Redis only saves work: whatever goes wrong with it is a miss."""

import logging
import time
from collections.abc import Mapping, Sequence
from typing import Literal, cast

import redis
from pydantic import BaseModel, ValidationError

from stream.runtime import metrics
from stream.runtime.redis_client import HEADLINE_KEYS, cause_of

_REST_SECONDS = 5  # After a failure, so that a hung Redis does not slow every batch.

_log = logging.getLogger(__name__)


class Written(BaseModel):
    """What the model wrote for one input."""

    schema_version: Literal[1] = 1
    headline: str | None
    """Its best that passed the fact check, if any did."""


class Cache:
    def __init__(self, client: redis.Redis, expiry_seconds: int) -> None:
        self._redis, self._expiry_seconds = client, expiry_seconds
        self._resting_until = {"get": 0.0, "put": 0.0}  # A Redis that is full can still be read.
        self._hits, self._misses = metrics.CACHE.labels("hit"), metrics.CACHE.labels("miss")

    def get(self, keys: Sequence[str]) -> dict[str, Written]:
        """The hits, in one round trip."""
        if not keys:
            return {}
        hits = {}
        if time.monotonic() >= self._resting_until["get"]:
            try:
                values = cast(list[bytes | None], self._redis.mget([HEADLINE_KEYS + key for key in keys]))
                hits = {key: hit for key, value in zip(keys, values, strict=True) if value and (hit := _parse(value))}
            except redis.RedisError as error:
                self._rest("get", error)
        self._hits.inc(len(hits))
        self._misses.inc(len(keys) - len(hits))
        return hits

    def put(self, entries: Mapping[str, Written]) -> None:
        if not entries or time.monotonic() < max(self._resting_until.values()):
            return
        pipeline = self._redis.pipeline(transaction=False)
        for key, entry in entries.items():
            pipeline.set(HEADLINE_KEYS + key, entry.model_dump_json(), ex=self._expiry_seconds)
        try:
            pipeline.execute()
        except redis.RedisError as error:
            self._rest("put", error)

    def _rest(self, call: str, error: redis.RedisError) -> None:
        metrics.REDIS_ERRORS.labels("worker").inc()
        _log.warning("going on without the cache: %s", cause_of(error))
        self._resting_until[call] = time.monotonic() + _REST_SECONDS


def _parse(value: bytes) -> Written | None:
    try:
        return Written.model_validate_json(value)
    except ValidationError:
        return None
