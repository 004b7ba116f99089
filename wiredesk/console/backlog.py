"""A lane's latest server-sent events. Clients share it and each holds only a cursor, so a slow one costs nothing."""

import asyncio
import contextlib
import secrets
from collections import deque

from .contract import SkippedEvent

MOST_EVENTS = 10_000
MOST_BYTES = 48 << 20
_CHUNK_BYTES = 128 << 10
_EVENTS_AFTER_A_SKIP = 500  # Resuming at the very oldest would end in another skip at once.
_DATA = b"\ndata: "


def frame(kind: str, data: bytes, event_id: str | None = None) -> bytes:
    head = f"id: {event_id}\nevent: {kind}" if event_id else f"event: {kind}"
    return b"%b%b%b\n\n" % (head.encode(), _DATA, data)


class Backlog:
    """Events are numbered from `first` up to `end`. For the event loop's thread only."""

    def __init__(self, most_events: int = MOST_EVENTS, most_bytes: int = MOST_BYTES) -> None:
        self.first = self.end = 0
        self.most_events, self._most_bytes = most_events, most_bytes
        self._epoch = secrets.token_hex(4)
        self._frames: dict[int, bytes] = {}
        self._bytes = 0
        self._withdrawals: deque[tuple[int, bytes]] = deque()
        self._withdrawal_bytes = 0
        self._withdrawals_lost_before = 0
        self._grown = asyncio.Event()

    def append(self, kind: str, data: bytes, withdraws: bool = False) -> int:
        """A withdrawal outlives the other events, so that a client that skips them still hears of it."""
        number, self.end = self.end, self.end + 1
        self._store(number, frame(kind, data, self._id(number)))
        if withdraws:
            self._keep_withdrawal(number)
        while self._bytes > self._most_bytes or self.end - self.first > self.most_events:
            self._bytes -= len(self._frames.pop(self.first))
            self.first += 1
        self._grown.set()
        self._grown.clear()
        return number

    def data(self, number: int) -> bytes:
        """Empty if the event is gone."""
        return self._frames.get(number, b"").partition(_DATA)[2]

    def replace(self, number: int, kind: str, data: bytes | None) -> None:
        if number >= self.first:
            self._store(number, frame(kind, data, self._id(number)) if data else b"")

    def note_gap(self, count: int | None, withdrawals_lost: bool) -> None:
        """For records that the console itself has passed over."""
        if withdrawals_lost:
            self._frames.clear()
            self._bytes, self.first, self._withdrawals_lost_before = 0, self.end, self.end
        self.append("skipped", _skipped(count, withdrawals_lost))

    def start(self, last_event_id: str | None, history: int) -> tuple[bytes, int]:
        """What a new client must hear first, and its cursor."""
        epoch, _, number = (last_event_id or "").partition("-")
        if epoch == self._epoch and number.isdecimal() and len(number) < 20 and int(number) < self.end:
            return b"", int(number) + 1
        cursor = max(self.first, self.end - history)
        return frame("skipped", _skipped(None, True)) if last_event_id else b"", cursor

    def read(self, cursor: int) -> tuple[bytes, int]:
        """The next events, and the new cursor."""
        if cursor < self.first:
            return self._skip(cursor)
        frames, size = [], 0
        while cursor < self.end and size < _CHUNK_BYTES:
            frames.append(self._frames[cursor])
            size, cursor = size + len(frames[-1]), cursor + 1
        return b"".join(frames), cursor

    async def wait(self, cursor: int, seconds: float) -> None:
        if cursor == self.end:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._grown.wait()
        else:
            await asyncio.sleep(0)

    def _skip(self, cursor: int) -> tuple[bytes, int]:
        resume, lost = max(self.first, self.end - _EVENTS_AFTER_A_SKIP), cursor < self._withdrawals_lost_before
        kept = [] if lost else [withdrawal for number, withdrawal in self._withdrawals if cursor <= number < resume]
        notice = frame("skipped", _skipped(resume - cursor - len(kept), lost), self._id(resume - 1))
        return b"".join([*kept, notice]), resume

    def _store(self, number: int, new: bytes) -> None:
        self._bytes += len(new) - len(self._frames.get(number, b""))
        self._frames[number] = new

    def _keep_withdrawal(self, number: int) -> None:
        self._withdrawals.append((number, self._frames[number]))
        self._withdrawal_bytes += len(self._frames[number])
        while self._withdrawal_bytes > self._most_bytes // 16:
            oldest, dropped = self._withdrawals.popleft()
            self._withdrawal_bytes -= len(dropped)
            self._withdrawals_lost_before = max(self._withdrawals_lost_before, oldest + 1)

    def _id(self, number: int) -> str:
        return f"{self._epoch}-{number}"


def _skipped(count: int | None, withdrawals_lost: bool) -> bytes:
    return SkippedEvent(count=count, withdrawals_lost=withdrawals_lost).model_dump_json().encode()
