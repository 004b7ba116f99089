"""The console's process."""

import asyncio
import gc
import logging
import socket
import threading
from collections.abc import Callable, Sequence

from aiohttp import web
from aiohttp.http import HttpProcessingError

from schemas.settings import Settings
from schemas.topics import Lane, Topics
from stream.runtime.kafka import Cluster

from .address import listen
from .intake import Intake
from .lane import LaneWatch
from .lookup import Lookup
from .publisher import Publisher
from .routes import Routes

_LONGEST_REQUEST_LINE = 32 << 10  # The longest id, with every byte escaped.


def run_console(
    settings: Settings, cluster: Cluster, lanes: Sequence[Lane], stop: threading.Event, beat: Callable[[], None]
) -> None:
    logging.getLogger("aiohttp.server").addFilter(_is_no_bad_request)
    with listen(settings) as listener:
        asyncio.run(_serve(settings, cluster, lanes, listener, stop, beat))


async def _serve(
    settings: Settings,
    cluster: Cluster,
    lanes: Sequence[Lane],
    listener: socket.socket,
    stop: threading.Event,
    beat: Callable[[], None],
) -> None:
    watches = {lane: LaneWatch(cluster, Topics.of(settings.prefix, lane)) for lane in lanes}
    live = watches["live"]
    publisher = None if cluster.throwaway else Publisher(cluster, live.topics.raw, lambda: live.kafka_answers)
    lookup = Lookup(settings, has_view=not cluster.throwaway)
    runner = web.AppRunner(
        Routes(settings, watches, lookup, Intake(settings, publisher) if publisher else None).application(),
        access_log=None,
        auto_decompress=False,
        max_line_size=_LONGEST_REQUEST_LINE,
        keepalive_timeout=75,
        shutdown_timeout=0.5,
    )
    gc.freeze()  # What is there by now stays, so collections need not walk it while records wait.
    await asyncio.gather(*(watch.recall() for watch in watches.values()))
    jobs = [asyncio.create_task(job.run()) for job in (*watches.values(), publisher) if job]
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        while not stop.is_set():
            beat()
            ended, _ = await asyncio.wait(jobs, timeout=0.1, return_when=asyncio.FIRST_COMPLETED)
            for job in ended:
                job.result()
    finally:
        await runner.cleanup()


def _is_no_bad_request(record: logging.LogRecord) -> bool:
    """The parser's errors quote the faulty line, which may hold the token."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
