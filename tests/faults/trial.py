"""Runs faults against a rig that a feed keeps busy, and reports what came out."""

import contextlib
import json
import time
from typing import NamedTuple

import redis
from confluent_kafka import Consumer, TopicPartition

from tests.support.commands import wait_until

from .feed import Feed
from .reader import Reader, hold_the_same
from .rig import PARTITIONS

RESUME_SECONDS = 30


class Result(NamedTuple):
    fault: str
    lost: int
    doubled: int
    reordered: int
    wrong: int
    """Records that were never sent, or that came again with another position."""
    wrong_alerts: int
    """Matches and retractions that are missing, or that no record calls for."""
    resumed_in: float

    def is_right(self, may_repeat):
        return not (self.lost or self.reordered or self.wrong or self.wrong_alerts or (self.doubled and not may_repeat))


class Trial:
    def __init__(self, stack, rig, burst):
        self.rig, self.burst, self.bad_input = rig, burst, set()

        def reader(topic, identity):
            return stack.enter_context(Reader(rig.address, rig.topic(topic), PARTITIONS, identity))

        self.records = reader("enriched", lambda record: (record["id"], record["version"]))
        self.letters = reader("dead", lambda letter: letter["sha256"])
        self.alerts = reader("alerts", lambda alert: (alert["event_id"], alert["kind"]))
        self.feed = stack.enter_context(Feed(rig.address, rig.topic("raw"), PARTITIONS))
        self._totals, self._sent_twice = (0, 0, 0, 0, 0), []

    def run(self, fault):
        self._wait_for_full_groups()
        self.get_under_way()
        fault(self)
        ended, expected = time.monotonic(), set(self.feed.sent)
        self.wait_for_probes()
        seconds = time.monotonic() - ended
        for host in self.rig.hosts[:4]:
            host.wait_until_ready()
        self._wait_for_full_groups()
        self.wait_for_probes()  # Whatever a process that came back repeats is out by now.
        return self._result(fault.__name__, expected, seconds)

    def get_under_way(self):
        """Returns once a burst has begun to come out."""
        before = len(self.records.first)
        self.feed.send(self.burst)
        wait_until(lambda: len(self.records.first) > before + self.burst // 10, pause=0.002)

    def wait_for_probes(self):
        probes = self.feed.probes()
        try:
            wait_until(lambda: all(probe in self.records.first for probe in probes), 60)
        except AssertionError:
            raise AssertionError(f"the probes are not out:\n{self._offsets()}") from None
        alerts = [(self.records.first[probe]["event_id"], "match") for probe in probes]
        wait_until(lambda: all(alert in self.alerts.first for alert in alerts), 120)

    def stale_in_the_view(self):
        """How many stories Redis does not have at their latest version, once it has caught up."""
        client, latest = redis.Redis.from_url(self.rig.redis.url), {}
        with self.feed.paused():
            self.wait_for_probes()
            for name, version in sorted(self.feed.sent):
                if name.startswith("story-"):
                    latest[f"wiredesk:view:1:{self.rig.prefix}:story:{name}"] = version
            stale, deadline = list(latest), time.monotonic() + 60
            while stale and time.monotonic() < deadline:
                time.sleep(0.5)
                records = (json.loads(value or "{}").get("record") or {} for value in client.mget(stale))
                stale = [
                    key for key, record in zip(stale, records, strict=True) if record.get("version") != latest[key]
                ]
        return len(stale)

    def _offsets(self):
        """Tells a role that has stopped from an open transaction, and from a reader that has."""
        lines = []
        for name, group in [("raw", "agents"), ("requests", "workers"), ("enriched", "none")]:
            partitions = [TopicPartition(self.rig.topic(name), number) for number in range(PARTITIONS)]
            for level in ("read_uncommitted", "read_committed"):
                options = {"group.id": self.rig.topic(group), "isolation.level": level}
                with contextlib.closing(Consumer({"bootstrap.servers": self.rig.address, **options})) as consumer:
                    ends = [consumer.get_watermark_offsets(partition, 10)[1] for partition in partitions]
                    read = [partition.offset for partition in consumer.committed(partitions, 10)]
                lines.append(f"{name}, {level}: read to {self.records.offsets if group == 'none' else read} of {ends}")
        return "\n".join(lines)

    def _wait_for_full_groups(self):
        """So that the next fault strikes a process that has work."""

        def full(name):
            group = self.rig.topic(name)
            reply = self.rig.admin.describe_consumer_groups([group], request_timeout=2)[group]
            if reply.exception():
                return self.rig.reconnect()
            members = reply.result().members
            return len(members) == 2 and all(member.assignment.topic_partitions for member in members)

        wait_until(lambda: full("agents") and full("workers"), pause=0.2)

    def _wrong_alerts(self, settled):
        sent = set(self.alerts.first)
        time.sleep(0.3)  # An alert's record may still be on its way to our other reader.
        return len(self._alerts_for(settled) - sent) + len(sent - self._alerts_for(set(self.records.first)))

    def _alerts_for(self, keys):
        watched = [(name, self.records.first[name, version]) for name, version in keys]
        watched = [(name, record["event_id"]) for name, record in watched if record["tickers"]]
        retractions = {(event, "retraction") for name, event in watched if (name, 3) in keys}
        return {(event, "match") for _, event in watched} | retractions

    def _result(self, name, expected, seconds):
        records, out = self.records, set(self.records.first)
        lost = len(expected - out) + len(self.bad_input - set(self.letters.first))
        strays = len(out - set(self.feed.sent))
        # When a leader dies, the feed's own producer may write a message twice. It then rightly comes out twice.
        unchecked = records.moved[len(self._sent_twice) :]
        self._sent_twice += [hold_the_same(self.rig.address, self.rig.topic("raw"), pair) for pair in unchecked]
        doubled, moved = records.doubled - self._sent_twice.count(True), self._sent_twice.count(False)
        totals = lost, doubled, records.reordered, moved + strays, self._wrong_alerts(expected & out)
        changes = [now - before for now, before in zip(totals, self._totals, strict=True)]
        self._totals = totals
        return Result(name, *changes, seconds)
