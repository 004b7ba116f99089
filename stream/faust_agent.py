"""Runs a Faust agent that acknowledges its input only once the broker has acknowledged its output."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import faust
from faust.types import EventT

from .runtime.errors import CannotRun
from .runtime.kafka import SESSION_SECONDS, Cluster
from .runtime.metrics import InputMeter
from .runtime.outbox import Outbox, Receipt
from .runtime.topics import TopicAdmin
from .transport import App, Batch, Consumer, Transport

_BUSY_TICK_SECONDS, _IDLE_TICK_SECONDS = 0.02, 0.1
_STALL_SECONDS = SESSION_SECONDS + 4  # More than a rebalance takes.


@dataclass(frozen=True)
class FaustAgent:
    cluster: Cluster
    group: str
    topic: str
    topic_id: str | None
    outbox: Outbox
    meter: InputMeter
    handle: Callable[[Batch], list[Receipt]]
    """Sends a batch's outputs. After a crash or a rebalance it gets some records again."""

    def run(self, stop: threading.Event, beat: Callable[[], None]) -> None:
        """Runs until `stop` is set, and calls `beat` for as long as it is reading. The process must end after it."""
        # Not `asyncio.run`: after a failure it cancels every task and waits, and some of Faust's never end.
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(self._run(stop, beat))

    async def _run(self, stop: threading.Event, beat: Callable[[], None]) -> None:
        app = self._new_app()
        consumer = cast(Consumer, app.consumer)
        in_flight: deque[tuple[EventT[Any], list[Receipt]]] = deque()
        failure: asyncio.Future[None] = asyncio.Future()

        @app.agent(app.topic(self.topic, key_serializer="raw", value_serializer="raw"))
        async def handle_batches(stream: Any) -> None:
            async for event in stream.noack().events():
                try:
                    batch = cast(Batch, event.message)
                    self.meter.read(len(batch.records))
                    in_flight.append((event, self.handle(batch)))
                except Exception as error:
                    failure.set_exception(error)
                    await asyncio.Future()  # If it ended, Faust would restart this agent after the failed batch.

        async def acknowledge_in_order() -> None:
            while True:
                self.outbox.poll()
                self.meter.read(0)
                while in_flight and all(receipt.complete for receipt in in_flight[0][1]):
                    consumer.acknowledge(in_flight.popleft()[0])
                if consumer.last_fetch and time.monotonic() - consumer.last_fetch < 2:
                    beat()
                await asyncio.sleep(_BUSY_TICK_SECONDS if in_flight else _IDLE_TICK_SECONDS)

        jobs = [acknowledge_in_order(), self._watch_topic(), self._watch_flow(consumer, stop), self._run_app(app, stop)]
        ended, _ = await asyncio.wait([failure, *map(asyncio.create_task, jobs)], return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()

    async def _run_app(self, app: faust.App, stop: threading.Event) -> None:
        await app.start()
        while not stop.is_set():
            if app.should_stop:
                raise CannotRun(f"the agent for {self.topic} failed: {app.crash_reason!r}")
            await asyncio.sleep(_IDLE_TICK_SECONDS)
        await app.stop()

    async def _watch_flow(self, consumer: Consumer, stop: threading.Event) -> None:
        """A stalled agent keeps its partitions, because its heartbeats go on. A busy loop does not count."""
        last_fetch, still = None, 0
        while still < _STALL_SECONDS or self.cluster.throwaway or stop.is_set():
            await asyncio.sleep(1)
            still = still + 1 if last_fetch and consumer.last_fetch == last_fetch else 0
            last_fetch = consumer.last_fetch
        raise CannotRun(f"the agent for {self.topic} has stopped fetching")

    async def _watch_topic(self) -> None:
        """aiokafka would go on at its old offsets in a new topic of the same name."""
        admin = TopicAdmin(self.cluster)
        while True:
            await asyncio.sleep(1)
            try:
                current = await asyncio.to_thread(admin.topic_id, self.topic)
            except CannotRun:
                continue
            if current != self.topic_id:
                raise CannotRun(f"{self.topic} was deleted and created again")

    def _new_app(self) -> faust.App:
        app = App(
            self.group,
            broker=[f"kafka://{address}" for address in self.cluster.address.split(",")],
            broker_commit_interval=0.5,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )
        transport = Transport(app.conf.broker, app, loop=app.loop)
        transport.cluster, transport.topic_id = self.cluster, self.topic_id
        app.transport = transport
        return app
