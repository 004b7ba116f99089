"""`serve`, `replay` and `tail` on Apache Kafka and Redis."""

import base64
import json
import subprocess

import pytest
from aiokafka.partitioner import DefaultPartitioner
from confluent_kafka import Producer

from tests.support.commands import WIREDESK, serving, wait_until, wiredesk
from tests.support.data import EXAMPLES, examples, json_lines
from tests.support.servers import RedisServer
from tests.support.stories import numbered
from tests.support.topics import consume, lag, produce


@pytest.fixture(scope="module")
def cluster(kafka):
    options = ["--kafka", kafka.address, "--prefix", "served"]
    with RedisServer() as redis, serving(*options, "--redis", redis.url, "--model", "small") as process:
        yield options
        assert process.poll() is None
    assert process.returncode == 0


def replayed(cluster):
    run_id = wiredesk("replay", EXAMPLES, *cluster).stdout.strip()
    return json_lines(wiredesk("tail", "--lane", "replay", "--run-id", run_id, "-n", len(examples()), *cluster).stdout)


def test_a_second_replay_comes_from_the_cache(cluster, kafka):
    first, second = replayed(cluster), replayed(cluster)
    assert sorted(record["id"] for record in first) == sorted(story["id"] for story in examples())
    assert {(r["event_id"], r["headline"]) for r in first} == {(r["event_id"], r["headline"]) for r in second}
    assert first[0]["run_id"] != second[0]["run_id"]
    assert not any(record["cached"] for record in first)
    assert all(record["cached"] for record in second if record["model"])
    assert {record["lane"] for record in consume(kafka.address, "served.enriched", 0)} <= {"live"}
    for record in consume(kafka.address, "served.replay.enriched", 2 * len(first)):
        partition = DefaultPartitioner()(record["id"].encode(), [0, 1, 2, 3], [0, 1, 2, 3])
        assert record["_partition"] == record["position"]["partition"] == partition


def test_bad_input_becomes_dead_letters_and_the_stream_goes_on(cluster, kafka):
    bad = {b"\xff\xfe": "undecodable", b"[1": "undecodable", b"": "undecodable", b'{"id": "x"}': "invalid"}
    oversized = json.dumps({"body": "x" * 2_100_000}).encode()
    good = [
        numbered(n) | {"id": "k", "version": n} if n % 3 else {"id": "k", "version": n, "headline": "X"}
        for n in range(12)
    ]
    produce(kafka.address, "served.raw", [("k", value) for value in [*good[:6], *bad, oversized, *good[6:], None]])

    records = consume(kafka.address, "served.enriched", 13)
    assert [record["version"] for record in records[:12]] == list(range(12)), "a flash overtook a story"
    assert (records[12]["status"], records[12]["headline"], records[12]["body"]) == ("withdrawn", None, None)
    *dead, large = consume(kafka.address, "served.dead", 5)
    assert {base64.urlsafe_b64decode(letter["original"]): letter["reason"] for letter in dead} == bad
    assert (large["reason"], large["size"]) == ("too_large", len(oversized))

    produce(kafka.address, "served.requests", [("k", b"not a request")])
    assert "worker" in {letter["stage"] for letter in consume(kafka.address, "served.dead", 6)}
    wait_until(lambda: not lag(kafka.address, "served.agents", "served.raw"))
    wait_until(lambda: not lag(kafka.address, "served.workers", "served.requests"))


def test_an_aborted_story_is_never_published(cluster, kafka):
    producer = Producer({"bootstrap.servers": kafka.address, "transactional.id": "feed"})
    producer.init_transactions(30)
    for name, finish in [("aborted", producer.abort_transaction), ("committed", producer.commit_transaction)]:
        producer.begin_transaction()
        producer.produce("served.raw", json.dumps({"id": name, "headline": "X"}), partition=0)
        producer.flush(30)
        finish(30)

    def published():
        return {record["id"] for record in consume(kafka.address, "served.enriched", 0)}

    wait_until(lambda: "committed" in published())
    assert "aborted" not in published()


def test_replay_reports_what_it_cannot_read(cluster, kafka):
    result = subprocess.run([WIREDESK, "replay", "-", *cluster], input="{oops", text=True, capture_output=True)
    assert result.returncode == 1
    (letter,) = consume(kafka.address, "served.replay.dead", 1)
    assert (letter["source"], letter["run_id"]) == ("standard input:1", result.stdout.strip())


def test_replay_to_a_mistyped_prefix_is_refused(kafka):
    result = wiredesk("replay", EXAMPLES, "--kafka", kafka.address, "--prefix", "nobody")
    assert result.returncode == 2
    assert "there is no topic nobody.replay.raw" in result.stderr
