"""The console under a steady flood of enriched Reuters stories. Kafka and the feed share this machine's cores with it.

python -m benchmarks.console [server] [page] [posts] [RECORDS_A_SECOND]
"""

import contextlib
import itertools
import multiprocessing
import statistics
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
from confluent_kafka import Producer

from tests.support.data import headline_corpus
from tests.support.servers import KafkaServer
from tests.support.stories import numbered
from tests.wiredesk.console.client import chromium, served
from tests.wiredesk.console.records import enriched

from .harness import seconds, show

WARM_UP, SECONDS = 4, 12

# Each headline is the time at which its record was sent.
WATCH_FRAMES = """(milliseconds) => new Promise((resolve) => {
    const [gaps, ages, end] = [[], [], performance.now() + milliseconds];
    let last = performance.now();
    requestAnimationFrame(function frame() {
        gaps.push(performance.now() - last);
        last = performance.now();
        ages.push(Date.now() - 1000 * document.querySelector(".headline").textContent);
        last < end ? requestAnimationFrame(frame) : resolve({gaps, ages});
    });
})"""
TIME_A_FILTER = """(text) => new Promise((resolve) => {
    const [input, began] = [document.getElementById("filter"), performance.now()];
    input.value = text;
    input.dispatchEvent(new Event("input"));
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
})"""


def send(kafka, topic, rate, values):
    producer, began = Producer({"bootstrap.servers": kafka, "linger.ms": 1}), time.monotonic()
    for number, value in enumerate(itertools.cycle(values)):
        if (early := began + number / rate - time.monotonic()) > 0:
            time.sleep(max(early, 0.002))
            producer.poll(0)
        key = b"%d" % number
        producer.produce(topic, value.replace(b"@id", key).replace(b"@sent", b"%.4f" % time.time()), key)


@contextlib.contextmanager
def flooded(kafka, rate):
    marks = {"id": "@id", "headline": "@sent"}
    stories = headline_corpus("test")[:1000]
    values = [enriched(body=story["body"]).model_copy(update=marks).to_json() for story in stories]
    prefix = f"bench-{uuid.uuid4().hex[:8]}"
    with served("console", "--kafka", kafka, "--prefix", prefix) as console:
        feed = multiprocessing.Process(target=send, args=[kafka, f"{prefix}.enriched", rate, values])
        feed.start()
        try:
            yield console, statistics.mean(map(len, values))
        finally:
            feed.kill()


def spread(name, milliseconds):
    return {
        f"{name} median ms": statistics.median(milliseconds),
        f"{name} p99 ms": statistics.quantiles(milliseconds, n=100, method="inclusive")[98],
    }


def server(kafka, rate):
    """One program reads every event, beside eight that never read."""
    with flooded(kafka, rate) as (console, size), contextlib.ExitStack() as streams:
        for _ in range(8):
            streams.enter_context(console.events())
        time.sleep(WARM_UP)
        (process,), delays, skipped = psutil.Process(console.process.pid).children(), [], 0
        process.cpu_percent()
        first_mb, end = process.memory_info().rss >> 20, time.monotonic() + SECONDS
        for event in streams.enter_context(console.events()):
            if event.kind == "story":
                delays.append((time.time() - float(event.data["record"]["headline"])) * 1000)
            skipped += event.data.get("count") or 0
            if time.monotonic() > end:
                break
        return {
            "bytes a record": size,
            "records/s": len(delays) / SECONDS,
            "skipped": skipped,
            **spread("producer to client", delays),
            "% of a core": process.cpu_percent(),
            "MB at first": first_mb,
            "MB at last": process.memory_info().rss >> 20,
        }


def page(kafka, rate):
    with flooded(kafka, rate) as (console, _), chromium() as browser:
        tab = browser.new_page(viewport={"width": 1360, "height": 800})
        tab.goto(console.url)
        time.sleep(WARM_UP)
        frames = tab.evaluate(WATCH_FRAMES, SECONDS * 1000)
        filters = [tab.evaluate(TIME_A_FILTER, text) for text in ["1", "12", "123", "12", "1", ""] * 4]
        devtools = tab.context.new_cdp_session(tab)
        devtools.send("HeapProfiler.collectGarbage")
        return {
            "records/s": statistics.median(
                one["records_per_second"] for one in console.get("/stats").json["samples"][-SECONDS:]
            ),
            "frames/s": len(frames["gaps"]) / SECONDS,
            "longest frame ms": float(max(frames["gaps"])),
            **spread("age of the top row", frames["ages"]),
            **spread("filter to paint", filters),
            "heap MB": int(devtools.send("Runtime.getHeapUsage")["usedSize"]) >> 20,
            "skipped any": tab.locator("#notice").is_visible(),
        }


def posts(kafka, _):
    """Each on a new connection."""
    with served("console", "--kafka", kafka, "--prefix", "bench-posts") as console, ThreadPoolExecutor(16) as clients:

        def post(number):
            assert console.post(numbered(number)).status == 202

        took = seconds(lambda: list(clients.map(post, range(3000))))
        alone = [seconds(post, number) * 1000 for number in range(300)]
        return spread("one post", alone) | {"posts/s from 16 clients": 3000 / took}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (server, page, posts)}
    rate = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 5000)
    with KafkaServer() as broker:
        for name in [word for word in sys.argv[1:] if not word.isdecimal()] or parts:
            show(name, parts[name](broker.address, rate))
