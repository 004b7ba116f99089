"""Starts roles as child processes, watches them, and leaves none behind."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Self, cast

from stream.runtime.errors import CannotRun

from .child import GRACE_SECONDS
from .roles import Beat

Role = Callable[[threading.Event, Beat], None]

_STALL_SECONDS = 30


class _Child:
    def __init__(self, name: str, role: Role) -> None:
        self.name = name
        self.last_beat: float | None = None
        self.last_words = ""
        # -P: a folder named `stream` or `schemas` in the user's directory is not ours.
        command = [sys.executable, "-P", "-m", "wiredesk.local.child", name]
        # In a session of its own, Ctrl-C reaches only the parent, which stops the children in good order.
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self.orders = cast(IO[bytes], self.process.stdin)
        pickle.dump((name, role), self.orders)
        self.orders.flush()
        self.listener = threading.Thread(target=self._listen, daemon=True)
        self.listener.start()

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stdout) as lines:
            for line in lines:
                self.last_beat, self.last_words = time.monotonic(), line.decode().strip() or self.last_words


class Supervisor:
    def __init__(self, grace_seconds: float = GRACE_SECONDS) -> None:
        self._grace_seconds = grace_seconds
        self._children: list[_Child] = []

    def __enter__(self) -> Self:
        return self

    def start(self, name: str, role: Role) -> None:
        self._children.append(_Child(name, role))

    @property
    def ready(self) -> bool:
        return all(child.last_beat and not child.last_words for child in self._children)

    def unhealthy(self) -> list[str]:
        """The roles that have not started, or have stalled."""
        now = time.monotonic()
        return [child.name for child in self._children if not child.last_beat or now - child.last_beat > _STALL_SECONDS]

    def check(self) -> None:
        for child in self._children:
            if (status := child.process.poll()) is not None:
                child.listener.join(1)
                raise CannotRun(child.last_words or f"the {child.name} ended with status {status}")

    def __exit__(self, *_: object) -> None:
        try:
            for child in self._children:
                with contextlib.suppress(BrokenPipeError):
                    child.orders.close()
            deadline = time.monotonic() + self._grace_seconds
            for child in self._children:
                if child.last_beat:  # One that is still starting has nothing to save.
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        child.process.wait(deadline - time.monotonic())
        finally:
            for child in self._children:
                if child.process.returncode != 0:
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(child.process.pid, signal.SIGKILL)
                child.process.wait()
