"""The headline cache. Redis only saves work: whatever goes wrong with it is a miss."""

import logging
import time
from collections.abc import Mapping, Sequence
from typing import Literal, cast

import redis
from pydantic import BaseModel, ValidationError
from redis.backoff import NoBackoff
from redis.retry import Retry

_KEY_PREFIX = "wiredesk:headline:1:"
_TIMEOUT_SECONDS = 0.5
_REST_SECONDS = 5  # After a failure, so that a hung Redis does not slow every batch.

_log = logging.getLogger(__name__)


class Written(BaseModel):
    """What the model wrote for one input."""

    schema_version: Literal[1] = 1
    headline: str | None
    """Its best that passed the fact check, if any did."""


class Cache:
    def __init__(self, url: str, expiry_seconds: int) -> None:
        self._expiry_seconds = expiry_seconds
        self._resting_until = 0.0
        self._redis = redis.Redis.from_url(
            url,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),  # An idle connection may have been closed.
            protocol=2,
        )

    def get(self, keys: Sequence[str]) -> dict[str, Written]:
        """The hits, in one round trip."""
        if not keys or time.monotonic() < self._resting_until:
            return {}
        try:
            values = cast(list[bytes | None], self._redis.mget([_KEY_PREFIX + key for key in keys]))
        except redis.RedisError as error:
            self._rest(error)
            return {}
        return {key: entry for key, value in zip(keys, values, strict=True) if value and (entry := _parse(value))}

    def put(self, entries: Mapping[str, Written]) -> None:
        if not entries or time.monotonic() < self._resting_until:
            return
        pipeline = self._redis.pipeline(transaction=False)
        for key, entry in entries.items():
            pipeline.set(_KEY_PREFIX + key, entry.model_dump_json(), ex=self._expiry_seconds)
        try:
            pipeline.execute()
        except redis.RedisError as error:
            self._rest(error)

    def _rest(self, error: redis.RedisError) -> None:
        # A failed pipeline's message quotes the command, and with it the story.
        _log.warning("going on without the cache: %s", str(error).rpartition("caused error: ")[2])
        self._resting_until = time.monotonic() + _REST_SECONDS


def _parse(value: bytes) -> Written | None:
    try:
        return Written.model_validate_json(value)
    except ValidationError:
        return None
