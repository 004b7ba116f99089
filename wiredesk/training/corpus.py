"""The stories to train on, prepared by the pipeline's own steps."""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from schemas.records import DeadLetter, Request
from schemas.settings import Settings
from stream.feeds.items import Item
from stream.prepare import get_ready
from wiredesk.local.summarize import prepare_item
from workers.extractors.contract import load_extractor
from workers.models import Models

_STORIES_AT_ONCE = 256
_FINANCIAL_TOPIC = re.compile(r"[CEM](?:CAT|\d+)|2ECO|6INS|BNW14|G11|G15[12457]?|GCAT|GJOB|GWELF")


@dataclass(frozen=True, slots=True)
class Sample:
    item: Item
    request: Request
    lot: float
    """From 0 to 1, by the seed and the story's id, so that its versions fall on one side of any split."""


@dataclass
class Corpus:
    """It counts the stories that are left out, by cause."""

    items: Iterable[Item | DeadLetter]
    seed: int
    financial_topics: bool = False
    limit: int | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    rejected: dict[str, str] = field(default_factory=dict)

    def extracts(self, settings: Settings) -> Iterator[Sample]:
        """With the extract that a worker would give the model."""
        samples = self._samples(settings)
        with Models(None, load_extractor(settings)).running() as threads:
            enricher = threads.enricher()
            while batch := list(itertools.islice(samples, _STORIES_AT_ONCE)):
                tickets = enricher.submit([sample.request for sample in batch])
                while enricher.busy:
                    enricher.collect(0.1)
                yield from (replace(one, request=ticket.request) for one, ticket in zip(batch, tickets, strict=True))

    def whole_stories(self, settings: Settings) -> Iterator[Sample]:
        """With all their sentences."""
        return self._samples(settings.model_copy(update={"extractor": "random"}))  # Lead stops reading early.

    def _samples(self, settings: Settings) -> Iterator[Sample]:
        """Each story that is prose, once."""
        get_ready(settings)
        seen: set[bytes] = set()
        for offset, item in enumerate(self.items):
            request = prepare_item(item, offset, settings)
            if isinstance(request, DeadLetter):
                self.rejected[request.source] = request.detail
            elif request.shape != "prose":
                self.left_out["not prose"] += 1
            elif self.financial_topics and not any(map(_FINANCIAL_TOPIC.fullmatch, request.story.topics)):
                self.left_out["with no financial topic code"] += 1
            elif (body := _digest(request.story.body)) in seen:
                self.left_out["copies"] += 1
            else:
                assert isinstance(item, Item)
                seen.add(body)
                yield Sample(item, request, int.from_bytes(_digest(f"{self.seed} {request.story.id}")) / 2**64)
                if len(seen) == self.limit:
                    return


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
