"""The short-lived deployment behind `run`: throwaway topics, an agent, a worker, and embedded servers if needed."""

import contextlib
import functools
import logging
import socket
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from confluent_kafka import Producer, TopicPartition
from pydantic import SecretStr

from schemas.settings import Settings
from schemas.topics import Topics
from stream.alerts.rules_file import parse_rules
from stream.prepare import get_ready
from stream.replay.runs import new_run_id
from stream.runtime.errors import CannotRun
from stream.runtime.kafka import Cluster
from stream.runtime.provision import delete_topics, ensure_topics
from stream.runtime.redis_client import check_redis
from stream.watched import load

from . import roles
from .supervisor import Supervisor

_GRACE_SECONDS = 3  # A group can be deleted only once its members have left.

_log = logging.getLogger(__name__)


@dataclass
class Deployment:
    cluster: Cluster
    topics: Topics
    children: Supervisor
    console: Supervisor | None = None
    """Apart from the others, because a run that loses it goes on."""
    alerting: bool = False

    def check(self) -> None:
        """Raises if a role of the pipeline has ended."""
        self.children.check()
        try:
            if self.console:
                self.console.check()
        except CannotRun as error:
            _log.error("going on without the console: %s", error)
            self.console = None

    def keep_serving(self) -> None:
        """Returns only if there is no console, or no longer."""
        while self.console:
            self.check()
            time.sleep(0.1)


@contextlib.contextmanager
def deploy(settings: Settings, on_console_ready: Callable[[], None] | None = None) -> Iterator[Deployment]:
    """With `on_console_ready` it has a console, and an alert agent if there are rules. It never calls a webhook."""
    get_ready(settings)
    if on_console_ready and settings.rules:
        load(settings.rules, parse_rules)
    with contextlib.ExitStack() as cleanup:
        if settings.kafka:
            cluster = Cluster.connect(settings, throwaway=True)
        else:
            cluster = cleanup.enter_context(embedded_cluster())
        if settings.redis:
            check_redis(settings.redis)
        # Files are not live news, and the embedded broker's transactions are not faithful.
        own = {"prefix": f"{settings.prefix}.run-{new_run_id()}", "exactly_once": False, "deadline": None}
        settings = settings.model_copy(update=own)
        topics = Topics.of(settings.prefix, "live")
        if not cluster.embedded:
            cleanup.callback(delete_topics, cluster, topics)
        partitions = ensure_topics(cluster, topics, settings)
        children = cleanup.enter_context(Supervisor(0 if cluster.embedded else _GRACE_SECONDS))
        if not settings.redis:
            port = free_port()
            children.start("private Redis", functools.partial(roles.private_redis, port))
            settings = settings.model_copy(update={"redis": SecretStr(f"redis://127.0.0.1:{port}")})
        for group, topic in topics.readers.values():
            _start_at_zero(cluster, group, topic, partitions)
        children.start("worker", functools.partial(roles.worker, settings, cluster, ["live"]))
        children.start("agent", functools.partial(roles.agent, settings, cluster, "live"))
        deployment = Deployment(cluster, topics, children)
        if on_console_ready:
            if settings.rules:
                _start_at_zero(cluster, topics.alert_group, topics.enriched, partitions)
                children.start("alert agent", functools.partial(roles.alert_agent, settings, cluster, "live"))
                deployment.alerting = True
            deployment.console = console = cleanup.enter_context(Supervisor(0))
            console.start("console", functools.partial(roles.console, settings, cluster, ["live"]))
            _wait_until_ready(console)
            on_console_ready()  # The page can be opened while the model loads.
        _wait_until_ready(children)
        yield deployment


@contextlib.contextmanager
def embedded_cluster() -> Iterator[Cluster]:
    """It lives inside a client, on loopback, for as long as that client does."""
    host = Producer({"test.mock.num.brokers": 1, "log_level": 3})
    (broker,) = host.list_topics(timeout=10).brokers.values()
    yield Cluster(f"{broker.host}:{broker.port}", embedded=True, throwaway=True)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _wait_until_ready(children: Supervisor) -> None:
    while children.unready():
        children.check()
        time.sleep(0.02)


def _start_at_zero(cluster: Cluster, group: str, topic: str, partitions: int) -> None:
    with cluster.consumer(group) as consumer:
        consumer.commit(offsets=[TopicPartition(topic, number, 0) for number in range(partitions)], asynchronous=False)
