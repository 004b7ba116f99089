"""Reads what was committed to a topic, and counts. It shares no code with wiredesk."""

import contextlib
import json
import threading

from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition


class Reader:
    def __init__(self, address, topic, partitions, identity):
        self.first, self.doubled, self.moved, self.reordered = {}, 0, [], 0
        self._identity, self._newest, self.offsets = identity, {}, [0] * partitions
        options = {"group.id": "checker", "isolation.level": "read_committed", "reconnect.backoff.max.ms": 1000}
        self._consumer = Consumer(
            {"bootstrap.servers": address, "enable.auto.commit": False, "log_level": 0, **options}
        )
        self._consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in range(partitions)])
        self._closed, self._thread = threading.Event(), threading.Thread(target=self._read)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._thread.join()
        self._consumer.close()

    def note(self, record):
        key, position = self._identity(record), record.get("position")
        if key in self.first:
            self.doubled += 1
            if position != self.first[key]["position"]:
                self.moved.append((self.first[key]["position"], position))
            return
        self.first[key] = {name: record.get(name) for name in ("position", "headline_origin", "event_id", "tickers")}
        version = record.get("version") or 0
        self.reordered += version < self._newest.get(record["id"], 0)
        self._newest[record["id"]] = max(version, self._newest.get(record["id"], 0))

    def _read(self):
        while not self._closed.is_set():
            for message in self._consumer.consume(500, 0.02):
                if not message.error():
                    self.note(json.loads(message.value()))
                    self.offsets[message.partition()] = message.offset() + 1


def hold_the_same(address, topic, positions):
    """Whether the topic itself has one message at each of these positions."""
    values = set()
    with contextlib.closing(
        Consumer({"bootstrap.servers": address, "group.id": "checker", "log_level": 0})
    ) as consumer:
        for position in positions:
            consumer.assign([TopicPartition(topic, position["partition"], position["offset"])])
            message = consumer.poll(20)
            assert message.offset() == position["offset"]
            values.add(message.value())
    return len(values) == 1
