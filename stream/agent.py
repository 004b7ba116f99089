"""The agent of a lane's raw topic. Each item has one outcome: a request, a dead letter, or a counted skip."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from aiokafka import ConsumerRecord

from schemas.records import Position
from schemas.settings import Settings
from schemas.story import Story
from schemas.topics import RUN_ID_HEADER, Lane, Topics

from .faust_agent import FaustAgent
from .feeds.items import Skipped
from .feeds.messages import read_message
from .prepare import get_ready, prepare
from .runtime import metrics
from .runtime.dead_letters import dead_letter, shortened
from .runtime.errors import Rejected, Undelivered
from .runtime.kafka import Cluster
from .runtime.outbox import Headers, Outbox, Receipt
from .runtime.repeats import LINK_HEADER, Seen, place
from .runtime.topics import TopicAdmin
from .transport import Batch

_LONGEST_RUN_ID = 100


def run_agent(
    settings: Settings, cluster: Cluster, lane: Lane, stop: threading.Event, beat: Callable[[], None]
) -> None:
    get_ready(settings)
    topics = Topics.of(settings.prefix, lane)
    topic_id, outbox = TopicAdmin(cluster).topic_id(topics.raw), Outbox(cluster, [topics.requests, topics.dead])
    dispatch, meter = Dispatcher(settings, topics, topic_id, outbox).dispatch, metrics.InputMeter(lane, "agent")
    FaustAgent(cluster, topics.agent_group, topics.raw, topic_id, outbox, meter, dispatch).run(stop, beat)


@dataclass
class _Chain:
    """One unbroken reading of a partition."""

    generation: int | None
    last_read: int
    last_request: int
    buried: list[Receipt] = field(default_factory=list)
    """The dead letters since the last request."""


class Dispatcher:
    def __init__(self, settings: Settings, topics: Topics, topic_id: str | None, outbox: Outbox) -> None:
        self._settings, self._topics, self._topic_id, self._outbox = settings, topics, topic_id, outbox
        self._chains: dict[int, _Chain] = {}
        self._sent = metrics.REQUESTS.labels(topics.lane)

    def dispatch(self, batch: Batch) -> list[Receipt]:
        receipts, chain = [Receipt()], self._chain_for(batch)
        for record in batch.records:
            items, whole_kept = read_message(record.key, record.value, self._settings), False
            for index, item in enumerate(items):
                position = Position(partition=record.partition, offset=record.offset, item=index)
                if isinstance(item, Skipped):
                    metrics.SKIPPED.labels(self._topics.lane, item.kind).inc()
                    continue
                try:
                    if isinstance(item, Rejected):
                        raise item
                    self._request(item, record, position, place(record.offset, len(items) - 1 - index), receipts[0])
                except Undelivered:
                    raise
                except Exception as error:  # Even a fault of ours costs only this story, which the dead letter keeps.
                    # A message of many items is kept whole only once, and a story that was read goes alone.
                    alone = item.to_json() if isinstance(item, Story) and len(items) > 1 else None
                    receipts.append(self._bury(error, record, position, alone, whole_kept and not alone))
                    whole_kept = whole_kept or not alone
        chain.last_read = batch.offset
        return receipts

    def _request(self, story: Story, record: ConsumerRecord, position: Position, at: int, receipt: Receipt) -> None:
        request = prepare(story, self._settings, position, self._topics.lane, _run_id(record))
        chain = self._chains[record.partition]
        link: Headers = []
        if self._topic_id:
            link.append((LINK_HEADER, str(Seen(self._topic_id, ((chain.last_request, at),)))))
        # The link vouches for the items in between. If one became a request on a second reading, as when an embargo
        # has just ended, workers would drop it: so its dead letter must be safe first.
        while chain.buried:
            self._outbox.wait_for(chain.buried.pop())
        self._outbox.send(receipt, self._topics.requests, record.partition, story.id.encode(), request.to_json(), link)
        chain.last_request = at
        self._sent.inc()

    def _bury(
        self, error: Exception, record: ConsumerRecord, position: Position, story: bytes | None, shorten: bool
    ) -> Receipt:
        original, receipt, chain = story or record.value or b"", Receipt(), self._chains[record.partition]
        letter = dead_letter(
            error, "agent", record.topic, original, key=record.key, position=position, run_id=_run_id(record)
        )
        self._outbox.bury(receipt, self._topics, record.partition, shortened(letter) if shorten else letter)
        chain.buried[:] = [receipt]  # One partition's letters are acknowledged in order.
        return receipt

    def _chain_for(self, batch: Batch) -> _Chain:
        chain, first = self._chains.get(batch.partition), batch.records[0].offset
        if not chain or chain.generation != batch.generation_id or first <= chain.last_read:
            chain = self._chains[batch.partition] = _Chain(batch.generation_id, first - 1, place(first - 1))
        return chain


def _run_id(record: ConsumerRecord) -> str | None:
    for name, value in record.headers:
        if name == RUN_ID_HEADER and value:
            return str(value[:_LONGEST_RUN_ID].decode(errors="replace"))
    return None
