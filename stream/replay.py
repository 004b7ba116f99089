"""Publishes the records of files to a running deployment."""

import uuid
from collections.abc import Callable, Iterable

from schemas.records import DeadLetter
from schemas.topics import RUN_ID_HEADER, Topics

from .feeds.items import Item
from .runtime.dead_letters import dead_letter
from .runtime.errors import CannotRun, Rejected
from .runtime.kafka import Cluster
from .runtime.outbox import ANY_PARTITION, Outbox, Receipt

_PATIENCE_SECONDS = 60


def new_run_id() -> str:
    return uuid.uuid4().hex[:16]


def replay(
    items: Iterable[Item | DeadLetter],
    cluster: Cluster,
    topics: Topics,
    run_id: str,
    report: Callable[[Item | DeadLetter], None],
) -> None:
    """Returns once the broker has acknowledged everything. What cannot be read goes to the dead-letter topic."""
    outbox, receipt = Outbox(cluster, [topics.raw, topics.dead]), Receipt()
    for item in items:
        if isinstance(item, Item):
            try:
                outbox.send(receipt, topics.raw, ANY_PARTITION, item.key, item.value, [(RUN_ID_HEADER, run_id)])
            except Rejected as error:
                item = dead_letter(error, "reader", item.where, item.value, key=item.key)
        if isinstance(item, DeadLetter):
            outbox.bury(receipt, topics.dead, ANY_PARTITION, item.model_copy(update={"run_id": run_id}))
        report(item)
        outbox.poll()
    if not outbox.flush(_PATIENCE_SECONDS):
        raise CannotRun(f"Kafka has not acknowledged the last {receipt.unacknowledged:,} records")
