"""The pipeline on Apache Kafka and Redis, which share this machine's cores with it.

python -m benchmarks.pipeline [agent] [worker] [latency] [whole_job] [reuters]
"""

import collections
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time

import psutil
from confluent_kafka import Consumer, Producer, TopicPartition
from redis import Redis

from schemas.settings import PRESETS, Settings
from schemas.topics import Topics
from stream.feeds.files import Inputs
from stream.feeds.items import Item
from stream.runtime.kafka import Cluster
from stream.runtime.provision import ensure_topics
from tests.support.commands import WIREDESK, serving
from tests.support.data import DATA, ROOT, headline_corpus
from tests.support.servers import KafkaServer, RedisServer
from tests.support.topics import consume, produce

from .harness import in_own_process, rouge1, seconds, show

ARCHIVE = DATA / "reuters21578.tar.gz"


@contextlib.contextmanager
def counting(kafka, *topics):
    """Gives a function that tells how many records the topics hold, at almost no cost."""
    with Consumer({"bootstrap.servers": kafka, "group.id": "bench"}) as consumer:
        partitions = [TopicPartition(topic, number) for topic in topics for number in range(4)]
        yield lambda: sum(consumer.get_watermark_offsets(partition, 10)[1] for partition in partitions)


def wait_for(count, total, pause=0.1):
    deadline = time.monotonic() + 1200
    while (now := count()) < total:
        assert time.monotonic() < deadline, f"{now} of {total}"
        time.sleep(pause)
    return time.perf_counter(), now


def resident_mb(process, role):
    children = psutil.Process(process.pid).children()
    return max(child.memory_info().rss for child in children if role in child.cmdline()[-1]) >> 20


def new_lane(kafka, prefix):
    topics = Topics.of(prefix, "live")
    ensure_topics(Cluster(kafka), topics, Settings())
    return topics


def stories(count):
    return [(row["id"], {"id": row["id"], "body": row["body"]}) for row in headline_corpus("test")[:count]]


def agent(kafka, redis):
    """One process drains a backlog of Reuters-21578, five times over."""
    topics = new_lane(kafka, "agent")
    messages = [(item.key, item.value) for item in Inputs([ARCHIVE], Settings()) if isinstance(item, Item)] * 5
    produce(kafka, topics.raw, messages)
    with (
        counting(kafka, topics.requests, topics.dead) as count,
        serving("agents", "--kafka", kafka, "--prefix", "agent") as process,
    ):
        (began, first), (ended, last) = wait_for(count, 10_000), wait_for(count, len(messages))
        return {"stories/s": (last - first) / (ended - began), "resident MB": resident_mb(process, "agent")}


def worker(kafka, redis):
    """The processor time of a lane's thread. The model's real outputs are recorded first, and then cost nothing."""
    from workers.cache import Cache
    from workers.enricher import enricher_for
    from workers.headline_model import HeadlineModel
    from workers.lane import LaneWorker
    from workers.model_thread import ModelThread

    topics, messages = new_lane(kafka, "worker"), stories(2500)
    model, recorded = HeadlineModel(Settings(model="small")), {}
    generate = model.generate

    def generate_once(prompts, beams):
        new = [prompt for prompt in prompts if (prompt.text, beams) not in recorded]
        recorded.update(zip([(prompt.text, beams) for prompt in new], generate(new, beams), strict=True))
        return [recorded[prompt.text, beams] for prompt in prompts]

    def microseconds(cache):
        with serving("agents", "--kafka", kafka, "--prefix", "worker"), counting(kafka, topics.requests) as count:
            total = count() + len(messages)
            produce(kafka, topics.raw, messages)
            wait_for(count, total)
        stop = threading.Event()
        with ModelThread(model) as thread, counting(kafka, topics.enriched) as count:
            threading.Thread(target=lambda: (wait_for(count, total), stop.set())).start()
            lane, began = LaneWorker(Cluster(kafka), topics, enricher_for(thread, cache)), time.thread_time()
            lane.run(stop)
            return (time.thread_time() - began) / len(messages) * 1e6

    model.generate, cache = generate_once, Cache(Redis.from_url(redis), 600)
    microseconds(None)
    return {"µs a miss": microseconds(cache), "µs a hit": microseconds(cache)}


