"""The start of every child process.

Standard input brings the role, with settings that must not show in the process list. Its end is the order to
stop, so that a child ends with its parent even after `kill -9`. Standard output carries heartbeats back.
"""

import contextlib
import logging
import os
import pickle
import signal
import sys
import threading
import time

from stream.runtime.errors import Broken, CannotRun
from stream.runtime.logs import configure_logging

GRACE_SECONDS = 20
BROKEN = 3
"""The exit status of a role that should not be started again."""
_BEAT_SECONDS = 0.5


class _Heart:
    def __init__(self) -> None:
        self.last_beat = 0.0
        self._pipe = os.dup(1)
        os.dup2(2, 1)  # Whatever a library prints must not reach the pipe.

    def beat(self) -> None:
        if time.monotonic() - self.last_beat > _BEAT_SECONDS:
            self.last_beat = time.monotonic()
            self.say("")

    def say(self, line: str) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(self._pipe, line.encode(errors="replace") + b"\n")


def _stop_with_parent(stop: threading.Event) -> None:
    while os.read(0, 1):
        pass
    stop.set()
    time.sleep(GRACE_SECONDS)
    os._exit(2)


def main() -> int:
    heart, stop = _Heart(), threading.Event()
    name, role, log_format = pickle.load(sys.stdin.buffer)
    configure_logging(name, log_format)
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    threading.Thread(target=_stop_with_parent, args=[stop], daemon=True).start()
    try:
        role(stop, heart.beat)
    except CannotRun as error:
        heart.say(" ".join(str(error).split()))
        return BROKEN if isinstance(error, Broken) else 2
    except Exception:
        logging.exception("failed")
        return 2
    return 0


if __name__ == "__main__":
    os._exit(main())  # After a failure, a library's threads could keep the process alive.
