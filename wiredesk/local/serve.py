"""`serve`: runs roles against a real broker until stopped."""

import functools
import logging
import threading
import time
from collections.abc import Collection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from schemas.settings import Settings
from schemas.topics import LANES, Topics
from stream.runtime.errors import CannotRun
from stream.runtime.kafka import Cluster
from stream.runtime.topics import TopicAdmin

from . import roles
from .supervisor import Supervisor

_log = logging.getLogger(__name__)
_log.setLevel(logging.INFO)


def serve(settings: Settings, cluster: Cluster, wanted: Collection[str]) -> None:
    admin = TopicAdmin(cluster)
    for lane in LANES:
        admin.ensure(Topics.of(settings.prefix, lane), settings.partitions)
    with Supervisor() as children:
        if "agents" in wanted:
            for lane in LANES * settings.agent_processes:
                children.start(f"{lane} agent", functools.partial(roles.agent, settings, cluster, lane))
        if "worker" in wanted:
            if not settings.redis:
                _log.warning("no --redis was given, so headlines will not be cached")
            children.start("worker", functools.partial(roles.worker, settings, cluster, LANES))
        if settings.health_port:
            _answer_health_checks(settings.health_port, children)
        announced = False
        while True:
            children.check()
            if children.ready and not announced:
                announced = True
                _log.info("ready: %s on %s.*", " and ".join(wanted), settings.prefix)
            time.sleep(0.1)


def _answer_health_checks(port: int, children: Supervisor) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path != "/healthz":
                return self.send_error(404)
            unhealthy = children.unhealthy()
            self.send_response(503 if unhealthy else 200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"not running: {', '.join(unhealthy)}\n".encode() if unhealthy else b"ok\n")
            return None

        def log_message(self, *_: object) -> None:
            """A probe every few seconds is not news."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise CannotRun(f"cannot listen on port {port}: {error.strerror}") from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
