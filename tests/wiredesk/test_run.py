"""`run` and `summarize`, with the real small model."""

import base64
import json
import os
import signal
import subprocess

import jsonschema
import psutil
import pytest
from confluent_kafka.admin import AdminClient

from tests.support.commands import WIREDESK, wait_until, wiredesk
from tests.support.data import EXAMPLES, examples, json_lines
from tests.support.stories import numbered

BAD_LINES = [b"{not json", b'{"id": "held", "body": "Secret.", "embargoed_until": "2999-01-01T00:00:00Z"}']
EXACT = os.environ | {"WIREDESK_PRECISION": "float32", "WIREDESK_MODEL": "small"}
VARYING = {"position", "received_at", "emitted_at", "timings_ms", "cached"}


def outcome(folder, *arguments, **options):
    lines = EXAMPLES.read_bytes().splitlines()
    (folder / "in.jsonl").write_bytes(b"\n".join(lines[:5] + BAD_LINES + lines[5:]))
    result = wiredesk(*arguments, "in.jsonl", "--dead", "dead.jsonl", cwd=folder, **options)
    assert result.returncode == 1, result.stderr
    return json_lines(result.stdout), json_lines((folder / "dead.jsonl").read_text()), result.stderr


def stable(records):
    return [{name: value for name, value in record.items() if name not in VARYING} for record in records]


@pytest.fixture(scope="module")
def summarized(tmp_path_factory):
    return outcome(tmp_path_factory.mktemp("summarize"), "summarize", env=EXACT)


def test_summarize_accounts_for_every_line(summarized):
    records, dead, log = summarized
    assert [record["id"] for record in records] == [story["id"] for story in examples()]
    assert [(letter["source"], letter["reason"]) for letter in dead] == [
        ("in.jsonl:6", "undecodable"),
        ("in.jsonl:7", "embargoed"),
    ]
    assert base64.urlsafe_b64decode(dead[0]["original"]) == BAD_LINES[0]
    assert "in.jsonl:6: undecodable" in log
    assert "Secret" not in log
    assert dead[1]["original"] == ""
    assert sum(record["headline_origin"] == "model" for record in records) >= 18


def test_records_fit_their_schemas(summarized):
    for name, records in zip(["enriched", "dead-letter"], summarized[:2], strict=True):
        validator = jsonschema.Draft202012Validator(json.loads(wiredesk("schema", name).stdout))
        assert [error for record in records for error in validator.iter_errors(record)] == []


def test_run_on_the_embedded_servers_gives_the_same_records(summarized, tmp_path):
    (tmp_path / "stream.py").write_text("raise SystemExit('the working directory was imported')")
    records, dead, _ = outcome(tmp_path, "run", env=EXACT | {"PATH": ""})  # With no redis-server to be found.
    assert stable(records) == stable(summarized[0])
    assert [letter["source"] for letter in dead] == ["in.jsonl:6", "in.jsonl:7"]


def test_run_on_apache_kafka_gives_the_same_records_and_leaves_no_topic(
    summarized, tmp_path, kafka, redis_server, prefix
):
    servers = ["--kafka", kafka.address, "--redis", redis_server.url, "--prefix", prefix]
    assert stable(outcome(tmp_path, "run", *servers, env=EXACT)[0]) == stable(summarized[0])
    admin = AdminClient({"bootstrap.servers": kafka.address})
    wait_until(lambda: not any(topic.startswith(prefix) for topic in admin.list_topics(timeout=10).topics), 10)


def test_one_partition_gets_far_more_than_the_embedded_broker_keeps(tmp_path):
    filler = " More words follow here." * 400
    stories = [numbered(0) | {"version": version, "body": numbered(0)["body"] + filler} for version in range(2500)]
    stories[7]["body"] += filler * 190
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, stories)))
    result = wiredesk("run", tmp_path / "in.jsonl", "--model", "small")
    assert result.returncode == 0, result.stderr
    records = json_lines(result.stdout)
    assert [record["version"] for record in records] == list(range(2500))
    assert records[-1]["cached"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_leaves_no_process(number, status):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([WIREDESK, "run", "-", "--model", "small"], **pipes, preexec_fn=as_in_a_terminal) as process:
        process.stdin.write(json.dumps(numbered(1)).encode() + b"\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["id"] == "story-1"  # It did not wait for the end of the input.
        children = psutil.Process(process.pid).children(recursive=True)
        assert len(children) >= 3
        process.send_signal(number)
        assert process.wait(30) == status
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children), 30)


def test_a_model_that_cannot_be_loaded_is_an_error_that_names_the_others(tmp_path):
    (tmp_path / "out.jsonl").write_text("yesterday's results")
    result = wiredesk("run", EXAMPLES, "--model", tmp_path, "-o", tmp_path / "out.jsonl")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "preset: pegasus, base, small" in result.stderr
    assert (tmp_path / "out.jsonl").read_text() == "yesterday's results"
