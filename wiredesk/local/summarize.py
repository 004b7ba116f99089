"""`summarize`: the pipeline's two steps in one process, with no broker and no cache."""

from collections import deque
from collections.abc import Generator, Iterable
from dataclasses import dataclass

from schemas.records import DeadLetter, Enriched, Position, Request
from schemas.settings import Settings
from schemas.story import Story
from stream.feeds.items import Item
from stream.prepare import get_ready, prepare
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Rejected
from workers.enricher import Enricher, Ticket
from workers.models import Models

from .read_ahead import ReadAhead

_MOST_ITEMS_AT_ONCE = 256
_MOST_BYTES_HELD = 16 << 20


@dataclass
class _Pending:
    item: Item | DeadLetter
    state: Request | Ticket | DeadLetter

    @property
    def size(self) -> int:
        return len(self.item.value if isinstance(self.item, Item) else self.item.original) + 1000


def summarize(
    items: Iterable[Item | DeadLetter], settings: Settings, models: Models | None = None
) -> Generator[Enriched | DeadLetter, None, None]:
    """Each item's outcome, in input order."""
    get_ready(settings)
    with (models or Models.load(settings)).running() as threads:
        enricher, source = threads.enricher(), ReadAhead(items)
        pending: deque[_Pending] = deque()
        offset = held = 0
        while pending or not source.exhausted:
            fresh: list[_Pending] = []
            while not enricher.saturated and held < _MOST_BYTES_HELD and len(fresh) < _MOST_ITEMS_AT_ONCE:
                if (item := source.peek(0.002 if pending or fresh else 0.5)) is None:
                    break
                source.advance()
                fresh.append(_Pending(item, prepare_item(item, offset, settings)))
                offset, held = offset + 1, held + fresh[-1].size
            _submit(fresh, enricher)
            pending += fresh
            enricher.collect(0.05 if enricher.busy and not fresh else 0)
            while pending and (outcome := _outcome(pending[0])):
                held -= pending.popleft().size
                yield outcome


def prepare_item(item: Item | DeadLetter, offset: int, settings: Settings) -> Request | DeadLetter:
    if isinstance(item, DeadLetter):
        return item
    try:
        return prepare(Story.model_validate_json(item.value), settings, Position(partition=0, offset=offset))
    except Exception as error:
        return dead_letter(error, "agent", item.where, item.value, key=item.key)


def _submit(fresh: list[_Pending], enricher: Enricher) -> None:
    requests = [(entry, entry.state) for entry in fresh if isinstance(entry.state, Request)]
    for (entry, _), ticket in zip(requests, enricher.submit([request for _, request in requests]), strict=True):
        entry.state = ticket


def _outcome(entry: _Pending) -> Enriched | DeadLetter | None:
    if isinstance(entry.state, DeadLetter):
        return entry.state
    if not (isinstance(entry.state, Ticket) and isinstance(entry.item, Item) and entry.state.ready):
        return None
    try:
        return entry.state.record()
    except Rejected as error:
        return dead_letter(error, "worker", entry.item.where, entry.item.value, key=entry.item.key)
