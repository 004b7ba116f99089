"""Input is acknowledged only once its output is, and the agent's repeats go no further than the worker."""

import psutil
import pytest
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource

from tests.support.commands import serving, wait_until
from tests.support.stories import flashes
from tests.support.topics import consume, lag, produce, rewind


@pytest.fixture
def options(kafka, prefix):
    return ["--kafka", kafka.address, "--prefix", prefix, "--model", "small"]


def ids(records):
    return sorted(record["id"] for record in records)


def limit_messages(kafka, topic, size):
    entry = ConfigEntry("max.message.bytes", str(size), incremental_operation=AlterConfigOpType.SET)
    resource = ConfigResource("topic", topic, incremental_configs=[entry])
    admin = AdminClient({"bootstrap.servers": kafka.address})
    admin.incremental_alter_configs([resource])[resource].result()
    wait_until(lambda: admin.describe_configs([resource])[resource].result()["max.message.bytes"].value == str(size))


@pytest.mark.parametrize(
    ("refusing", "group", "source"), [("requests", "agents", "raw"), ("enriched", "workers", "requests")]
)
def test_a_refused_output_stops_the_role_and_loses_nothing(kafka, prefix, options, refusing, group, source):
    messages = flashes(20)
    with serving(*options) as process:
        limit_messages(kafka, f"{prefix}.{refusing}", 100)
        produce(kafka.address, f"{prefix}.raw", messages)
        assert process.wait(60) == 2
        assert f"Kafka refused a record for {prefix}.{refusing}" in process.log()
    assert lag(kafka.address, f"{prefix}.{group}", f"{prefix}.{source}") == 20
    limit_messages(kafka, f"{prefix}.{refusing}", 1_000_000)
    with serving(*options):
        assert ids(consume(kafka.address, f"{prefix}.enriched", 20)) == sorted(key for key, _ in messages)


def test_agents_that_join_leave_and_crash_lose_and_double_nothing(kafka, prefix, options):
    messages, raw = flashes(40_000), f"{prefix}.raw"
    with serving("worker", *options):
        with serving("agents", *options) as first:
            produce(kafka.address, raw, messages[:10_000])
            with serving("agents", *options):
                produce(kafka.address, raw, messages[10_000:20_000])
            produce(kafka.address, raw, messages[20_000:])
            wait_until(lambda: lag(kafka.address, f"{prefix}.agents", raw) < 20_000)
            for child in psutil.Process(first.pid).children():
                child.kill()
        with serving("agents", *options):
            wait_until(lambda: not lag(kafka.address, f"{prefix}.agents", raw))
        records = consume(kafka.address, f"{prefix}.enriched", len(messages), linger=2)
    assert ids(records) == sorted(key for key, _ in messages)


def test_repeats_are_dropped_across_a_restart_but_a_recreated_topic_is_new(kafka, prefix, options):
    raw, requests, enriched = (f"{prefix}.{name}" for name in ("raw", "requests", "enriched"))
    with serving(*options):
        produce(kafka.address, raw, flashes(30))
        consume(kafka.address, enriched, 30)
    rewind(kafka.address, f"{prefix}.agents", raw)
    with serving("worker", *options):
        with serving("agents", *options):
            consume(kafka.address, requests, 60)
        wait_until(lambda: not lag(kafka.address, f"{prefix}.workers", requests))
        assert len(consume(kafka.address, enriched, 30)) == 30

        admin = AdminClient({"bootstrap.servers": kafka.address})
        admin.delete_topics([raw])[raw].result()
        wait_until(lambda: raw not in admin.list_topics(timeout=10).topics)
        with serving("agents", *options):
            produce(kafka.address, raw, flashes(30))
            assert len(consume(kafka.address, enriched, 60)) == 60
