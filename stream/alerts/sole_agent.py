"""A Faust agent that gets all of its topic's partitions, while the others of its group stand by.

Copies of a text come under different ids, so on different partitions, and only one reader can see them all.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import aiokafka
import faust
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment, ConsumerProtocolMemberMetadata

from stream import transport
from stream.faust_agent import FaustAgent

_TICK_SECONDS = 0.1
_STARTED = b"%020d" % time.time_ns()


class _AllToEldest(RoundRobinPartitionAssignor):  # type: ignore[misc]
    """So an agent that joins takes nothing away."""

    name = "wiredesk-eldest-1"

    @classmethod
    def metadata(cls, topics: Iterable[str]) -> Any:
        return ConsumerProtocolMemberMetadata(cls.version, list(topics), _STARTED)

    @classmethod
    def assign(cls, cluster: Any, members: Mapping[str, Any]) -> dict[str, Any]:
        eldest = min(members, key=lambda member: (members[member].user_data, member))
        nothing = dict.fromkeys(members, ConsumerProtocolMemberAssignment(cls.version, [], b""))
        return {**nothing, **super().assign(cluster, {eldest: members[eldest]})}


class _Thread(transport._Thread):
    def _create_worker_consumer(self, transport: Any) -> aiokafka.AIOKafkaConsumer:
        consumer = super()._create_worker_consumer(transport)
        consumer._partition_assignment_strategy = (_AllToEldest,)
        return consumer


class _Consumer(transport.Consumer):
    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)


@dataclass(frozen=True)
class SoleAgent(FaustAgent):
    tick: Callable[[int], None]
    """Called with the group's generation, for as long as this agent has the partitions."""
    holds_input: bool
    """Then neither a rebalance nor a stop may wait for every batch to be acknowledged."""

    def _new_app(self) -> faust.App:
        app = super()._new_app()
        app.transport.Consumer = _Consumer  # type: ignore[misc]
        app.conf.stream_wait_empty = not self.holds_input
        return app

    async def _run_app(self, app: faust.App, stop: threading.Event) -> None:
        running = asyncio.create_task(super()._run_app(app, stop))
        while not (await asyncio.wait([running], timeout=_TICK_SECONDS))[0]:
            consumer: Any = app.consumer
            if consumer.last_fetch and consumer.flow_active and not stop.is_set() and consumer.assignment():
                self.tick(app.consumer_generation_id)
        running.result()
