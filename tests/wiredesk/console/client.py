"""Uses a console as a program or a browser would, with clients that share no code with it."""

import contextlib
import http.client
import json
import shutil
from typing import Any, NamedTuple

from tests.support.commands import serving
from wiredesk.local.deployment import free_port

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Answer(NamedTuple):
    status: int
    headers: Any
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Event(NamedTuple):
    kind: str
    data: dict
    id: str | None


def events_in(lines):
    fields = {}
    for line in lines:
        if line := line.decode().rstrip("\n"):
            name, _, fields[name] = line.partition(": ")
        else:
            if "data" in fields:
                yield Event(fields["event"], json.loads(fields["data"]), fields.get("id"))
            fields = {}


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}/"

    @contextlib.contextmanager
    def open(self, method, path, body=None, headers=None):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, headers or {})
            with connection.getresponse() as response:
                yield response

    def ask(self, *request):
        with self.open(*request) as response:
            return Answer(response.status, response.headers, response.read().decode())

    def get(self, path, headers=None):
        return self.ask("GET", path, None, headers)

    def post(self, body, headers=None):
        body = json.dumps(body) if isinstance(body, dict | list) else body
        return self.ask("POST", "/stories", body, {"Content-Type": "application/json"} | (headers or {}))

    @contextlib.contextmanager
    def events(self, query="", headers=None):
        with self.open("GET", f"/events?{query}", None, headers) as response:
            assert response.status == 200
            yield events_in(response)


@contextlib.contextmanager
def served(*arguments, **options):
    """A client of a new `wiredesk serve`, with that process as its `process`."""
    client = Client(free_port())
    with serving(*arguments, "--model", "none", "--console-port", client.port, **options) as client.process:
        yield client


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
