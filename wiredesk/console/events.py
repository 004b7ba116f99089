"""`GET /events`: writes a lane's backlog to one client, as fast as that client reads."""

import asyncio

from aiohttp import web

from .backlog import frame
from .lane import LaneWatch
from .web import Refusal

MOST_CLIENTS = 64
_STALL_SECONDS = 30
_WAKE_SECONDS = 0.25


class EventStreams:
    def __init__(self) -> None:
        self._clients = 0

    async def serve(self, request: web.Request, lane: LaneWatch, history: int) -> web.StreamResponse:
        if self._clients >= MOST_CLIENTS:
            raise Refusal(503, f"the console already has its limit of {MOST_CLIENTS} event streams")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
        self._clients += 1
        try:
            await _stream(request, response, lane, history)
        except (TimeoutError, ConnectionError):
            if request.transport:
                request.transport.abort()  # Closing would wait for the client to read.
        finally:
            self._clients -= 1
        return response


async def _stream(request: web.Request, response: web.StreamResponse, lane: LaneWatch, history: int) -> None:
    backlog, samples, last_sample = lane.history.backlog, lane.meter.samples, None
    notice, cursor = backlog.start(request.headers.get("Last-Event-ID"), history)
    await response.prepare(request)
    await response.write(b"retry: 1000\n\n" + notice)
    while True:
        chunk, cursor = backlog.read(cursor)
        if samples and samples[-1] is not last_sample:  # It is the heartbeat too.
            last_sample = samples[-1]
            chunk += frame("stats", last_sample.model_dump_json().encode())
        if chunk:
            async with asyncio.timeout(_STALL_SECONDS):
                await response.write(chunk)
        await backlog.wait(cursor, _WAKE_SECONDS)
