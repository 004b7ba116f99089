"""The thread that keeps the model busy. Everything else, tokenising too, happens while it generates."""

import contextlib
import logging
import math
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from schemas.settings import NO_MODEL, Settings
from stream.runtime import metrics
from stream.runtime.errors import Broken

from .batcher import Batcher
from .engine.contract import Hypotheses
from .prompting import Prompt

if TYPE_CHECKING:
    from .model import HeadlineModel

_HUNG_SECONDS = 120

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class Job:
    key: str
    prompt: Prompt
    beams: int
    done: "queue.SimpleQueue[list[Job]]"
    """Shared by all jobs of one priority."""
    due: float = math.inf
    earlier_headlines: Sequence[str] = ()
    hypotheses: Hypotheses | None = field(default_factory=list)
    """None if the model raised on this story."""
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return len(self.prompt.source.tokens)


def load_model(settings: Settings) -> "HeadlineModel | None":
    if settings.model == NO_MODEL:
        return None
    from .model import HeadlineModel  # With no model, torch is never imported.

    return HeadlineModel(settings)


@contextlib.contextmanager
def running(model: "HeadlineModel | None", batch_seconds: float = math.inf) -> Iterator["ModelThread | None"]:
    with ModelThread(model, batch_seconds) if model else contextlib.nullcontext() as thread:
        yield thread


class ModelThread:
    def __init__(self, model: "HeadlineModel", batch_seconds: float = math.inf) -> None:
        self.model = model
        self.batcher: Batcher[Job] = Batcher(model.batch_stories, batch_seconds)
        self._thread = threading.Thread(target=self._work, name="model", daemon=True)
        self._error: BaseException | None = None
        self._busy_since = math.inf

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.batcher.close()
        self._thread.join()

    @property
    def hung(self) -> bool:
        return time.monotonic() - self._busy_since > _HUNG_SECONDS

    def check(self) -> None:
        """Raises `Broken` if the model can write nothing any more."""
        if self._error:
            raise Broken(f"the model fails even on a known-good story: {self._error!r}")

    def _work(self) -> None:
        try:
            while batch := self.batcher.take():
                self._busy_since = time.monotonic()
                outputs = self._generate([job.prompt for job in batch], batch[0].beams)
                seconds, self._busy_since = time.monotonic() - self._busy_since, math.inf
                self.batcher.took(batch, seconds)
                metrics.BATCH_STORIES.observe(len(batch))
                metrics.BATCH_SECONDS.observe(seconds)
                for job, hypotheses in zip(batch, outputs, strict=True):
                    job.hypotheses, job.seconds = hypotheses, job.seconds + seconds
                batch[0].done.put(batch)
        except BaseException as error:
            self._error = error

    def _generate(self, prompts: list[Prompt], beams: int) -> Sequence[Hypotheses | None]:
        """Halves a batch that raises until the story at fault stands alone."""
        try:
            return self.model.generate(prompts, beams)
        except Exception as error:
            cause = repr(error)
        self.model.probe(beams)
        if len(prompts) == 1:
            _log.error("a story gets its wire or lead headline, because the model raised %s", cause)
            return [None]
        half = len(prompts) // 2
        return [*self._generate(prompts[:half], beams), *self._generate(prompts[half:], beams)]
