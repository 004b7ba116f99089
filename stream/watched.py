"""A file of the user's that is read again whenever it changes."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from .feeds.streams import decode, with_line_feeds
from .runtime import metrics
from .runtime.errors import CannotRun, Rejected

T = TypeVar("T")

MOST_BYTES = 32_000_000
_LOOK_SECONDS = 0.5

_log = logging.getLogger(__name__)
_log.setLevel(logging.INFO)


class BadLine(Exception):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")


def load(path: Path, parse: Callable[[str], T]) -> T:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise CannotRun(f"{path} has more than {MOST_BYTES:,} bytes")
        return parse(with_line_feeds(decode(data)))
    except BadLine as error:
        raise CannotRun(f"{path}, {error}") from None
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from None
    except Rejected as error:
        raise CannotRun(f"cannot read {path}: {error}") from None


class Watched(Generic[T]):
    """`value` is the last good reading. Only the first must succeed."""

    def __init__(self, path: Path, parse: Callable[[str], T]) -> None:
        self._path, self._parse = path, parse
        self._read = self._seen = self._stamp()
        self.value = load(path, parse)
        self._broken = metrics.BROKEN_FILE.labels(path.name)

    def in_background(self) -> "Watched[T]":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def look(self) -> None:
        """A change counts once two looks agree, so a file that is being written is left alone."""
        before, self._seen = self._seen, self._stamp()
        if self._seen != before or self._seen == self._read:
            return
        try:
            value = load(self._path, self._parse)
        except Exception as error:  # Whatever an edit does, the next one must be noticed.
            _log.error("%s; its last good version stays in force", error)
            self._broken.set(1)
        else:
            if self._stamp() != self._seen:
                return
            self.value = value
            _log.info("read %s again", self._path)
            self._broken.set(0)
        self._read = self._seen

    def _watch(self) -> None:
        while True:
            time.sleep(_LOOK_SECONDS)
            self.look()

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
