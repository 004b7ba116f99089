"""Keeps each live story's latest record in Redis, and rebuilds that from the enriched topic."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, cast

import redis
from confluent_kafka import Message
from pydantic import BaseModel, Field, ValidationError

from schemas.life import Edition, Life
from schemas.records import Enriched
from schemas.settings import Settings
from schemas.topics import CACHE_KEY_HEADER, Topics

from .runtime import metrics
from .runtime.follow import follow_from, parse, read_to_end
from .runtime.kafka import Cluster, header, take
from .runtime.redis_client import HEADLINE_KEYS, cause_of, redis_client
from .runtime.topics import TopicAdmin

_LEASE_MS = 10_000
_MARKER_SECONDS = 90 * 24 * 3600
_MOST_CACHE_KEYS = 1000

_log = logging.getLogger(__name__)


class Entry(BaseModel):
    """What Redis holds of one story. Once it is withdrawn, that is no text."""

    schema_version: Literal[1] = 1
    life: Life = Field(default_factory=Life)
    record: Enriched | None = None
    flashes: list[Enriched] = Field(default_factory=list)
    cache_keys: list[str] = Field(default_factory=list)

    @classmethod
    def parse(cls, value: bytes | None) -> "Entry":
        try:
            return cls.model_validate_json(value or b"{}")
        except ValidationError:
            return cls()

    def add(self, record: Enriched, cache_key: str | None, with_text: bool) -> list[str]:
        """Returns the keys of cached headlines that must go."""
        edition = Edition.of(record, record.event_id, record.received_at)
        if self.life.add(edition) and with_text and edition.role != "withdrawal":
            if edition.role == "flash":
                self.flashes = [*(flash for flash in self.flashes if flash.event_id != record.event_id), record]
            else:
                self.record = record
        standing = {one.event_id for one in self.life.standing}
        self.flashes = [flash for flash in self.flashes if flash.event_id in standing]
        self.record = self.record if self.record and self.record.event_id in standing else None
        if cache_key and cache_key not in self.cache_keys:
            self.cache_keys = [*self.cache_keys, cache_key][-_MOST_CACHE_KEYS:]
        if self.life.text or not self.life.withdrawal:
            return []
        gone, self.cache_keys = self.cache_keys, []
        return gone


def story_key(prefix: str, story_id: str) -> str:
    return f"wiredesk:view:1:{prefix}:story:{story_id}"


def lease_key(prefix: str) -> str:
    return f"wiredesk:view:1:{prefix}:lease"


def offsets_key(prefix: str, topic_id: str | None) -> str:
    return f"wiredesk:view:1:{prefix}:offsets:{topic_id}"


def run_view(settings: Settings, cluster: Cluster, stop: threading.Event, beat: Callable[[], None]) -> None:
    """Any number may run: the one that holds a lease in Redis writes."""
    view, last_warning = _View(settings, cluster, stop, beat), ""
    while not stop.is_set():
        beat()
        try:
            view.lead()
            last_warning = ""
        except redis.WatchError:
            pass
        except redis.RedisError as error:
            metrics.REDIS_ERRORS.labels("view").inc()
            if last_warning != (last_warning := cause_of(error)):
                _log.warning("the view waits for Redis: %s", last_warning)
        stop.wait(0.5)


class _View:
    def __init__(self, settings: Settings, cluster: Cluster, stop: threading.Event, beat: Callable[[], None]) -> None:
        assert settings.redis
        self._settings, self._cluster, self._stop, self._beat = settings, cluster, stop, beat
        self._redis, self._admin = redis_client(settings.redis, 3), TopicAdmin(cluster)
        self._topic = Topics.of(settings.prefix, "live").enriched
        self._lease_key = lease_key(settings.prefix)
        self._name, self._writes, self._last_write = uuid.uuid4().hex, 0, 0.0
        self._progress_key = ""

    def lead(self) -> None:
        """Returns if another holds the lease. Raises `WatchError` if Redis has forgotten our last write."""
        holder = cast(bytes | None, self._redis.get(self._lease_key))
        if holder and not holder.startswith(self._name.encode()):
            return
        if not self._redis.set(self._lease_key, self._lease, px=_LEASE_MS, nx=not holder):
            return
        shape = self._shape()
        self._progress_key = offsets_key(self._settings.prefix, shape[0])
        stored = cast(dict[bytes, bytes], self._redis.hgetall(self._progress_key))
        starts = {number: int(stored.get(b"%d" % number, 0)) for number in range(shape[1])}
        # First only which editions stand, so that no text appears that a later record replaces or withdraws.
        for messages in read_to_end(self._cluster, self._topic, starts):
            self._write(messages, with_text=False)
            if self._stop.is_set():
                break
        with follow_from(self._cluster, self._topic, starts) as consumer:
            checked = time.monotonic()
            while not self._stop.is_set():
                self._write(list(take(consumer, 500, 0.1)), with_text=True)
                if time.monotonic() - checked > 5:
                    if self._shape() != shape:
                        return
                    checked = time.monotonic()
        self._redis.delete(self._lease_key)

    @property
    def _lease(self) -> bytes:
        """It counts writes, so that a Redis that went back to a snapshot shows."""
        return f"{self._name} {self._writes}".encode()

    def _shape(self) -> tuple[str | None, int]:
        return self._admin.topic_id(self._topic), self._admin.require(self._topic)

    def _write(self, messages: list[Message], with_text: bool) -> None:
        self._beat()
        if not messages and time.monotonic() - self._last_write < 0.5:
            return
        records = [
            (story_key(self._settings.prefix, record.id), record, header(message, CACHE_KEY_HEADER))
            for message in messages
            if (record := parse(Enriched, message))
        ]
        keys = list({key for key, _, _ in records})
        with self._redis.pipeline() as transaction:
            transaction.watch(self._lease_key)
            lease, *values = cast(list[bytes | None], transaction.mget([self._lease_key, *keys]))
            if lease != self._lease:
                raise redis.WatchError
            entries = dict(zip(keys, map(Entry.parse, values), strict=True))
            gone = [old for key, record, cached in records for old in entries[key].add(record, cached, with_text)]
            transaction.multi()
            self._queue_changes(transaction, entries, gone, messages if with_text else [])
            transaction.execute()
        self._last_write = time.monotonic()

    def _queue_changes(
        self, transaction: Any, entries: Mapping[str, Entry], gone: Iterable[str], done: list[Message]
    ) -> None:
        for key, entry in entries.items():
            seconds = max(self._settings.cache_seconds, _MARKER_SECONDS if entry.life.withdrawal else 0)
            transaction.set(key, entry.model_dump_json(), ex=seconds)
        for key in gone:
            transaction.delete(HEADLINE_KEYS + key)
        if offsets := {message.partition(): cast(int, message.offset()) + 1 for message in done}:
            transaction.hset(self._progress_key, mapping=offsets)
        self._writes += 1
        transaction.set(self._lease_key, self._lease, px=_LEASE_MS)
