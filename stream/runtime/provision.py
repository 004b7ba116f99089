"""Creates a lane's topics, and checks those that are there."""

import logging

from confluent_kafka import KafkaError
from confluent_kafka.admin import NewTopic  # type: ignore[attr-defined]

from schemas.records import MAX_RECORD_BYTES
from schemas.settings import Settings
from schemas.topics import Topics

from .errors import CannotRun
from .kafka import Cluster
from .topics import ENVELOPE_BYTES, NEWS_TRAVELS_SECONDS, TIMEOUT_SECONDS, TopicAdmin, error_code

_MESSAGE_BYTES = MAX_RECORD_BYTES + ENVELOPE_BYTES
_DEAD_LETTER_DAYS = 90
_DAY_MS = 24 * 3600 * 1000

_log = logging.getLogger(__name__)


def ensure_topics(cluster: Cluster, topics: Topics, settings: Settings) -> int:
    """Returns how many partitions the raw topic has."""
    admin = TopicAdmin(cluster)
    partitions = admin.partitions(topics.raw) or settings.partitions
    if missing := [name for name in topics.names if not admin.partitions(name)]:
        _create(admin, topics, missing, partitions, settings)
    partitions = admin.require(topics.raw, NEWS_TRAVELS_SECONDS)  # Another process may have been quicker.
    for name in topics.names:
        if name != topics.redriven and (count := admin.require(name, NEWS_TRAVELS_SECONDS)) < partitions:
            raise CannotRun(
                f"{name} has {count} partitions and {topics.raw} has {partitions}: "
                f"a story keeps its partition number, so add partitions to {name}"
            )
        if not cluster.embedded:
            _check(topics, name, admin.settings(name))
    return partitions


def delete_topics(cluster: Cluster, topics: Topics) -> None:
    """Also the lane's groups, as far as the broker allows."""
    admin, groups = cluster.admin(), [topics.agent_group, topics.worker_group, topics.alert_group]
    for reply in admin.delete_consumer_groups(groups, request_timeout=TIMEOUT_SECONDS).values():
        reply.exception()
    for reply in admin.delete_topics(list(topics.names), request_timeout=TIMEOUT_SECONDS).values():
        reply.exception()


def _create(admin: TopicAdmin, topics: Topics, names: list[str], partitions: int, settings: Settings) -> None:
    replicas = settings.replicas or min(3, len(admin.client.list_topics(timeout=TIMEOUT_SECONDS).brokers))
    wanted = []
    for name in names:
        days = max(settings.retention_days, _DEAD_LETTER_DAYS if name in (topics.dead, topics.redriven) else 0)
        config = {
            "max.message.bytes": str(_MESSAGE_BYTES),
            "cleanup.policy": "delete",
            "retention.ms": str(days * _DAY_MS),
            "retention.bytes": "-1",
            "min.insync.replicas": str(replicas // 2 + 1 if replicas > 2 else 1),
        }
        if name == topics.raw:  # Retention goes by this time, and a producer may stamp a story with 1987.
            config["message.timestamp.type"] = "LogAppendTime"
        wanted.append(NewTopic(name, 1 if name == topics.redriven else partitions, replicas, config=config))
    for name, reply in admin.client.create_topics(wanted, request_timeout=TIMEOUT_SECONDS).items():
        if (error := reply.exception()) and error_code(reply) != KafkaError.TOPIC_ALREADY_EXISTS:
            raise CannotRun(
                f"cannot create the topic {name} ({error.args[0].str()}). "
                f"Have {', '.join(names)} made, with {partitions} partitions and max.message.bytes={_MESSAGE_BYTES}"
            )


def _check(topics: Topics, name: str, found: dict[str, str]) -> None:
    if name != topics.raw and "compact" in found.get("cleanup.policy", ""):
        raise CannotRun(f"{name} is compacted, which would lose flashes and versions: set its cleanup.policy to delete")
    if (
        name not in (topics.raw, topics.redriven)
        and int(found.get("max.message.bytes", _MESSAGE_BYTES)) < _MESSAGE_BYTES
    ):
        _log.warning("%s has max.message.bytes below %d, so long documents become dead letters", name, _MESSAGE_BYTES)
