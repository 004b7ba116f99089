"""The agent's repeats go no further than the worker."""

import pytest
from confluent_kafka.admin import AdminClient

from tests.support.commands import serving, wait_until
from tests.support.stories import flashes
from tests.support.topics import consume, lag, produce, rewind


@pytest.fixture
def options(kafka, prefix):
    return ["--kafka", kafka.address, "--prefix", prefix, "--model", "none"]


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
