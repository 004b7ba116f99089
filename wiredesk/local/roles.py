"""What each child process runs. Each imports only its own role: an agent no torch, a worker no Faust."""

import shutil
import subprocess
import threading
from collections.abc import Callable, Sequence

from schemas.settings import Settings
from schemas.topics import Lane
from stream.runtime.errors import CannotRun
from stream.runtime.kafka import Cluster

Beat = Callable[[], None]


def agent(settings: Settings, cluster: Cluster, lane: Lane, stop: threading.Event, beat: Beat) -> None:
    from stream.agent import run_agent

    run_agent(settings, cluster, lane, stop, beat)


def worker(settings: Settings, cluster: Cluster, lanes: Sequence[Lane], stop: threading.Event, beat: Beat) -> None:
    from workers.worker import run_worker

    run_worker(settings, cluster, lanes, stop, beat)


def view(settings: Settings, cluster: Cluster, stop: threading.Event, beat: Beat) -> None:
    from stream.view import run_view

    run_view(settings, cluster, stop, beat)


def alert_agent(settings: Settings, cluster: Cluster, lane: Lane, stop: threading.Event, beat: Beat) -> None:
    from stream.alerts.agent import run_alert_agent

    run_alert_agent(settings, cluster, lane, stop, beat)


def webhooks(settings: Settings, cluster: Cluster, stop: threading.Event, beat: Beat) -> None:
    from stream.alerts.webhooks import run_webhooks

    run_webhooks(settings, cluster, stop, beat)


def console(settings: Settings, cluster: Cluster, lanes: Sequence[Lane], stop: threading.Event, beat: Beat) -> None:
    from wiredesk.console.server import run_console

    run_console(settings, cluster, lanes, stop, beat)


def private_redis(port: int, stop: threading.Event, beat: Beat) -> None:
    """In memory and on loopback: redis-server if there is one, else fakeredis."""
    if program := shutil.which("redis-server"):
        limits = ["--save", "", "--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru"]
        with subprocess.Popen(
            [program, "--bind", "127.0.0.1", "--port", str(port), *limits], stdout=subprocess.DEVNULL
        ) as server:
            while not stop.wait(0.1):
                if server.poll() is not None:
                    raise CannotRun(f"redis-server ended with status {server.returncode}")
                beat()
            server.kill()
        return

    from fakeredis import TcpFakeServer

    threading.Thread(target=TcpFakeServer(("127.0.0.1", port)).serve_forever, daemon=True).start()
    while not stop.wait(0.1):
        beat()