def latency(kafka, redis):
    """From `produce` on the raw topic to `poll` on the enriched one, for cache hits at 500 stories a second."""
    topics, messages, rate, warm_up, timed = new_lane(kafka, "latency"), stories(300), 500, 5000, 10_000
    client = {"bootstrap.servers": kafka, "socket.nagle.disable": True}
    with serving("agents", "worker", "--kafka", kafka, "--redis", redis, "--prefix", "latency", "--model", "small"):
        produce(kafka, topics.raw, messages)
        consume(kafka, topics.enriched, len(messages))
        producer, sent, delays = Producer(client | {"linger.ms": 0}), [], []
        with Consumer(client | {"group.id": "bench", "fetch.wait.max.ms": 100}) as consumer:
            ends = [consumer.get_watermark_offsets(TopicPartition(topics.enriched, n), 10)[1] for n in range(4)]
            consumer.assign([TopicPartition(topics.enriched, n, end) for n, end in enumerate(ends)])

            def send():
                began = time.perf_counter()
                for number in range(warm_up + timed):
                    sent.append(began + number / rate)  # When it was due, so that a late sender counts against us.
                    time.sleep(max(0, sent[-1] - time.perf_counter()))
                    story = messages[number % len(messages)][1] | {"id": str(number)}
                    producer.produce(topics.raw, json.dumps(story), str(number))
                    producer.poll(0)

            threading.Thread(target=lambda: (send(), producer.flush(10))).start()
            while len(delays) < warm_up + timed:
                number = int(consumer.poll(30).key())
                delays.append((time.perf_counter() - sent[number]) * 1000)
    percentiles = statistics.quantiles(delays[warm_up:], n=100)
    return {"p50 ms": percentiles[49], "p99 ms": percentiles[98]}


def whole_job(kafka, redis):
    """flan-t5-base drains a backlog of distinct stories, after 200 that warm it up."""
    from huggingface_hub import hf_hub_download

    from workers.prompting import RECIPES

    messages, rows = stories(1400), headline_corpus("test")[200:1400]

    def measure(topics):
        with counting(kafka, topics.enriched) as count:
            produce(kafka, topics.raw, messages[:200])
            wait_for(count, 200)
            elapsed = seconds(lambda: (produce(kafka, topics.raw, messages[200:]), wait_for(count, len(messages))))
        headlines = {record["id"]: record["headline"] for record in consume(kafka, topics.enriched, len(messages))}
        score = rouge1([row["headline"] for row in rows], [headlines[row["id"]] for row in rows])
        return {"stories/s": len(rows) / elapsed, "ROUGE-1": score}

    with tempfile.TemporaryDirectory() as folder:
        in_own_process("engine", "convert_for_ctranslate2", folder)
        topics = new_lane(kafka, "quix")
        arguments = [
            kafka,
            "quix",
            folder,
            hf_hub_download(PRESETS["base"], "tokenizer.json"),
            RECIPES["t5"].instruction,
        ]
        variables = os.environ | {"PYTHONPATH": str(ROOT / ".venv" / "quix")}
        with subprocess.Popen([sys.executable, "-m", "benchmarks.quix_job", *arguments], env=variables) as job:
            try:
                show("Quix Streams, sumy and CTranslate2", measure(topics))
            finally:
                job.kill()
    with serving(
        "agents", "worker", "--kafka", kafka, "--redis", redis, "--prefix", "whole", "--model", "base"
    ) as process:
        return measure(Topics.of("whole", "live")) | {"worker resident MB": resident_mb(process, "worker")}


def reuters(kafka, redis):
    """All of Reuters-21578 through `serve` and `replay`, twice, with flan-t5-small."""
    options, topics, figures = ["--kafka", kafka, "--prefix", "reuters"], Topics.of("reuters", "replay"), {}
    with (
        serving("agents", "worker", *options, "--redis", redis, "--model", "small") as process,
        counting(kafka, topics.enriched, topics.dead) as count,
    ):
        for number, name in enumerate(["first", "second"], 1):
            began = time.perf_counter()
            with subprocess.Popen(
                [WIREDESK, "replay", ARCHIVE, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ):
                for part in (5000, 21578) if number == 1 else (21578,):
                    figures[f"{name} s"] = wait_for(count, 21578 * (number - 1) + part)[0] - began
                    figures[f"worker MB at {count():,}"] = resident_mb(process, "worker")
        records, dead = consume(kafka, topics.enriched, 1, linger=2), consume(kafka, topics.dead, 0)
    times_seen = collections.Counter(
        collections.Counter((record["run_id"], record["id"]) for record in records).values()
    )
    return figures | {"stories by times seen in a run": dict(times_seen), "dead letters": len(dead)}


if __name__ == "__main__":
    with KafkaServer() as broker:
        for name in sys.argv[1:] or ["agent", "worker", "latency", "whole_job", "reuters"]:
            with RedisServer() as cache:
                show(name, in_own_process("pipeline", name, broker.address, cache.url))
