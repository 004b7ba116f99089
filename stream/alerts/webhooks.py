"""Sends the live lane's alerts to webhooks.

Each webhook has a thread and a consumer group of its own. Its backlog waits in Kafka, and delays no other.
"""

import asyncio
import contextlib
import logging
import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import aiohttp
from confluent_kafka import KafkaException, Message, TopicPartition

from schemas.alerts import Alert
from schemas.settings import Settings
from schemas.topics import Topics
from stream.runtime import metrics
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Rejected
from stream.runtime.follow import parse
from stream.runtime.kafka import SESSION_SECONDS, Cluster, take
from stream.runtime.outbox import Outbox, Receipt
from stream.watched import Watched

from .call import call, new_session
from .journal import webhooks_of
from .rules import MOST_WEBHOOKS, Webhook
from .rules_file import parse_webhooks

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 60

_log = logging.getLogger(__name__)


def run_webhooks(settings: Settings, cluster: Cluster, stop: threading.Event, beat: Callable[[], None]) -> None:
    assert settings.rules
    webhooks, topics = Watched(settings.rules, parse_webhooks).in_background(), Topics.of(settings.prefix, "live")
    running: dict[str, Future[None]] = {}

    def send(name: str) -> None:
        asyncio.run(_Sender(cluster, topics, name).run(lambda: None if stop.is_set() else webhooks.value.get(name)))

    with ThreadPoolExecutor(2 * MOST_WEBHOOKS) as threads:
        try:
            while not stop.is_set():
                for name in [name for name, sender in running.items() if sender.done()]:
                    running.pop(name).result()
                running |= {name: threads.submit(send, name) for name in webhooks.value if name not in running}
                beat()
                stop.wait(0.2)
        finally:
            stop.set()


def backoff_seconds(failures: int) -> float:
    return min(_FIRST_WAIT_SECONDS * 2.0 ** min(failures - 1, 20), _LONGEST_WAIT_SECONDS) * random.uniform(1, 1.25)


class _Sender:
    """One call at a time, and each partition in order, so a retraction never overtakes its match."""

    def __init__(self, cluster: Cluster, topics: Topics, name: str) -> None:
        self._topics, self._name, self._outbox = topics, name, Outbox(cluster, [topics.dead])
        self._consumer = cluster.consumer(topics.webhook_group(name))
        self._done: dict[int, int] = {}
        self._failures: Counter[int] = Counter()
        self._due: dict[int, float] = {}
        """By partition, so that an alert which the endpoint chokes on holds up no other partition."""
        self._all_due = 0.0
        self._paused: set[int] = set()
        self._last_cause = ""

    async def run(self, current: Callable[[], Webhook | None]) -> None:
        """Until there is no `current` one."""
        with self._consumer:
            self._consumer.subscribe([self._topics.alerts])
            async with new_session() as session:
                while webhook := current():
                    # In a thread, so that the loop notices when the endpoint closes an idle connection.
                    if message := await asyncio.to_thread(self._next_message):
                        if await self._settle(session, webhook, message):
                            self._done[message.partition() or 0] = (message.offset() or 0) + 1
                        else:
                            self._put_back(message)
                    self._commit()

    def _next_message(self) -> Message | None:
        for partition in [one for one in self._paused if self._due_at(one) <= time.time()]:
            self._paused.remove(partition)
            self._consumer.resume([TopicPartition(self._topics.alerts, partition)])
        for message in take(self._consumer, 1000, 0.1):
            if self._name in webhooks_of(message):
                return message
            self._done[message.partition() or 0] = (message.offset() or 0) + 1
        return None

    async def _settle(self, session: aiohttp.ClientSession, webhook: Webhook, message: Message) -> bool:
        """Whether the alert has been delivered or dead-lettered."""
        partition, is_final = message.partition() or 0, False
        if self._due_at(partition) <= time.time():
            if not (alert := parse(Alert, message)):
                return True
            failure = await call(session, webhook, alert)
            metrics.WEBHOOK_CALLS.labels(self._name, "failed" if failure else "delivered").inc()
            if not failure:
                del self._failures[partition]
                return True
            _log.warning("the webhook %s did not take an alert: %s", self._name, failure.cause)
            self._last_cause, is_final, self._all_due = (
                failure.cause,
                failure.is_final,
                time.time() + failure.retry_after,
            )
            if not is_final:
                self._failures[partition] += 1
                self._due[partition] = time.time() + backoff_seconds(self._failures[partition])
        deadline = message.timestamp()[1] / 1000 + webhook.retry_for.total_seconds()
        if not is_final and self._due_at(partition) <= deadline:
            return False
        self._bury(message)
        return True

    def _due_at(self, partition: int) -> float:
        return max(self._all_due, self._due.get(partition, 0))

    def _put_back(self, message: Message) -> None:
        """Polling goes on during a wait, or the group would drop us."""
        place = TopicPartition(self._topics.alerts, message.partition() or 0, message.offset() or 0)
        self._consumer.pause([place])
        self._consumer.seek(place)
        self._paused.add(place.partition)

    def _bury(self, message: Message) -> None:
        rejection = Rejected("undelivered", f"the webhook {self._name} did not take it: {self._last_cause}")
        letter = dead_letter(rejection, "webhook", self._topics.alerts, message.value() or b"", key=self._name.encode())
        self._outbox.bury(Receipt(), self._topics, 0, letter)
        self._outbox.deliver(SESSION_SECONDS)

    def _commit(self) -> None:
        if offsets := [TopicPartition(self._topics.alerts, *place) for place in self._done.items()]:
            self._done.clear()
            with contextlib.suppress(KafkaException):  # That only makes repeats.
                self._consumer.commit(offsets=offsets, asynchronous=True)
