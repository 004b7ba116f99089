"""Sends a run's items to the raw topic, and waits for them to come out."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterable

from schemas.records import DeadLetter
from stream.feeds.items import Item
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import CannotRun, Rejected
from stream.runtime.outbox import ANY_PARTITION, Outbox, Receipt
from stream.runtime.topics import TopicAdmin

from .rhythm import Rhythm
from .runs import Run

_PATIENCE_SECONDS = 60

_log = logging.getLogger(__name__)


def publish(
    items: Iterable[Item | DeadLetter], run: Run, rhythm: Rhythm, report: Callable[[Item | DeadLetter], None]
) -> None:
    """Returns once the broker has acknowledged everything. What cannot be read goes to the dead-letter topic."""
    topics = run.topics
    outbox, receipt = Outbox(run.cluster, [topics.raw, topics.dead]), Receipt(run.note)
    try:
        for number, item in enumerate(items):
            if run.is_out(number, item):
                continue
            headers = run.headers(number, rhythm.wait_for(item))
            if isinstance(item, Item):
                try:
                    outbox.send(receipt, topics.raw, ANY_PARTITION, item.key, item.value, headers)
                except Rejected as error:
                    item = dead_letter(error, "reader", item.where, item.value, key=item.key)
            if isinstance(item, DeadLetter):
                outbox.bury(receipt, topics, ANY_PARTITION, item.model_copy(update={"run_id": run.id}), headers)
            report(item)
            outbox.poll()
    except KeyboardInterrupt:
        with contextlib.suppress(CannotRun):
            outbox.flush(2)
        raise
    outbox.deliver(_PATIENCE_SECONDS)


def wait_until_out(run: Run, report: Callable[[str, int], None]) -> None:
    """A role commits only what is out, so its commits tell. `report` gets each role and its backlog."""
    admin, ends = TopicAdmin(run.cluster), run.raw_ends
    for role, (group, topic) in run.topics.readers.items():
        ends = ends if topic == run.topics.raw else admin.end_offsets(topic)
        warned = False
        while backlog := admin.lag(group, topic, ends):
            report(role, backlog)
            if not warned and not admin.members(group):
                warned = True
                _log.warning("waiting for %s, but none are running: start `wiredesk serve`", role)
            time.sleep(0.2)
