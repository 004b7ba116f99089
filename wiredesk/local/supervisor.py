"""Starts roles as child processes, watches them, and leaves none behind."""

import contextlib
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import IO, Self, cast

from stream.runtime.errors import CannotRun

from .child import BROKEN, GRACE_SECONDS
from .roles import Beat

Role = Callable[[threading.Event, Beat], None]

_READY_SECONDS, _STALL_SECONDS, _GIVE_UP_SECONDS = 5, 30, 90
_SECONDS_BETWEEN_STARTS = 5

_log = logging.getLogger(__name__)


class _Child:
    def __init__(self, name: str, role: Role, log_format: str, variables: Mapping[str, str]) -> None:
        self.name, self.role, self.started = name, role, time.monotonic()
        self.last_beat: float | None = None
        self.last_words = ""
        # -P: a folder named `stream` or `schemas` in the user's directory is not ours.
        command = [sys.executable, "-P", "-m", "wiredesk.local.child", name]
        # In a session of its own, Ctrl-C reaches only the parent, which stops the children in good order.
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            env={**os.environ, **variables},
        )
        self.orders = cast(IO[bytes], self.process.stdin)
        pickle.dump((name, role, log_format), self.orders)
        self.orders.flush()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def silence(self) -> float:
        """0 while it is starting."""
        return time.monotonic() - self.last_beat if self.last_beat else 0

    def cause_of_end(self) -> str:
        self._listener.join(1)
        return self.last_words or f"the {self.name} ended with status {self.process.returncode}"

    def dismiss(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self.orders.close()

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stdout) as lines:
            for line in lines:
                self.last_beat, self.last_words = time.monotonic(), line.decode().strip() or self.last_words


class Supervisor:
    def __init__(
        self, grace_seconds: float = GRACE_SECONDS, log_format: str = "text", variables: Mapping[str, str] | None = None
    ) -> None:
        self.restarts: Counter[str] = Counter()
        self._grace_seconds, self._log_format, self._variables = grace_seconds, log_format, variables or {}
        self._children: list[_Child] = []
        self._last_revival = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def start(self, name: str, role: Role) -> None:
        self._children.append(_Child(name, role, self._log_format, self._variables))
        self.restarts[name] += 0

    def unready(self) -> list[str]:
        return [
            child.name
            for child in self._children
            if not child.last_beat or child.last_words or child.silence > _READY_SECONDS or child.process.returncode
        ]

    def stalled(self) -> list[str]:
        return [child.name for child in self._children if child.silence > _STALL_SECONDS]

    def check(self) -> None:
        """Raises if a role has ended."""
        for child in self._children:
            if child.process.poll() is not None:
                raise CannotRun(child.cause_of_end())

    def revive(self) -> list[int]:
        """Starts again each role that has ended or hangs, and returns the old process ids. Call it often."""
        ended, now = [], time.monotonic()
        was_awake, self._last_revival = now - self._last_revival < _READY_SECONDS, now
        for index, child in enumerate(self._children):
            if child.process.poll() is None:
                if was_awake and child.silence > _GIVE_UP_SECONDS:
                    child.last_words = f"the {child.name} hung"
                    child.kill()
            elif child.process.returncode == BROKEN:
                raise CannotRun(child.cause_of_end())
            elif now - child.started > _SECONDS_BETWEEN_STARTS:
                _log.error("starting the %s again: %s", child.name, child.cause_of_end())
                child.dismiss()
                self._children[index] = _Child(child.name, child.role, self._log_format, self._variables)
                self.restarts[child.name] += 1
                ended.append(child.process.pid)
        return ended

    def __exit__(self, *_: object) -> None:
        try:
            for child in self._children:
                child.dismiss()
            deadline = time.monotonic() + self._grace_seconds
            for child in self._children:
                if child.last_beat:  # One that is still starting has nothing to save.
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        child.process.wait(deadline - time.monotonic())
        finally:
            for child in self._children:
                if child.process.returncode != 0:
                    child.kill()
                child.process.wait()
