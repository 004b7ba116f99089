"""The second step: requests become enriched records. It knows no Kafka."""

import dataclasses
import queue
from collections.abc import Sequence
from dataclasses import dataclass

from schemas.records import Enriched, Request
from stream.runtime.errors import Rejected

from .cache import Cache, Written
from .compose import Generation, compose
from .headline import best_headline
from .model_thread import Job, ModelThread


@dataclass(slots=True)
class Ticket:
    """A request's place in the queue."""

    request: Request
    ready: bool = False
    generation: Generation | None = None

    def record(self) -> Enriched:
        try:
            return compose(self.request, self.generation)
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
        return len(self._waiting) >= 3 * self._model.batch_stories

    def submit(self, requests: Sequence[Request]) -> list[Ticket]:
        """Looks the requests up in one round trip, and queues each distinct miss once."""
        tickets = [Ticket(request) for request in requests]
        texts: dict[str, str] = {}
        for ticket in tickets:
            text = self._model.prompter.input_text(ticket.request)
            if text is None:
                ticket.ready = True
                continue
            key = self._model.cache_key(text)
            if key not in self._waiting:
                texts[key] = text
            self._waiting.setdefault(key, []).append(ticket)
        for key, hit in (self._cache.get(list(texts)) if self._cache else {}).items():
            del texts[key]
            self._resolve(key, Generation(self._model.name, hit.headline, cached=True))
        if texts:
            prompts = zip(texts, self._model.prompter.prompts(list(texts.values())), strict=True)
            jobs = [Job(key, prompt, self._model.beam_widths[0], self._done) for key, prompt in prompts]
            self._thread.batcher.put(jobs, self._priority)
        return tickets

    def collect(self, seconds: float = 0) -> None:
        """Checks and caches what the model has finished, and readies those tickets. Waits up to `seconds` for it."""
        self._thread.check()
        try:
            batch = self._done.get(timeout=seconds)
        except queue.Empty:
            return
        widest, settled, retries = self._model.beam_widths[-1], {}, []
        for job in batch:
            written = [*job.earlier_headlines, *map(self._model.prompter.headline, job.hypotheses)]
            headline, good_enough = best_headline(written, job.prompt.text)
            if good_enough or job.beams == widest:
                settled[job.key] = Written(headline=headline)
                self._resolve(job.key, Generation(self._model.name, headline, seconds=job.seconds))
            else:
                retries.append(dataclasses.replace(job, beams=widest, earlier_headlines=written))
        self._thread.batcher.put(retries, self._priority)
        if self._cache:
            self._cache.put(settled)

    def _resolve(self, key: str, generation: Generation) -> None:
        for ticket in self._waiting.pop(key):
            ticket.ready, ticket.generation = True, generation
