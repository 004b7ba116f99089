"""`replay` on Apache Kafka."""

import json
import subprocess
import time
from datetime import datetime

import pytest
from confluent_kafka import Producer

from tests.support.commands import WIREDESK, serving, wait_until, wiredesk
from tests.support.data import json_lines
from tests.support.topics import consume


@pytest.fixture(scope="module")
def cluster(kafka):
    options = ["--kafka", kafka.address, "--prefix", "replayed"]
    with serving("agents", "worker", *options, "--model", "none"):
        yield options


def archive(path, seconds):
    times = [f"1987-03-02T09:{second // 60:02}:{second % 60:02}Z" for second in seconds]
    lines = [json.dumps({"id": f"s{n}", "headline": f"FLASH {n}", "published_at": at}) for n, at in enumerate(times)]
    path.write_text("\n".join(lines) + "\n")
    return path


def records_of(kafka, run_id):
    return [one for one in consume(kafka.address, "replayed.replay.enriched", 0, linger=0.2) if one["run_id"] == run_id]


def test_wait_ends_once_every_outcome_is_out_and_records_keep_their_times(cluster, kafka, tmp_path):
    path = archive(tmp_path / "a.jsonl", [30, 10, 20, 50])
    with path.open("a") as file:
        file.write(
            '{"id": "held", "headline": "X", "published_at": "1987-03-02T09:00:15Z", "embargoed_until": "2999-01-01"}'
        )
    result = wiredesk("replay", path, "--wait", "--to", "1987-03-02T09:00:30", *cluster)
    assert result.returncode == 1
    assert "4 published, 1 rejected, 1 outside the range" in result.stderr
    records = records_of(kafka, result.stdout.strip())
    assert sorted(one["published_at"][-3:] for one in records) == ["10Z", "20Z", "30Z"]
    assert len(json_lines(wiredesk("tail", "--run-id", result.stdout.strip(), "-n", 3, *cluster).stdout)) == 3


def test_speed_keeps_the_order_and_never_sends_a_story_early(cluster, kafka, tmp_path):
    path, began = archive(tmp_path / "a.jsonl", [120, 0, 60]), time.time()
    run_id = wiredesk("replay", path, "--speed", 100, "--wait", *cluster).stdout.strip()
    records = sorted(records_of(kafka, run_id), key=lambda one: one["received_at"])
    assert [one["id"] for one in records] == ["s1", "s2", "s0"]
    assert datetime.fromisoformat(records[-1]["received_at"]).timestamp() - began > 1.2


def test_a_killed_replay_resumes_with_nothing_lost_or_doubled(cluster, kafka, tmp_path):
    path = archive(tmp_path / "a.jsonl", [0] * 300 + [3000] * 200)
    path.write_text("{oops\n" + path.read_text())
    with subprocess.Popen(
        [WIREDESK, "replay", path, "--speed", "1", *cluster], stdout=subprocess.PIPE, text=True
    ) as first:
        run_id = first.stdout.readline().strip()
        wait_until(lambda: len(records_of(kafka, run_id)) == 300)
        first.kill()

    other = wiredesk("replay", archive(tmp_path / "b.jsonl", [5]), "--resume", run_id, *cluster)
    assert (other.returncode, "had other input" in other.stderr) == (2, True)
    second = wiredesk("replay", path, "--resume", run_id, "--wait", *cluster)
    assert "200 published, 0 rejected, 301 already out" in second.stderr
    assert sorted(one["id"] for one in records_of(kafka, run_id)) == sorted(f"s{n}" for n in range(500))


def test_retention_goes_by_arrival_even_if_a_producer_stamps_1987(cluster, kafka):
    producer, stamps = Producer({"bootstrap.servers": kafka.address}), []
    began, in_1987 = time.time() * 1000, 541_674_000_000
    producer.produce(
        "replayed.raw",
        '{"headline": "X"}',
        timestamp=in_1987,
        on_delivery=lambda _, sent: stamps.append(sent.timestamp()[1]),
    )
    producer.flush(30)
    assert stamps[0] >= began - 1


def test_run_takes_a_speed_too(tmp_path):
    result = wiredesk("run", archive(tmp_path / "a.jsonl", [20, 0, 10]), "--speed", 100, "--model", "none")
    assert [one["id"] for one in json_lines(result.stdout)] == ["s1", "s2", "s0"]
