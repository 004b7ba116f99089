"""Health, metrics, logs, status and topics."""

import os
import urllib.error
import urllib.request

import psutil
import pytest
from confluent_kafka.admin import AdminClient, NewTopic
from prometheus_client.parser import text_string_to_metric_families

from schemas.settings import Settings
from schemas.topics import Topics
from stream.runtime.errors import CannotRun
from stream.runtime.kafka import Cluster
from stream.runtime.provision import ensure_topics
from stream.runtime.status import lags
from stream.runtime.topics import TopicAdmin
from tests.support.commands import serving, wait_until, wiredesk
from tests.support.data import ROOT, json_lines
from tests.support.servers import KafkaServer, RedisServer
from tests.support.stories import flashes, numbered
from tests.support.topics import consume, produce
from wiredesk.local import supervisor
from wiredesk.local.deployment import free_port


def get(port, path):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=10) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def metric(port, name, **labels):
    samples = [one for family in text_string_to_metric_families(get(port, "/metrics")[1]) for one in family.samples]
    (value,) = [one.value for one in samples if one.name == f"wiredesk_{name}" and one.labels == labels]
    return value


@pytest.fixture(scope="module")
def served(kafka):
    port, options = free_port(), ["--kafka", kafka.address, "--prefix", "operated"]
    with (
        RedisServer() as redis,
        serving(*options, "--redis", redis.url, "--model", "small", "--health-port", port) as process,
    ):
        process.port, process.options = port, options
        yield process


def test_metrics_count_what_happened(served, kafka):
    produce(kafka.address, "operated.raw", [("a", numbered(1)), ("b", b"{"), *flashes(2)])
    consume(kafka.address, "operated.enriched", 3)
    produce(kafka.address, "operated.raw", [("a", numbered(1))])
    consume(kafka.address, "operated.enriched", 4)
    live, port = {"lane": "live"}, served.port
    assert [metric(port, "input_total", role=role, **live) for role in ("agent", "worker")] == [5, 4]
    assert [metric(port, "records_total", origin=origin, **live) for origin in ("model", "wire")] == [2, 2]
    assert [metric(port, "cache_lookups_total", result=result) for result in ("hit", "miss")] == [1, 1]
    assert metric(port, "dead_letters_total", stage="agent", reason="undecodable", **live) == 1
    assert metric(port, "stage_seconds_count", stage="queue", **live) == 4
    assert metric(port, "batch_stories_count", model="google/flan-t5-small") >= 1
    ages = [metric(port, "last_input_age_seconds", role="agent", lane=lane) for lane in ("live", "replay")]
    assert 0 < ages[0] < ages[1]


def test_a_stalled_role_shows_as_lag_and_as_not_ready(served, kafka):
    assert [get(served.port, path)[0] for path in ("/healthz", "/readyz", "/other")] == [200, 200, 404]
    worker = next(child for child in psutil.Process(served.pid).children() if child.cmdline()[-1] == "worker")
    wait_until(lambda: metric(served.port, "lag", lane="live", role="worker") == 0)
    worker.suspend()
    try:
        produce(kafka.address, "operated.raw", flashes(7))
        wait_until(lambda: metric(served.port, "lag", lane="live", role="worker") == 7)
        live, replay = json_lines(wiredesk("status", *served.options).stdout)
        wait_until(lambda: get(served.port, "/readyz") == (503, "not ready: worker\n"))
    finally:
        worker.resume()
    assert (live["roles"]["workers"]["lag"], replay["last_input_at"]) == (7, None)
    assert live["roles"]["agents"]["members"] == [{"host": "127.0.0.1", "partitions": [0, 1, 2, 3]}]
    assert "127.0.0.1: 4 of 4" in wiredesk("status", "--table", *served.options).stdout


def test_logs_are_json_and_listeners_are_on_loopback(served):
    assert {"time", "level", "role", "message"} <= json_lines(served.log())[0].keys()
    processes = [psutil.Process(served.pid), *psutil.Process(served.pid).children()]
    listening = [one.laddr.ip for process in processes for one in process.net_connections() if one.status == "LISTEN"]
    assert set(listening) == {"127.0.0.1"}


def beat_once(stop, beat):
    beat()
    stop.wait()


def test_a_loop_that_stalls_fails_the_health_check_and_is_at_last_started_again(monkeypatch):
    for name, seconds in {"_STALL_SECONDS": 0.2, "_GIVE_UP_SECONDS": 0.4, "_SECONDS_BETWEEN_STARTS": 0}.items():
        monkeypatch.setattr(supervisor, name, seconds)
    with supervisor.Supervisor(variables={"PYTHONPATH": str(ROOT)}) as children:
        children.start("agent", beat_once)
        wait_until(lambda: children.stalled() == ["agent"])
        wait_until(children.revive)
        assert (children.stalled(), children.restarts["agent"]) == ([], 1)


def test_new_topics_hold_a_long_document_and_keep_dead_letters_longer(kafka, prefix):
    cluster, topics = Cluster(kafka.address), Topics.of(prefix, "live")
    assert ensure_topics(cluster, topics, Settings(partitions=3, retention_days=2)) == 3
    days = [int(TopicAdmin(cluster).settings(name)["retention.ms"]) / 86_400_000 for name in (topics.raw, topics.dead)]
    assert days == [2, 90]
    body = " ".join(f"Revenue in region {n} rose by five per cent overall." for n in range(10_000))
    with serving("agents", "worker", "--kafka", kafka.address, "--prefix", prefix, "--model", "none") as process:
        produce(kafka.address, topics.raw, [("report", {"body": body})])
        (record,) = consume(kafka.address, topics.enriched, 1)
        loaded = [part.path for child in psutil.Process(process.pid).children() for part in child.memory_maps()]
    assert (len(record["body"].split()), record["headline_origin"], record["model"]) == (100_000, "lead", None)
    assert not any("torch" in path for path in loaded)


@pytest.mark.parametrize(
    ("partitions", "config", "message"), [(1, {}, "add partitions"), (4, {"cleanup.policy": "compact"}, "is compacted")]
)
def test_a_topic_that_would_lose_records_is_refused(kafka, prefix, partitions, config, message):
    admin, name = AdminClient({"bootstrap.servers": kafka.address}), f"{prefix}.requests"
    admin.create_topics([NewTopic(name, partitions, config=config)])[name].result()
    with pytest.raises(CannotRun, match=message):
        ensure_topics(Cluster(kafka.address), Topics.of(prefix, "live"), Settings())


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        ([], {}, "Connection refused"),
        ([], {"WIREDESK_KAFKA_PASWORD": "hunter2"}, "did you mean kafka_password"),
        ([], {"WIREDESK_KAFKA_PASSWORD": "hunter2"}, "give all three"),
        (["--redis", "redis://:hunter2@127.0.0.1:1"], {}, "process list"),
    ],
)
def test_a_deployment_that_cannot_start_says_why_in_one_line(arguments, variables, message):
    result = wiredesk("serve", "--kafka", f"127.0.0.1:{free_port()}", *arguments, env=os.environ | variables)
    assert (result.returncode, result.stderr.count("\n"), message in result.stderr) == (2, 1, True), result.stderr
    assert "hunter2" not in result.stderr


def test_lag_can_be_asked_of_a_cluster_whose_coordinator_is_still_starting(kafka):
    with KafkaServer() as new:
        cluster, topics = Cluster(new.address), Topics.of("news", "live")
        ensure_topics(cluster, topics, Settings())
        assert lags(TopicAdmin(cluster), topics) == {"agents": 0, "workers": 0}
