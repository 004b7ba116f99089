"""The pipeline under more than it can take, and over a long time.

python -m benchmarks.overload [backlog] [deadline] [behind_replay] [archive] [soak]
"""

import contextlib
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from datetime import datetime
from pathlib import Path

import psutil
from confluent_kafka import Producer

from schemas.topics import Topics
from tests.support.commands import WIREDESK, serving
from tests.support.data import ROOT, headline_corpus
from tests.support.servers import KafkaServer, RedisServer
from tests.support.topics import consume, lag
from wiredesk.local.deployment import free_port

from .feeds import write_rcv1
from .harness import in_own_process, show
from .pipeline import counting

TEN_TIMES_BASE = 600
"""Stories a second: ten times what flan-t5-base writes on two cores."""


@contextlib.contextmanager
def feeding(kafka, topic, rate, new_share=0.0):
    """The training stories, round and round. Each id is its story's time of sending."""
    rows, stop = headline_corpus("train"), threading.Event()
    producer = Producer({"bootstrap.servers": kafka, "linger.ms": 1})

    def send():
        began = time.monotonic()
        for number in itertools.count():
            if stop.wait(max(0, began + number / rate - time.monotonic())):
                break
            row, name = rows[number % (1000 if new_share else len(rows))], repr(time.time())
            body = f"In deal {number}, {row['body']}" if number % 100 < new_share * 100 else row["body"]
            producer.produce(topic, json.dumps({"id": name, "headline": row["headline"], "body": body}), name)
            producer.poll(0)
        producer.flush(30)

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def megabytes(process):
    parent = psutil.Process(process.pid)
    return {"serve": parent.memory_info().rss >> 20} | {
        child.cmdline()[-1]: child.memory_info().rss >> 20 for child in parent.children()
    }


def delays(records):
    seconds = sorted(datetime.fromisoformat(one["emitted_at"]).timestamp() - float(one["id"]) for one in records)
    return {"stories": len(seconds), "median s": statistics.median(seconds), "longest s": seconds[-1]}


def backlog(kafka, redis):
    topics = Topics.of("backlog", "live")
    with serving("agents", "worker", "--kafka", kafka, "--prefix", "backlog", "--model", "base") as process:
        with feeding(kafka, topics.raw, TEN_TIMES_BASE):
            for second in range(20, 81, 20):
                time.sleep(20)
                show(f"  {second} s", {"lag": lag(kafka, topics.worker_group, topics.requests)} | megabytes(process))
        return {}


def deadline(kafka, redis):
    topics = Topics.of("deadline", "live")
    with serving("agents", "worker", "--kafka", kafka, "--prefix", "deadline", "--model", "base", "--deadline", 2):
        with feeding(kafka, topics.raw, TEN_TIMES_BASE):
            time.sleep(25)
        records = consume(kafka, topics.enriched, 1, linger=3)
    return delays(records) | {"by the model, a second": sum(one["headline_origin"] == "model" for one in records) / 25}


def behind_replay(kafka, redis):
    """A live story every 0.7 s, while a replay keeps the model busy."""
    for budget in (1.5, 0.5):
        prefix = f"behind-{budget}"
        live, replay = Topics.of(prefix, "live"), Topics.of(prefix, "replay")
        with (
            serving(
                "agents", "worker", "--kafka", kafka, "--prefix", prefix, "--model", "base", "--latency-budget", budget
            ),
            counting(kafka, replay.enriched) as replayed,
            feeding(kafka, replay.raw, 150),
        ):
            time.sleep(6)
            before = replayed()
            with feeding(kafka, live.raw, 1 / 0.7):
                time.sleep(30)
            rate = (replayed() - before) / 30
            show(
                f"  budget {budget} s", delays(consume(kafka, live.enriched, 1, linger=3)) | {"replayed a second": rate}
            )
    return {}


def archive(kafka, redis, stories=800_000):
    """A generated archive of RCV1's size and layout, out of order, through `replay --wait` with no model."""
    options, peaks = ["--kafka", kafka, "--prefix", "archive"], {}
    with tempfile.TemporaryDirectory() as folder, serving("agents", "worker", *options, "--model", "none") as process:
        write_rcv1(path := Path(folder, "rcv1.tar.xz"), stories)
        began, replay = time.perf_counter(), subprocess.Popen([WIREDESK, "replay", path, "--wait", *options])
        while not (ended := os.wait4(replay.pid, os.WNOHANG))[0]:
            peaks = {name: max(size, peaks.get(name, 0)) for name, size in megabytes(process).items()}
            time.sleep(1)
        with counting(kafka, Topics.of("archive", "replay").enriched) as count:
            figures = {
                "records": count(),
                "s": time.perf_counter() - began,
                "replay's peak MB": ended[2].ru_maxrss >> 10,
            }
        return figures | peaks


def soak(kafka, redis, minutes=30):
    """Every role, with flan-t5-small, at 100 stories a second of which 5 are new."""
    options = ["--kafka", kafka, "--redis", redis, "--prefix", "soak", "--model", "small", "--health-port", free_port()]
    topics = Topics.of("soak", "live")
    with (
        serving(*options, "--rules", ROOT / "examples" / "rules.toml") as process,
        feeding(kafka, topics.raw, 100, 0.05),
    ):
        for minute in range(3, minutes + 1, 3):
            time.sleep(180)
            files = sum(child.num_fds() for child in psutil.Process(process.pid).children())
            behind = lag(kafka, topics.worker_group, topics.requests)
            show(f"  minute {minute}", megabytes(process) | {"open files": files, "lag": behind})
        return {"restarts": process.log().count("again")}


if __name__ == "__main__":
    with KafkaServer() as broker:
        for name in sys.argv[1:] or ["backlog", "deadline", "behind_replay", "archive"]:
            with RedisServer() as cache:
                show(name, in_own_process("overload", name, broker.address, cache.url))
