"""Sends posted stories to the raw topic. Posts that come together share one wait for the broker."""

import asyncio
import contextlib
import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from confluent_kafka import Message

from schemas.story import MAX_STORY_BYTES
from stream.runtime.errors import CannotRun
from stream.runtime.kafka import Cluster
from stream.runtime.outbox import ANY_PARTITION, Outbox, Receipt
from stream.runtime.topics import TopicAdmin

from .web import Refusal

ACKNOWLEDGE_SECONDS = 10
_MOST_BYTES = 8 << 20  # Of a post and of a batch. Together they fit the producer's queue, so sending never blocks.

Place = tuple[int, int]


@dataclass
class _Post:
    messages: list[tuple[bytes, bytes]]
    done: asyncio.Event = field(default_factory=asyncio.Event)
    places: dict[int, Place] = field(default_factory=dict)
    refusal: Refusal | None = None

    @property
    def size(self) -> int:
        return sum(len(key) + len(value) for key, value in self.messages)

    def note_place(self, index: int, message: Message) -> None:
        self.places[index] = message.partition() or 0, message.offset() or 0


class Publisher:
    def __init__(self, cluster: Cluster, topic: str, kafka_answers: Callable[[], bool]) -> None:
        self._cluster, self._topic, self._kafka_answers = cluster, topic, kafka_answers
        self._limit = TopicAdmin(cluster).record_limit(topic)
        self._outbox: Outbox | None = Outbox(cluster, [topic])
        self._posts: asyncio.Queue[_Post] = asyncio.Queue()
        self._thread = ThreadPoolExecutor(1)

    async def publish(self, messages: list[tuple[bytes, bytes]]) -> list[Place]:
        """Takes keys and values, and returns once Kafka has acknowledged them all."""
        post, limit = _Post(messages), min(self._limit, MAX_STORY_BYTES)
        if any(len(key) + len(value) > limit for key, value in messages) or post.size > _MOST_BYTES:
            raise Refusal(413, f"nothing was published: a story may have {limit:,} bytes, and a post {_MOST_BYTES:,}")
        self._posts.put_nowait(post)
        await post.done.wait()
        if post.refusal:
            raise post.refusal
        return [post.places[index] for index in range(len(messages))]

    async def run(self) -> None:
        while True:
            posts = [await self._posts.get()]
            size = posts[0].size
            while size < _MOST_BYTES and not self._posts.empty():
                posts.append(self._posts.get_nowait())
                size += posts[-1].size
            await asyncio.get_running_loop().run_in_executor(self._thread, self._send, posts)
            for post in posts:
                post.done.set()

    def _send(self, posts: list[_Post]) -> None:
        if outbox := self._connected():
            try:
                self._deliver(outbox, posts)
                return
            except Exception as error:
                # Left in the queue, a story could come out much later, after the newer one that was sent instead.
                outbox.abandon()
                self._outbox = None
                refusal = Refusal(504, f"{error}: the stories may or may not be published, so send them again")
        else:
            refusal = Refusal(503, "nothing was published: Kafka does not answer")
        for post in posts:
            if len(post.places) < len(post.messages):
                post.refusal = refusal

    def _connected(self) -> Outbox | None:
        if not self._kafka_answers():
            return None
        with contextlib.suppress(CannotRun):
            self._outbox = self._outbox or Outbox(self._cluster, [self._topic])
        return self._outbox

    def _deliver(self, outbox: Outbox, posts: list[_Post]) -> None:
        for post in posts:
            for index, (key, value) in enumerate(post.messages):
                outbox.send(Receipt(functools.partial(post.note_place, index)), self._topic, ANY_PARTITION, key, value)
        outbox.deliver(ACKNOWLEDGE_SECONDS)
