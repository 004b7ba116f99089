"""Puts an archive's stories in the order in which they became public, sorting on disk."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from schemas.life import Edition, Life
from schemas.records import DeadLetter
from schemas.story import Story
from stream.feeds.items import Item
from stream.runtime.errors import CannotRun

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_UNDATED = -(2**62)


class Timeline:
    """A story with no time keeps its place behind all that came before it in the input.

    Each `Item` comes out with the time that it was sorted by. Dead letters come first.
    """

    def __init__(
        self, items: Iterable[Item | DeadLetter], since: datetime | None = None, until: datetime | None = None
    ) -> None:
        self._items = items
        self._first = _ticks(since) if since else _UNDATED + bool(until)
        self._last = _ticks(until) if until else -_UNDATED
        self.total: int | None = None
        """Known once all has been read."""
        self.done = self.outside = self.never_public = 0

    def __iter__(self) -> Iterator[Item | DeadLetter]:
        try:
            with contextlib.closing(sqlite3.connect("")) as database:  # A file in TMPDIR that nothing outlives.
                database.execute("PRAGMA journal_mode = OFF")
                database.execute("CREATE TABLE stories (public, sent, key, place, value)")
                yield from self._store(database)
                yield from self._in_order(database)
        except sqlite3.OperationalError as error:
            raise CannotRun(f"cannot sort the archive ({error}): set TMPDIR to a folder with room for it") from None

    def _store(self, database: sqlite3.Connection) -> Iterator[DeadLetter]:
        latest, total, any_held = _UNDATED, 0, False
        for item in self._items:
            if isinstance(item, DeadLetter):
                yield item
                continue
            public = sent = _ticks(item.published_at) if item.published_at else latest
            if b'"embargoed_until"' in item.value:
                issued_at = Story.model_validate_json(item.value).published_at
                sent = _ticks(issued_at) if issued_at else min(latest, public)
            latest = max(latest, sent)
            wanted = self._first <= public <= self._last
            total, self.outside, any_held = total + wanted, self.outside + (not wanted), any_held or public > sent
            if sent <= self._last:  # Even one before the range may have withdrawn a story in it.
                row = public, sent, item.key, item.where.encode(errors="backslashreplace"), item.value
                database.execute("INSERT INTO stories VALUES (?, ?, ?, ?, ?)", row)
        database.execute("CREATE INDEX by_time ON stories (public)")
        if any_held:
            database.execute("CREATE INDEX by_key ON stories (key)")
        self.total = total

    def _in_order(self, database: sqlite3.Connection) -> Iterator[Item]:
        query = "SELECT rowid, * FROM stories WHERE public BETWEEN ? AND ? ORDER BY public, rowid"
        for row, public, sent, key, where, value in database.execute(query, (self._first, self._last)):
            self.done += 1
            if public > sent and _fell_under_embargo(database, row, key, public):
                self.never_public += 1
            else:
                yield Item(where.decode(), key, value, value, None if public == _UNDATED else _EPOCH + public * _TICK)


def _fell_under_embargo(database: sqlite3.Connection, own_row: int, key: bytes, end: int) -> bool:
    """Whether the story was withdrawn or superseded before its embargo ended."""
    life = Life()
    query = "SELECT rowid, value FROM stories WHERE key = ? AND sent <= ? ORDER BY sent, rowid"
    for order, (row, value) in enumerate(database.execute(query, (key, end))):
        life.add(Edition.of(Story.model_validate_json(value), str(row), _EPOCH + order * _TICK))
    return all(edition.event_id != str(own_row) for edition in life.standing)


def _ticks(time: datetime) -> int:
    return (time - _EPOCH) // _TICK
