"""The second step: requests become enriched records. It knows no Kafka."""

import queue
from collections.abc import Sequence
from dataclasses import dataclass

from schemas.records import Enriched, Request
from stream.runtime.errors import Rejected

from .cache import Cache, Draft
from .compose import compose, model_input
from .model_thread import Job, ModelThread


@dataclass(slots=True)
class Ticket:
    """A request's place in the queue."""

    request: Request
    ready: bool = False
    model: str | None = None
    draft: Draft | None = None
    cached: bool = False
    generate_seconds: float = 0.0

    def record(self) -> Enriched:
        try:
            return compose(self.request, self.draft, self.model, self.cached, self.generate_seconds)
        except Exception as error:  # Even a fault of ours costs only this story.
            raise Rejected.because_of(error) from error


class Enricher:
    """For one thread, and the only one of its priority."""

    def __init__(self, thread: ModelThread, cache: Cache | None, priority: int = 0) -> None:
        self._thread, self._model, self._cache, self._priority = thread, thread.model, cache, priority
        self._waiting: dict[str, list[Ticket]] = {}
        self._done: queue.SimpleQueue[list[Job]] = queue.SimpleQueue()

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    @property
    def saturated(self) -> bool:
        """The model has its next batches already, so more input should wait where it is."""
        return len(self._waiting) >= 3 * self._model.batch_rows

    def submit(self, requests: Sequence[Request]) -> list[Ticket]:
        """Looks the requests up in one round trip, and queues each distinct miss once."""
        tickets = [Ticket(request) for request in requests]
        texts: dict[str, str] = {}
        for ticket in tickets:
            text = model_input(ticket.request)
            if text is None:
                ticket.ready = True
                continue
            key = self._model.cache_key(text)
            if key not in self._waiting:
                texts[key] = text
            self._waiting.setdefault(key, []).append(ticket)
        for key, draft in (self._cache.get(list(texts)) if self._cache else {}).items():
            del texts[key]
            self._resolve(key, draft, cached=True, seconds=0.0)
        if texts:
            prompts = self._model.prompts(list(texts.values()))
            jobs = [Job(key, prompt, self._done) for key, prompt in zip(texts, prompts, strict=True)]
            self._thread.batcher.put(jobs, self._priority)
        return tickets

    def collect(self, seconds: float = 0) -> None:
        """Caches what the model has finished, and readies those tickets. Waits up to `seconds` for it."""
        self._thread.check()
        try:
            batch = self._done.get(timeout=seconds)
        except queue.Empty:
            return
        drafts = {job.key: self._model.draft(job.prompt, job.hypotheses) for job in batch}
        if self._cache:
            self._cache.put(drafts)
        for job in batch:
            self._resolve(job.key, drafts[job.key], cached=False, seconds=job.seconds)

    def _resolve(self, key: str, draft: Draft, cached: bool, seconds: float) -> None:
        for ticket in self._waiting.pop(key):
            ticket.ready, ticket.model, ticket.draft = True, self._model.name, draft
            ticket.cached, ticket.generate_seconds = cached, seconds
