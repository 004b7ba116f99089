"""Sends each raw record's one outcome: a request, or a dead letter."""

from dataclasses import dataclass

from aiokafka import ConsumerRecord

from schemas.records import Position
from schemas.settings import Settings
from schemas.story import Story
from schemas.topics import RUN_ID_HEADER, Topics

from .feeds.messages import read_message
from .prepare import prepare
from .runtime.dead_letters import dead_letter
from .runtime.errors import Rejected
from .runtime.kafka import Cluster
from .runtime.outbox import Headers, Outbox, Receipt
from .runtime.repeats import LINK_HEADER, Span
from .runtime.topics import TopicAdmin
from .transport import Batch

_LONGEST_RUN_ID = 100


@dataclass
class _Chain:
    """One unbroken reading of a partition."""

    generation: int | None
    topic_id: str | None
    last_read: int
    last_request: int


class Dispatcher:
    def __init__(self, settings: Settings, cluster: Cluster, topics: Topics, outbox: Outbox) -> None:
        self._settings, self._topics, self._outbox = settings, topics, outbox
        self._admin = TopicAdmin(cluster)
        self._chains: dict[int, _Chain] = {}

    def dispatch(self, batch: Batch) -> Receipt:
        receipt, chain = Receipt(), self._chain_for(batch)
        for record in batch.records:
            self._dispatch(record, chain, receipt)
        chain.last_read = batch.offset
        return receipt

    def _dispatch(self, record: ConsumerRecord, chain: _Chain, receipt: Receipt) -> None:
        position, run_id = Position(partition=record.partition, offset=record.offset), _run_id(record)
        try:
            (story,) = read_message(record.key, record.value, self._settings)
            if isinstance(story, Rejected):
                raise story
            assert isinstance(story, Story)
            request = prepare(story, self._settings, position, self._topics.lane, run_id)
            key, value = request.story.id.encode(), request.to_json()
        except Exception as error:  # Even a fault of ours costs only this story, which the dead letter keeps.
            self._bury(error, record, position, receipt)
            return
        link: Headers = []
        if chain.topic_id:
            link.append((LINK_HEADER, str(Span(chain.topic_id, chain.last_request, record.offset))))
        try:
            self._outbox.send(receipt, self._topics.requests, record.partition, key, value, link)
        except Rejected as error:
            self._bury(error, record, position, receipt)
        else:
            chain.last_request = record.offset

    def _bury(self, error: Exception, record: ConsumerRecord, position: Position, receipt: Receipt) -> None:
        original, run_id = record.value or b"", _run_id(record)
        letter = dead_letter(error, "agent", record.topic, original, key=record.key, position=position, run_id=run_id)
        self._outbox.bury(receipt, self._topics.dead, record.partition, letter)

    def _chain_for(self, batch: Batch) -> _Chain:
        """After a rebalance, or offsets that go back, the topic may be a new one of the same name."""
        chain, first = self._chains.get(batch.partition), batch.records[0].offset
        if not chain or chain.generation != batch.generation_id or first <= chain.last_read:
            chain = _Chain(batch.generation_id, self._admin.topic_id(batch.topic), first - 1, first - 1)
            self._chains[batch.partition] = chain
        return chain


def _run_id(record: ConsumerRecord) -> str | None:
    for name, value in record.headers:
        if name == RUN_ID_HEADER and value:
            return str(value[:_LONGEST_RUN_ID].decode(errors="replace"))
    return None
