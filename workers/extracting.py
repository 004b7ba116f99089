"""Puts a trained extractor before an enricher. A story that it fails on, or is late for, keeps the agent's extract."""

import itertools
import logging
import queue
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from schemas.records import Request
from stream.runtime import metrics
from stream.text.listed_figures import amounts_in

from .enricher import Enricher, Ticket, due_time
from .model_thread import Job, ModelThread

if TYPE_CHECKING:
    from .extractors.contract import Extract, TrainedExtractor

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Document:
    ticket: Ticket
    jobs: list[Job]
    unfinished: int


def with_extractor(
    enricher: Enricher, thread: "ModelThread[TrainedExtractor] | None", priority: int, deadline: float | None
) -> Enricher:
    return _ExtractingEnricher(enricher, thread, priority, deadline) if thread else enricher


def _with_extract(request: Request, extract: "Extract", seconds: float) -> Request:
    own = {"extractor": extract.extractor, "extract": extract.sentences, "rewrites": extract.rewrites}
    request = request.model_copy(update=own | {"extract_ms": round(request.extract_ms + seconds * 1000, 3)})
    request.figures = amounts_in("\n".join(request.rewrites or request.summary()))
    return request


class _ExtractingEnricher(Enricher):
    def __init__(
        self, inner: Enricher, thread: "ModelThread[TrainedExtractor]", priority: int, deadline: float | None
    ) -> None:
        self._inner, self._thread, self._extractor = inner, thread, thread.model
        self._priority, self._deadline = priority, deadline
        self._waiting: dict[str, _Document] = {}
        self._keys = map(str, itertools.count())
        self._done: queue.SimpleQueue[list[Job]] = queue.SimpleQueue()

    @property
    def busy(self) -> bool:
        return bool(self._waiting) or self._inner.busy

    @property
    def saturated(self) -> bool:
        return self._inner.saturated or (not self._deadline and len(self._waiting) >= 3 * self._extractor.batch_stories)

    def admit(self, tickets: Sequence[Ticket]) -> None:
        self._inner.admit([ticket for ticket in tickets if not self._queue(ticket)])

    def collect(self, seconds: float = 0) -> None:
        self._thread.check()
        try:
            batch = self._done.get(timeout=0 if self._inner.busy else seconds)
        except queue.Empty:
            batch = []
        finished = []
        for job in batch:
            if document := self._waiting.get(job.key):
                document.unfinished -= 1
                if not document.unfinished:
                    finished.append(self._finish(self._waiting.pop(job.key)))
        if self._deadline:
            now = time.monotonic()
            for key in [key for key, document in self._waiting.items() if document.jobs[0].due <= now]:
                metrics.GIVEN_UP.labels("extractor").inc()
                finished.append(self._waiting.pop(key).ticket)
        self._inner.admit(finished)
        self._inner.collect(0 if batch or not self._inner.busy else seconds)

    def _queue(self, ticket: Ticket) -> bool:
        if ticket.request.awaited_extractor != self._extractor.name:
            return False
        key, due = next(self._keys), due_time(ticket.request, self._deadline)
        try:
            jobs = [Job(key, part, 1, self._done, due) for part in self._extractor.parts(ticket.request)]
        except Exception:
            self._give_up()
            return False
        self._waiting[key] = _Document(ticket, jobs, len(jobs))
        self._thread.batcher.put(jobs, self._priority)
        return True

    def _finish(self, document: _Document) -> Ticket:
        ticket, outputs = document.ticket, [job.output for job in document.jobs]
        try:
            extract = self._extractor.extract(ticket.request, outputs)
            ticket.request = _with_extract(ticket.request, extract, sum({job.seconds for job in document.jobs}))
        except Exception:  # Also for the None of a part on which the model raised.
            self._give_up()
        return ticket

    def _give_up(self) -> None:
        _log.exception("a story keeps the agent's extract, because %s failed on it", self._extractor.name)
        metrics.GIVEN_UP.labels("extractor").inc()
