"""Answers /healthz, /readyz and /metrics for all of one `serve`'s processes."""

import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from schemas.settings import Settings
from schemas.topics import LANES, Lane, Topics
from stream.runtime.errors import CannotRun
from stream.runtime.kafka import Cluster
from stream.runtime.status import lags
from stream.runtime.topics import TopicAdmin

from .supervisor import Supervisor

_LAG_SECONDS = 2
_TEXT = "text/plain; charset=utf-8"


class Monitor(Collector):
    """`folder` is where the processes keep their metrics."""

    def __init__(self, settings: Settings, cluster: Cluster, children: Supervisor, folder: str) -> None:
        self._children, self._prefix, self._admin = children, settings.prefix, TopicAdmin(cluster)
        self._lags = self._read_lags()
        self._registry = CollectorRegistry()
        self._registry.register(self)
        MultiProcessCollector(self._registry, folder)
        threading.Thread(target=self._watch_lags, daemon=True).start()

    def answer(self, path: str) -> tuple[int, str, bytes]:
        if path == "/metrics":
            return 200, CONTENT_TYPE_LATEST, generate_latest(self._registry)
        if path == "/healthz":
            state, names = "stalled", self._children.stalled()
        elif path == "/readyz":
            state, names = "not ready", self._children.unready() + ["Kafka"] * (not self._lags)
        else:
            return 404, _TEXT, b"try /healthz, /readyz or /metrics\n"
        return (503, _TEXT, f"{state}: {', '.join(names)}\n".encode()) if names else (200, _TEXT, b"ok\n")

    def collect(self) -> Iterator[Metric]:
        lag = GaugeMetricFamily("wiredesk_lag", "Messages that a role has yet to commit.", labels=["lane", "role"])
        for lane, roles in self._lags.items():
            for role, messages in roles.items():
                lag.add_metric([lane, role.removesuffix("s")], messages)
        restarts = CounterMetricFamily(
            "wiredesk_restarts", "Times that a process was started again.", labels=["process"]
        )
        for name, count in list(self._children.restarts.items()):
            restarts.add_metric([name], count)
        yield from (lag, restarts)

    def _watch_lags(self) -> None:
        """Not on request, because a broker that is down would hold up the answer."""
        while True:
            time.sleep(_LAG_SECONDS)
            self._lags = self._read_lags()

    def _read_lags(self) -> dict[Lane, dict[str, int]]:
        try:
            return {lane: lags(self._admin, Topics.of(self._prefix, lane)) for lane in LANES}
        except CannotRun:
            return {}


def listen(host: str, port: int, monitor: Monitor) -> None:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, content_type, body = monitor.answer(self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """A probe every few seconds is not news."""

    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except OSError as error:
        raise CannotRun(f"cannot listen on {host}:{port}: {error.strerror}") from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
