"""The agent of a lane's enriched topic. A record is committed only once the broker has its alerts."""

import threading
from collections.abc import Callable

from confluent_kafka import Message

from schemas.records import Enriched
from schemas.settings import Settings
from schemas.topics import Lane, Topics
from stream.runtime import metrics
from stream.runtime.errors import CannotRun
from stream.runtime.kafka import SESSION_SECONDS, Cluster
from stream.runtime.outbox import Outbox, Receipt
from stream.runtime.topics import TopicAdmin
from stream.transport import Batch
from stream.watched import Watched

from . import journal
from .judge import Judge
from .matcher import Matcher
from .memory import Memory, collect_rarely
from .order import read_record
from .sole_agent import SoleAgent
from .waiting_room import Held, WaitingRoom


def run_alert_agent(
    settings: Settings, cluster: Cluster, lane: Lane, stop: threading.Event, beat: Callable[[], None]
) -> None:
    assert settings.rules
    collect_rarely()
    rules, topics = Watched(settings.rules, Matcher.parse).in_background(), Topics.of(settings.prefix, lane)
    topic_id, outbox = TopicAdmin(cluster).topic_id(topics.enriched), Outbox(cluster, [topics.alerts])
    alerter, meter = _Alerter(cluster, topics, topic_id, outbox, rules, beat), metrics.InputMeter(lane, "alerter")
    group, holds = topics.alert_group, lane == "replay"
    SoleAgent(cluster, group, topics.enriched, topic_id, outbox, meter, alerter.handle, alerter.tick, holds).run(
        stop, beat
    )


class _Alerter:
    def __init__(
        self,
        cluster: Cluster,
        topics: Topics,
        topic_id: str | None,
        outbox: Outbox,
        rules: Watched[Matcher],
        beat: Callable[[], None],
    ) -> None:
        self._cluster, self._topics, self._topic_id, self._outbox = cluster, topics, topic_id, outbox
        self._rules, self._beat = rules, beat
        self._generation: int | None = None
        self._read_to: dict[int, int] = {}
        self._written_to: dict[int, int] = {}
        self._judge = self._new_judge(Memory())
        self._waiting = WaitingRoom(cluster, topics, self._read_to) if topics.lane == "replay" else None

    def handle(self, batch: Batch) -> list[Receipt]:
        self._take_over(batch.generation_id)
        receipt, hold, partition = Receipt(self._note_written), Receipt(), batch.partition
        for message in batch.records:
            if message.offset < self._read_to.get(partition, 0):  # Fetched again after a rebalance.
                continue
            self._read_to[partition] = message.offset + 1
            if not (record := journal.enriched_in(message.value, message.topic, partition, message.offset)):
                continue
            if self._waiting is None:
                self._publish(record, partition, message.offset, receipt)
            else:
                hold.unacknowledged += 1
                self._waiting.add(record, Held(message.value, partition, message.offset, receipt, hold))
        self._release()
        return [hold, receipt]

    def tick(self, generation: int) -> None:
        self._take_over(generation)
        self._release()

    def _release(self) -> None:
        for value, partition, offset, receipt, hold in self._waiting.release() if self._waiting else ():
            self._publish(read_record(value), partition, offset, receipt)
            hold.unacknowledged -= 1
            self._beat()

    def _publish(self, record: Enriched, partition: int, offset: int, receipt: Receipt) -> None:
        for verdict in self._judge.consider(record, partition):
            alert, headers = verdict.alert, journal.headers_of(verdict, (partition, offset))
            self._outbox.send(
                receipt, self._topics.alerts, verdict.event.partition, alert.id.encode(), alert.to_json(), headers
            )
            metrics.ALERTS.labels(self._topics.lane, alert.kind).inc()

    def _note_written(self, message: Message) -> None:
        """An offset that does not follow our last shows another writer, and stays unnoted."""
        if self._written_to.get(partition := message.partition() or 0, 0) == message.offset():
            self._written_to[partition] = self._written_to.get(partition, 0) + 1

    def _take_over(self, generation: int | None) -> None:
        """After a rebalance the memory is rebuilt, unless the topics show that no other agent has been at work."""
        if generation == self._generation:
            return
        self._outbox.deliver(SESSION_SECONDS)
        resume, ends = marks = journal.bookmarks(self._cluster, self._topics, self._topic_id)
        if ends != self._written_to or any(offset > self._read_to.get(number, 0) for number, offset in resume.items()):
            if self._waiting:
                raise CannotRun("another alert agent has taken over a replay that this one was holding")
            self._judge = self._new_judge(memory := Memory())
            journal.rebuild(self._cluster, self._topics, self._judge, memory, marks, self._beat)
            self._read_to.update(resume)
            self._written_to = ends
        self._generation = generation

    def _new_judge(self, memory: Memory) -> Judge:
        is_live_news = self._topics.lane == "live" and not self._cluster.throwaway
        return Judge(lambda: self._rules.value, memory, by_arrival=is_live_news)
