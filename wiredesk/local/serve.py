"""`serve`: runs roles against a real broker until stopped."""

import functools
import logging
import tempfile
import time
from collections.abc import Collection

from prometheus_client.multiprocess import mark_process_dead

from schemas.settings import Settings
from schemas.topics import LANES, Topics
from stream.alerts.rules_file import check_files
from stream.runtime.kafka import Cluster
from stream.runtime.logs import configure_logging
from stream.runtime.provision import ensure_topics
from stream.runtime.redis_client import check_redis

from . import roles
from .monitor import Monitor, listen
from .supervisor import Supervisor

_log = logging.getLogger(__name__)
_log.setLevel(logging.INFO)


def serve(settings: Settings, wanted: Collection[str]) -> None:
    """A role that fails before all are ready ends the command. After that, it is started again."""
    configure_logging("serve", settings.log_format)
    if "agents" in wanted:
        check_files(settings)
    cluster = Cluster.connect(settings)
    if settings.redis and "worker" in wanted:
        check_redis(settings.redis)
    for lane in LANES:
        ensure_topics(cluster, Topics.of(settings.prefix, lane), settings)
    with tempfile.TemporaryDirectory(prefix="wiredesk-metrics-") as folder:
        variables = {"PROMETHEUS_MULTIPROC_DIR": folder} if settings.health_port else {}
        with Supervisor(log_format=settings.log_format, variables=variables) as children:
            _start_roles(children, settings, cluster, wanted)
            if settings.health_port:
                listen(settings.host, settings.health_port, Monitor(settings, cluster, children, folder))
            while children.unready():
                children.check()
                time.sleep(0.05)
            _log.info("ready: %s on %s.*", ", ".join(wanted), settings.prefix)
            while True:
                for process_id in children.revive():
                    mark_process_dead(process_id, folder)
                time.sleep(0.1)


def _start_roles(children: Supervisor, settings: Settings, cluster: Cluster, wanted: Collection[str]) -> None:
    if "worker" in wanted:
        children.start("worker", functools.partial(roles.worker, settings, cluster, LANES))
        if settings.redis:
            children.start("view", functools.partial(roles.view, settings, cluster))
        else:
            _log.warning("no --redis was given, so headlines will not be cached")
    if "agents" in wanted:
        for lane in LANES * settings.agent_processes:
            children.start(f"{lane} agent", functools.partial(roles.agent, settings, cluster, lane))
    if "agents" in wanted and settings.rules:
        for lane in LANES:
            children.start(f"{lane} alert agent", functools.partial(roles.alert_agent, settings, cluster, lane))
        children.start("webhook sender", functools.partial(roles.webhooks, settings, cluster))
    if "console" in wanted:
        children.start("console", functools.partial(roles.console, settings, cluster, LANES))
