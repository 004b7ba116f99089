"""The second step: requests become enriched records. It knows no Kafka."""

import dataclasses
import heapq
import logging
import math
import queue
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from schemas.records import Enriched, Request
from stream.runtime import metrics
from stream.runtime.errors import Rejected

from .cache import Cache, Written
from .compose import Generation, compose
from .headline import best_headline
from .model_thread import Job, ModelThread

if TYPE_CHECKING:
    from .headline_model import HeadlineModel

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class Ticket:
    """A request's place in the queue."""

    request: Request
    ready: bool = False
    generation: Generation | None = None
    cache_key: str | None = None
    due: float = math.inf

    def record(self) -> Enriched:
        try:
            return compose(self.request, self.generation)
        except Exception as error:  # Even a fault of ours costs only this story.
            raise Rejected.because_of(error) from error


def due_time(request: Request, deadline: float | None) -> float:
    """On the monotonic clock."""
    waited = max(0.0, time.time() - request.received_at.timestamp())
    return time.monotonic() + (deadline or math.inf) - waited


class Enricher:
    """With no model, every story gets its wire or lead headline at once."""

    @property
    def busy(self) -> bool:
        return False

    @property
    def saturated(self) -> bool:
        return False

    def submit(self, requests: Sequence[Request]) -> list[Ticket]:
        tickets = [Ticket(request) for request in requests]
        self.admit(tickets)
        return tickets

    def admit(self, tickets: Sequence[Ticket]) -> None:
        for ticket in tickets:
            ticket.ready = True

    def collect(self, seconds: float = 0) -> None:
        pass


def enricher_for(
    thread: "ModelThread[HeadlineModel] | None",
    cache: Cache | None = None,
    priority: int = 0,
    deadline: float | None = None,
) -> Enricher:
    return ModelEnricher(thread, cache, priority, deadline) if thread else Enricher()


class ModelEnricher(Enricher):
    """For one thread, and the only one of its priority."""

    def __init__(
        self, thread: "ModelThread[HeadlineModel]", cache: Cache | None, priority: int, deadline: float | None
    ) -> None:
        self._thread, self._model, self._cache = thread, thread.model, cache
        self._priority, self._deadline = priority, deadline
        self._waiting: dict[str, list[Ticket]] = {}
        self._dues: list[tuple[float, str]] = []
        self._done: queue.SimpleQueue[list[Job]] = queue.SimpleQueue()

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    @property
    def saturated(self) -> bool:
        """The model has its next batches already, so more input should wait where it is, unless it has a deadline."""
        return not self._deadline and len(self._waiting) >= 3 * self._model.batch_stories

    def admit(self, tickets: Sequence[Ticket]) -> None:
        """Looks the requests up in one round trip, and queues each distinct miss once."""
        texts: dict[str, str] = {}
        for ticket in tickets:
            text = self._model.prompter.input_text(ticket.request)
            if text is None:
                ticket.ready = True
                continue
            key = ticket.cache_key = self._model.cache_key(text)
            if key not in self._waiting:
                texts[key] = text
            self._waiting.setdefault(key, []).append(ticket)
        for key, hit in (self._cache.get(list(texts)) if self._cache else {}).items():
            del texts[key]
            self._resolve(key, Generation(self._model.name, hit.headline, cached=True))
        if self._deadline:
            self._start_clocks(list(texts), self._deadline)
        self._queue({key: text for key, text in texts.items() if key in self._waiting})

    def collect(self, seconds: float = 0) -> None:
        """Checks and caches what the model has finished, and readies those tickets. Waits up to `seconds` for it."""
        self._thread.check()
        self._expire()
        try:
            batch = self._done.get(timeout=seconds)
        except queue.Empty:
            return
        widest, settled, retries = self._model.beam_widths[-1], {}, []
        for job in batch:
            if job.output is None:
                self._give_up(job.key, "error")
                continue
            try:
                written = [*job.earlier_headlines, *map(self._model.prompter.headline, job.output)]
                headline, good_enough = best_headline(written, job.input.text, self._model.has_house_style)
            except Exception:
                _log.exception("a story gets its wire or lead headline, because the check failed")
                self._give_up(job.key, "error")
                continue
            if not good_enough and job.beams < widest:
                retries.append(dataclasses.replace(job, beams=widest, earlier_headlines=written))
            elif job.key in self._waiting:  # Once its record is out, a withdrawal could have passed already.
                settled[job.key] = Written(headline=headline)
                self._resolve(job.key, Generation(self._model.name, headline, seconds=job.seconds))
        self._thread.batcher.put(retries, self._priority)
        if self._cache:
            self._cache.put(settled)

    def _queue(self, texts: dict[str, str]) -> None:
        try:
            prompts = self._model.prompter.prompts(list(texts.values())) if texts else []
        except Exception:
            if len(texts) == 1:
                _log.exception("a story gets its wire or lead headline, because it could not be tokenised")
                self._give_up(next(iter(texts)), "error")
                return
            for key, text in texts.items():
                self._queue({key: text})
            return
        beams = self._model.beam_widths[0]
        jobs = [
            Job(key, one, beams, self._done, self._waiting[key][0].due) for key, one in zip(texts, prompts, strict=True)
        ]
        self._thread.batcher.put(jobs, self._priority)

    def _start_clocks(self, keys: list[str], deadline: float) -> None:
        for key in keys:
            first = self._waiting[key][0]
            first.due = due_time(first.request, deadline)
            heapq.heappush(self._dues, (first.due, key))
        self._expire()

    def _expire(self) -> None:
        while self._dues and self._dues[0][0] <= time.monotonic():
            due, key = heapq.heappop(self._dues)
            if key in self._waiting and self._waiting[key][0].due == due:
                self._give_up(key, "deadline")

    def _give_up(self, key: str, cause: str) -> None:
        metrics.GIVEN_UP.labels(cause).inc(len(self._waiting.get(key, ())))
        self._resolve(key, None)

    def _resolve(self, key: str, generation: Generation | None) -> None:
        for ticket in self._waiting.pop(key, ()):
            ticket.ready, ticket.generation = True, generation
