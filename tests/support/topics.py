"""Writes and reads topics with plain clients that share no code with wiredesk."""

import json
import time

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource


def produce(address, topic, messages):
    """Each message is (key, value); a dict is sent as JSON."""
    limits = {"message.max.bytes": 5_000_000, "queue.buffering.max.messages": 0}
    producer = Producer({"bootstrap.servers": address, "enable.idempotence": True, **limits})
    errors = []
    for key, value in messages:
        encoded = json.dumps(value) if isinstance(value, dict) else value
        producer.produce(topic, encoded, key, on_delivery=lambda error, _: errors.append(error))
        producer.poll(0)
    assert producer.flush(60) == 0
    assert not any(errors)


def consume(address, topic, count, seconds=90, linger=0.5, parse=json.loads):
    """At least `count` records as dicts, and whatever else comes within `linger` seconds."""
    with Consumer({"bootstrap.servers": address, "group.id": "tests", "fetch.wait.max.ms": 20}) as consumer:
        partitions = consumer.list_topics(topic, 10).topics[topic].partitions
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in partitions])
        records, deadline = [], time.monotonic() + seconds
        while (messages := consumer.consume(1000, 0.05 if len(records) < count else linger)) or len(records) < count:
            records += [parse(message.value()) | {"_partition": message.partition()} for message in messages]
            assert time.monotonic() < deadline, f"{topic} has {len(records)} of {count} records"
    return records


def lag(address, group, topic):
    with Consumer({"bootstrap.servers": address, "group.id": group}) as consumer:
        numbers = consumer.list_topics(topic, 10).topics[topic].partitions
        committed = consumer.committed([TopicPartition(topic, number) for number in numbers], 10)
        return sum(consumer.get_watermark_offsets(one, 10)[1] - max(one.offset, 0) for one in committed)


def rewind(address, group, topic):
    with Consumer({"bootstrap.servers": address, "group.id": group}) as consumer:
        numbers = consumer.list_topics(topic, 10).topics[topic].partitions
        consumer.commit(offsets=[TopicPartition(topic, number, 0) for number in numbers], asynchronous=False)


def configure(address, topic, settings):
    entries = [
        ConfigEntry(name, str(value), incremental_operation=AlterConfigOpType.SET) for name, value in settings.items()
    ]
    admin, resource = (
        AdminClient({"bootstrap.servers": address}),
        ConfigResource("topic", topic, incremental_configs=entries),
    )
    admin.incremental_alter_configs([resource])[resource].result()
