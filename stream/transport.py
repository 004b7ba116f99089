"""Faust's aiokafka transport, changed so that it cannot lose a record.

As it comes, Faust reads aborted transactions, commits past records that were never acknowledged, and acknowledges
the ones that it skips during a rebalance. Here an event is one partition's share of a fetch, only the agent's
`acknowledge` moves the committed offset, and whatever was fetched but not handed over is fetched again.
"""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

import aiokafka
import faust
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage, EventT

from .runtime.kafka import HEARTBEAT_SECONDS, SESSION_SECONDS, Cluster

_MOST_RECORDS_A_FETCH = 500
_FETCH_BYTES = 1 << 20
_METADATA_SECONDS = 3  # aiokafka asks only the brokers that it last heard of: after an outage, perhaps just one.

_log = logging.getLogger(__name__)


class Batch(ConsumerMessage):
    """Consecutive records of one partition. Its offset is that of the last."""

    records: list[aiokafka.ConsumerRecord]


class _Thread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> aiokafka.AIOKafkaConsumer:
        cluster: Cluster = transport.cluster
        return aiokafka.AIOKafkaConsumer(
            bootstrap_servers=cluster.address.split(","),
            client_id="wiredesk",
            group_id=self.app.conf.id,
            enable_auto_commit=False,
            isolation_level="read_committed",
            auto_offset_reset="none" if cluster.throwaway else "earliest",
            fetch_max_wait_ms=cluster.fetch_wait_ms,
            max_poll_records=_MOST_RECORDS_A_FETCH,
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=HEARTBEAT_SECONDS * 1000,
            rebalance_timeout_ms=SESSION_SECONDS * 1000,
            request_timeout_ms=(SESSION_SECONDS + 5) * 1000,  # More than a rebalance may take.
            metadata_max_age_ms=_METADATA_SECONDS * 1000,
            max_partition_fetch_bytes=_FETCH_BYTES,
            fetch_max_bytes=8 * _FETCH_BYTES,
            **cluster.security.for_aiokafka(),
        )

    async def seek_to_committed(self) -> dict[TP, int]:
        return cast(dict[TP, int], await self.call_thread(self._seek_to_committed))

    async def _seek_to_committed(self) -> dict[TP, int]:
        """An offset counts only for the incarnation of the topic that it was committed for."""
        consumer, offsets = self._ensure_consumer(), {}
        assigned = consumer.assignment()
        committed = await consumer._coordinator.fetch_committed_offsets(assigned)
        for tp in assigned:
            offset, topic_id = committed.get(tp, (None, None))
            if offset is None or (topic_id and topic_id != self._topic_id):
                await consumer.seek_to_beginning(tp)
            else:
                consumer.seek(tp, offset)
                offsets[tp] = offset
        return offsets

    async def _commit(self, offsets: Mapping[TP, int]) -> bool:
        """Faust's own crashes the app if a commit fails. That only makes repeats, which workers drop."""
        own = {aiokafka.TopicPartition(*tp): (offset, self._topic_id) for tp, offset in offsets.items()}
        try:
            await self._ensure_consumer().commit(own)
        except aiokafka.errors.KafkaError as error:
            _log.warning("a commit failed, so some requests may be sent again: %s", type(error).__name__)
            return False
        return True

    @property
    def _topic_id(self) -> str:
        return cast(Transport, self.transport).topic_id or ""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's stall warnings need a patched aiokafka. `Consumer.last_fetch` serves the health check instead."""


class Consumer(driver.Consumer):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.last_fetch: float | None = None
        self._safe_offsets: dict[TP, int] = {}

    def acknowledge(self, event: EventT[Any]) -> None:
        """Says that the outputs of this batch, and of every earlier one, are with the broker."""
        self._safe_offsets[event.message.tp] = event.message.offset + 1
        event.ack()

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        self._safe_offsets.clear()
        await super().on_partitions_assigned(assigned, generation_id)

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def _commit_offsets(self, offsets: Mapping[TP, int], start_new_transaction: bool = True) -> bool:
        """Faust's own takes a commit that failed for done, and never tries it again."""
        assigned = {tp: offset for tp, offset in offsets.items() if tp in self.assignment()}
        if done := bool(assigned) and await self._commit(assigned):
            self._committed_offset.update(assigned)
        return done

    def _filter_tps_with_pending_acks(self, topics: object = None) -> Iterator[TP]:
        return iter(self._safe_offsets)

    def _filter_committable_offsets(self, tps: Iterable[TP]) -> dict[TP, int]:
        self._acked.clear()
        self._acked_index.clear()
        return {tp: offset for tp, offset in self._safe_offsets.items() if offset != self._committed_offset[tp]}

    async def _drain_messages(self, fetcher: Any) -> None:
        must_rewind = False
        while not (self.should_stop or fetcher.should_stop):
            if not self.flow_active:
                await self.wait(self.can_resume_flow)  # type: ignore[arg-type]
            elif must_rewind:
                await self.perform_seek()
                must_rewind = False
            else:
                fetched, _ = await self._wait_next_records(timeout=0.5)
                self.last_fetch = time.monotonic()
                for tp, records in (fetched or {}).items():
                    must_rewind = must_rewind or not await self._hand_over(TP(*tp), records)

    async def _hand_over(self, tp: TP, records: list[aiokafka.ConsumerRecord]) -> bool:
        """Waits until the agent has the batch, so that none waits in a queue that a rebalance would empty."""
        if not (self.flow_active and tp in self._get_active_partitions()):
            return False
        generation = self.app.consumer_generation_id
        batch = Batch(*tp, records[-1].offset, time.time(), 0, None, None, b"", None, tp=tp, generation_id=generation)
        batch.records = records
        await self.callback(batch)
        # Faust drops a batch of an older generation without a trace. If rebalances overlap, the flow never stops then.
        while self.flow_active and generation == self.app.consumer_generation_id and not (batch.tracked or batch.acked):
            await asyncio.sleep(0)
        return bool(batch.tracked)


class Transport(driver.Transport):
    Consumer = Consumer
    cluster: Cluster
    topic_id: str | None


class App(faust.App):
    class BootStrategy(faust.app.BootStrategy):
        enable_kafka_producer = False  # Everything goes out through the `Outbox`.

    def _create_directories(self) -> None:
        """Faust would leave folders for tables, which we do not use, in the working directory."""
