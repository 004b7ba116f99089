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
        self.prepare()
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def prepare(self):
        self.folder = Path(tempfile.mkdtemp(prefix="wiredesk-"))
        try:
            self.command = self.set_up()
        except BaseException:
            self.__exit__()
            raise

    def start(self):
        self.launch()
        self.wait_until_up()

    def launch(self):
        with (self.folder / "log").open("ab") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output, cwd=self.folder)

    def wait_until_up(self):
        deadline = time.monotonic() + 90
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.command[0]} did not start:\n{(self.folder / 'log').read_text()[-3000:]}")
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
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class KafkaServer(Server):
    storage_options = ()

    def __init__(self, port=None, node=1, controller_ports=None):
        super().__init__(port)
        self._node, self._controller_ports = node, controller_ports or [free_port()]

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def properties(self):
        controllers = {node: f"127.0.0.1:{port}" for node, port in enumerate(self._controller_ports, 1)}
        return {
            "process.roles": "broker,controller",
            "node.id": self._node,
            "controller.quorum.voters": ",".join(f"{node}@{address}" for node, address in controllers.items()),
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controllers[self._node]}",
            "controller.listener.names": "CONTROLLER",
            "log.dirs": self.folder / "data",
            "offsets.topic.replication.factor": len(controllers),
            "offsets.topic.num.partitions": 2,
            "transaction.state.log.replication.factor": len(controllers),
            "transaction.state.log.min.isr": len(controllers) // 2 + 1,
            "transaction.state.log.num.partitions": 2,
            "group.initial.rebalance.delay.ms": 0,
            "log.cleaner.backoff.ms": 1000,
            "log.cleaner.dedupe.buffer.size": 16 << 20,
        }

    def set_up(self):
        file = self.folder / "server.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in self.properties().items()))
        java = [program("java"), "-Xmx512m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{_jars()}/*"]
        storage = [
            "kafka.tools.StorageTool",
            "format",
            "-t",
            "wiredesk-test-clusterA",
            "-c",
            file,
            *self.storage_options,
        ]
        subprocess.run(java + storage, check=True, capture_output=True)
        return [*java, "kafka.Kafka", file]


@contextlib.contextmanager
def kafka_cluster(size):
    ports = [free_port() for _ in range(size)]
    with contextlib.ExitStack() as stack:
        brokers = [KafkaServer(node=node, controller_ports=ports) for node in range(1, size + 1)]
        for broker in brokers:
            broker.prepare()
            stack.push(broker)
            broker.launch()  # None answers before most are up.
        for broker in brokers:
            broker.wait_until_up()
        yield brokers


def program(name):
    if path := shutil.which(name):
        return path
    raise Unavailable(f"{name} is not on PATH")


def _jars():
    if not JARS.exists():
        partial = JARS.with_suffix(".partial")
        command = [
            program("mvn"),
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
