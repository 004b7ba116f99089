"""Real brokers, Redis, two agent hosts and two worker hosts, each of which can be harmed."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

import psutil
from confluent_kafka.admin import AdminClient

from tests.support.commands import WIREDESK, wait_until
from tests.support.servers import RedisServer, kafka_cluster

PARTITIONS = 4


class Host:
    """One `wiredesk serve`."""

    def __init__(self, role, folder, variables):
        folder.mkdir()
        self.role, self.switches, self._log = role, folder, folder / "log"
        self._variables = os.environ | variables | {"FAULT_SWITCHES": str(folder)}
        self._starts, self.process = 0, None

    def start(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen([WIREDESK, "serve", self.role], stderr=log, env=self._variables)
        self._starts += 1

    def wait_until_ready(self):
        wait_until(lambda: self.log().count('"ready:') == self._starts or self.process.poll() is not None, 200)
        assert self.process.poll() is None, self.log()

    def stop(self):
        self.process.terminate()
        return self.process.wait(40)

    def child(self, name):
        def find():
            with contextlib.suppress(psutil.Error):
                children = psutil.Process(self.process.pid).children()
                return next((child for child in children if child.cmdline()[-1:] == [name]), None)

        return wait_until(find)

    def log(self):
        return self._log.read_text()


class Rig:
    def __init__(self, stack, brokers, model, exactly_once=False, prefix="news"):
        """`brokers` is a number of them to start, or one that is running."""
        self.brokers = stack.enter_context(kafka_cluster(brokers)) if isinstance(brokers, int) else [brokers]
        self.redis, self.prefix, self._stack = stack.enter_context(RedisServer()), prefix, stack
        self.address = ",".join(broker.address for broker in self.brokers)
        self.reconnect()
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.hosts = []
        (rules := self.folder / "rules.toml").write_text(
            '[[rule]]\nname = "watched"\ntickers = ["ACME"]\nwindow = "0s"\n'
        )
        paths = [str(Path(__file__).with_name("hooks")), *filter(None, [os.environ.get("PYTHONPATH")])]
        self._variables = {
            "PYTHONPATH": os.pathsep.join(paths),
            "WIREDESK_KAFKA": self.address,
            "WIREDESK_REDIS": self.redis.url,
            "WIREDESK_PREFIX": prefix,
            "WIREDESK_PARTITIONS": str(PARTITIONS),
            "WIREDESK_RULES": str(rules),
            "WIREDESK_MODEL": model,
            "WIREDESK_EXACTLY_ONCE": str(exactly_once),
        }
        self.agents = [self.add_host("agents") for _ in range(2)]
        self.workers = [self.add_host("worker") for _ in range(2)]
        for host in self.hosts:
            host.wait_until_ready()

    def reconnect(self):
        self.admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})

    def add_host(self, role):
        host = Host(role, self.folder / f"{role}-{len(self.hosts)}", self._variables)
        self.hosts.append(host)
        host.start()
        self._stack.callback(host.stop)
        return host

    def topic(self, name):
        return f"{self.prefix}.{name}"

    def logs(self):
        return "".join(host.log() for host in self.hosts)
