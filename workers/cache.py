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


class Draft(BaseModel):
    """What the model wrote for one input."""

    schema_version: Literal[1] = 1
    characters_read: int
    headlines: list[str]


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

    def get(self, keys: Sequence[str]) -> dict[str, Draft]:
        """The hits, in one round trip."""
        if not keys or time.monotonic() < self._resting_until:
            return {}
        try:
            values = cast(list[bytes | None], self._redis.mget([_KEY_PREFIX + key for key in keys]))
        except redis.RedisError as error:
            self._rest(error)
            return {}
        return {key: draft for key, value in zip(keys, values, strict=True) if value and (draft := _parse(value))}

    def put(self, drafts: Mapping[str, Draft]) -> None:
        if not drafts or time.monotonic() < self._resting_until:
            return
        pipeline = self._redis.pipeline(transaction=False)
        for key, draft in drafts.items():
            pipeline.set(_KEY_PREFIX + key, draft.model_dump_json(), ex=self._expiry_seconds)
        try:
            pipeline.execute()
        except redis.RedisError as error:
            self._rest(error)

    def _rest(self, error: redis.RedisError) -> None:
        # A failed pipeline's message quotes the command, and with it the story.
        _log.warning("going on without the cache: %s", str(error).rpartition("caused error: ")[2])
        self._resting_until = time.monotonic() + _REST_SECONDS


def _parse(value: bytes) -> Draft | None:
    try:
        return Draft.model_validate_json(value)
    except ValidationError:
        return None
