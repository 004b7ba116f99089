"""Real Apache Kafka and Redis on loopback, for tests and benchmarks. Run this module to keep a broker up by hand."""

import contextlib
import hashlib
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from wiredesk.local.deployment import free_port

POM = Path(__file__).with_name("pom.xml")
JARS = Path(__file__).parents[2] / ".kafka" / hashlib.sha256(POM.read_bytes()).hexdigest()[:12]


class Unavailable(Exception):
    pass


class Server:
    """Starts and stops as a context manager, and can be killed and started again in between."""

    def __init__(self, port=None):
        self.port = port or free_port()
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="wiredesk-"))
        try:
            self.command = self.set_up()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output, cwd=self.folder)
        deadline = time.monotonic() + 60
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.05)

    def answers(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
            return True
        return False

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class RedisServer(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def set_up(self):
        return [_program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class KafkaServer(Server):
    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def properties(self):
        controller = f"127.0.0.1:{free_port()}"
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "log.dirs": self.folder / "data",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 2,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 2,
            "group.initial.rebalance.delay.ms": 0,
        }

    def set_up(self):
        file = self.folder / "server.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in self.properties().items()))
        java = [_program("java"), "-Xmx512m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{_jars()}/*"]
        storage = ["kafka.tools.StorageTool", "format", "-t", "wiredesk-test-clusterA", "-c", file]
        subprocess.run(java + storage, check=True, capture_output=True)
        return [*java, "kafka.Kafka", file]


def _program(name):
    if path := shutil.which(name):
        return path
    raise Unavailable(f"{name} is not on PATH")


def _jars():
    if not JARS.exists():
        partial = JARS.with_suffix(".partial")
        command = [
            _program("mvn"),
            "-q",
            "-B",
            "-f",
            POM,
            "dependency:copy-dependencies",
            f"-DoutputDirectory={partial}",
        ]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise Unavailable(f"Maven could not fetch Apache Kafka: {result.stdout[-300:]}")
        partial.rename(JARS)
    return JARS


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt), KafkaServer(int(sys.argv[1])) as broker:
            print(f"Apache Kafka is at {broker.address}. Ctrl-C stops it and deletes its data.", flush=True)
            broker.process.wait()
    except Unavailable as error:
        sys.exit(f"Apache Kafka needs Java 17 or newer and Maven: {error}")
