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
from .runtime.metrics import InputMeter
from .runtime.outbox import Outbox, Receipt
from .runtime.topics import TopicAdmin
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
    admin = TopicAdmin(cluster)
    topic_id, outbox = admin.topic_id(topics.raw), Outbox(cluster, [topics.requests, topics.dead])
    dispatcher, meter = Dispatcher(settings, topics, topic_id, outbox), InputMeter(topics.lane, "agent")
    app = _new_app(cluster, topics, topic_id)
    consumer = cast(Consumer, app.consumer)
    in_flight: deque[tuple[EventT[Any], list[Receipt]]] = deque()
    failure: asyncio.Future[None] = asyncio.Future()

    @app.agent(app.topic(topics.raw, key_serializer="raw", value_serializer="raw"))
    async def prepare_stories(stream: Any) -> None:
        async for event in stream.noack().events():
            try:
                batch = cast(Batch, event.message)
                meter.read(len(batch.records))
                in_flight.append((event, dispatcher.dispatch(batch)))
            except Exception as error:
                failure.set_exception(error)
                await asyncio.Future()  # If it ended, Faust would restart this agent after the failed batch.

    async def acknowledge_in_order() -> None:
        while True:
            outbox.poll()
            meter.read(0)
            while in_flight and all(receipt.complete for receipt in in_flight[0][1]):
                consumer.acknowledge(in_flight.popleft()[0])
            if consumer.last_fetch and time.monotonic() - consumer.last_fetch < 2:
                beat()
            await asyncio.sleep(_BUSY_TICK_SECONDS if in_flight else _IDLE_TICK_SECONDS)

    async def watch_topic() -> None:
        """aiokafka would go on at its old offsets in a new topic of the same name."""
        while True:
            await asyncio.sleep(1)
            try:
                current = await asyncio.to_thread(admin.topic_id, topics.raw)
            except CannotRun:
                continue
            if current != topic_id:
                raise CannotRun(f"{topics.raw} was deleted and created again")

    async def run_app() -> None:
        await app.start()
        while not stop.is_set():
            if app.should_stop:
                raise CannotRun(f"the agent for {topics.raw} failed: {app.crash_reason!r}")
            await asyncio.sleep(_IDLE_TICK_SECONDS)
        await app.stop()

    tasks = [failure, *map(asyncio.create_task, [acknowledge_in_order(), watch_topic(), run_app()])]
    ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    ended.pop().result()


def _new_app(cluster: Cluster, topics: Topics, topic_id: str | None) -> faust.App:
    app = App(
        topics.agent_group,
        broker=[f"kafka://{address}" for address in cluster.address.split(",")],
        broker_commit_interval=0.5,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    transport = Transport(app.conf.broker, app, loop=app.loop)
    transport.cluster, transport.topic_id = cluster, topic_id
    app.transport = transport
    return app
