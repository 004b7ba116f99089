"""Enriched records for alert tests, and a webhook's receiving end on loopback."""

import base64
import itertools
import json
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from tests.support.stories import request_for
from workers.compose import compose

START = datetime(2026, 10, 20, 6, tzinfo=UTC)
SECRET = "whsec_" + base64.b64encode(b"a key for tests, of 32 bytes ...").decode()

_arrivals = itertools.count()


def at(minutes):
    return (START + timedelta(minutes=minutes)).isoformat()


def record(id="a", headline="", body="", minute=0, run_id=None, **fields):
    """Each is received a microsecond after the last."""
    request = request_for(
        id=id, headline=headline, body=body, published_at=(minute is not None and at(minute)) or None, **fields
    )
    received_at = START + timedelta(days=1, microseconds=next(_arrivals))
    return compose(request, None).model_copy(update={"run_id": run_id, "received_at": received_at})


class Endpoint(ThreadingHTTPServer):
    """`answer` maps each call to a status and headers. `calls` has them all."""

    def __init__(self, answer=lambda call: (200, {})):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.calls = answer, []
        self.url = f"http://127.0.0.1:{self.server_port}/private-path"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        call = SimpleNamespace(body=body, json=json.loads(body), headers=dict(self.headers), time=time.time())
        self.server.calls.append(call)
        status, headers = self.server.answer(call)
        self.send_response(status)
        for name, value in {"content-length": "0", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
