"""Sends numbered stories and their corrections, and remembers what it sent. It shares no code with wiredesk."""

import contextlib
import json
import random
import threading
import time

from confluent_kafka import Producer

_TRICKLE_SECONDS = 0.02
_SHARED_BODIES = 40


class Feed:
    """One story in five is corrected, some twice. One in a hundred has a body that no cache has seen.

    One in ten has the ticker that the alert rule watches, until its third version drops it.
    """

    def __init__(self, address, topic, partitions):
        self.sent, self.stories, self.refused = set(), 0, []
        self._address, self._topic, self._partitions = address, topic, partitions
        self._random, self._to_correct = random.Random(1), []
        self._lock, self._closed = threading.RLock(), threading.Event()
        self.reconnect()
        self._trickle = threading.Thread(target=self._keep_sending)

    def __enter__(self):
        self._trickle.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._trickle.join()

    def reconnect(self):
        self._producer = Producer(
            {
                "bootstrap.servers": self._address,
                "enable.idempotence": True,
                "message.max.bytes": 5_000_000,
                "reconnect.backoff.max.ms": 1000,
                "log_level": 0,
            }
        )

    @contextlib.contextmanager
    def paused(self):
        with self._lock:
            self.flush()
            yield

    def send(self, stories):
        with self._lock:
            for _ in range(stories):
                self._send_story(self.stories, 1)
                self.stories += 1
                if self._to_correct and self._random.random() < 0.25:
                    self._send_story(*self._to_correct.pop(self._random.randrange(len(self._to_correct))))

    def send_one(self, story, partition=0):
        with self._lock:
            self.sent.add((story["id"], story.get("version", 1)))
            self.send_bytes(story["id"], json.dumps(story), partition)

    def send_bytes(self, key, value, partition=0):
        self._producer.produce(
            self._topic, value, key, partition, lambda error, _: error and self.refused.append(error)
        )
        self._producer.poll(0)

    def probes(self):
        """One flash to each partition. Once they are out, all before them is out or lost."""
        names = [f"probe-{len(self.sent)}-{partition}" for partition in range(self._partitions)]
        for partition, name in enumerate(names):
            self.send_one({"id": name, "headline": "PROBE", "tickers": ["ACME"]}, partition)
        return {(name, 1) for name in names}

    def flush(self):
        assert not self._producer.flush(60)
        assert not self.refused

    def _send_story(self, number, version):
        amount = 1000 + len(self.sent) if number % 100 == 0 else 10 + (number + version) % _SHARED_BODIES
        story = {
            "id": f"story-{number}",
            "version": version,
            "kind": "correction" if version > 1 else "story",
            "headline": f"Acme sells unit {number}",
            "tickers": ["ACME"] if number % 10 == 1 and version < 3 else [],
            "body": f"Acme Corp said it sold its paper unit to Borel Inc for {amount} mln dlrs in cash.",
        }
        self.send_one(story, number % self._partitions)
        if self._random.random() < 0.2:
            self._to_correct.append((number, version + 1))

    def _keep_sending(self):
        while not self._closed.is_set():
            self.send(1)
            time.sleep(_TRICKLE_SECONDS)
