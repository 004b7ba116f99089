"""Runs wiredesk as its users do."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from wiredesk.local.deployment import free_port

WIREDESK = str(Path(sys.executable).with_name("wiredesk"))


def wiredesk(*arguments, timeout=240, **options):
    return subprocess.run([WIREDESK, *map(str, arguments)], capture_output=True, text=True, timeout=timeout, **options)


def wait_until(condition, seconds=90, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return result


@contextlib.contextmanager
def serving(*arguments, **options):
    """A `wiredesk serve` that has said it is ready."""
    port = [] if "--console-port" in arguments else ["--console-port", str(free_port())]
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen([WIREDESK, "serve", *map(str, arguments), *port], stderr=log, **options)
        process.log = Path(log.name).read_text
        try:
            wait_until(lambda: "ready:" in process.log() or process.poll() is not None, 200)
            assert process.poll() is None, f"status {process.returncode}: {process.log()}"
            yield process
        finally:
            process.terminate()
            process.wait(40)
            print(process.log(), file=sys.stderr)
