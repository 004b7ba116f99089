"""The Faust agent: reads a lane's raw topic, prepares each story, and dispatches it to the workers."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, cast

import faust
from faust.types import EventT

from schemas.settings import Settings
from schemas.topics import Lane, Topics

from .dispatch import Dispatcher
from .runtime.errors import CannotRun
from .runtime.kafka import Cluster
from .runtime.outbox import Outbox, Receipt
from .transport import App, Batch, Consumer, Transport

_BUSY_TICK_SECONDS, _IDLE_TICK_SECONDS = 0.02, 0.1


def run_agent(
    settings: Settings, cluster: Cluster, lane: Lane, stop: threading.Event, beat: Callable[[], None]
) -> None:
    """Runs until `stop` is set, and calls `beat` for as long as it is reading. The process must end after it."""
    # Not `asyncio.run`: after a failure it cancels every task and waits, and some of Faust's never end.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    loop.run_until_complete(_run(settings, cluster, Topics.of(settings.prefix, lane), stop, beat))


async def _run(
    settings: Settings, cluster: Cluster, topics: Topics, stop: threading.Event, beat: Callable[[], None]
) -> None:
    outbox = Outbox(cluster, [topics.requests, topics.dead])
    dispatcher = Dispatcher(settings, cluster, topics, outbox)
    app = _new_app(cluster, topics)
    consumer = cast(Consumer, app.consumer)
    in_flight: deque[tuple[EventT[Any], Receipt]] = deque()
    failure: asyncio.Future[None] = asyncio.Future()

    @app.agent(app.topic(topics.raw, key_serializer="raw", value_serializer="raw"))
    async def prepare_stories(stream: Any) -> None:
        async for event in stream.noack().events():
            try:
                in_flight.append((event, dispatcher.dispatch(cast(Batch, event.message))))
            except Exception as error:
                failure.set_exception(error)
                await asyncio.Future()  # If it ended, Faust would restart this agent after the failed batch.

    async def acknowledge_in_order() -> None:
        while True:
            outbox.poll()
            while in_flight and in_flight[0][1].complete:
                consumer.acknowledge(in_flight.popleft()[0])
            if consumer.last_fetch and time.monotonic() - consumer.last_fetch < 2:
                beat()
            await asyncio.sleep(_BUSY_TICK_SECONDS if in_flight else _IDLE_TICK_SECONDS)

    async def run_app() -> None:
        await app.start()
        while not stop.is_set():
            if app.should_stop:
                raise CannotRun(f"the agent for {topics.raw} failed: {app.crash_reason!r}")
            await asyncio.sleep(_IDLE_TICK_SECONDS)
        await app.stop()

    tasks = [failure, asyncio.create_task(acknowledge_in_order()), asyncio.create_task(run_app())]
    ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    ended.pop().result()


def _new_app(cluster: Cluster, topics: Topics) -> faust.App:
    app = App(
        topics.agent_group,
        broker=[f"kafka://{address}" for address in cluster.address.split(",")],
        broker_commit_interval=0.5,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    transport = Transport(app.conf.broker, app, loop=app.loop)
    transport.cluster = cluster
    app.transport = transport
    return app
