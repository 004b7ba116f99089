"""The thread that keeps a model busy. Everything else, tokenising too, happens while it generates."""

import logging
import math
import queue
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, Self, TypeVar

from stream.runtime import metrics
from stream.runtime.errors import Broken

from .batcher import Batcher

_HUNG_SECONDS = 120

_log = logging.getLogger(__name__)


class Input(Protocol):
    @property
    def tokens(self) -> int: ...


class BatchModel(Protocol):
    name: str
    batch_stories: int

    def generate(self, inputs: Sequence[Any], beams: int, /) -> Sequence[Any]: ...

    def probe(self, beams: int) -> None:
        """Raises if the model fails on a story that is known to be good."""


M = TypeVar("M", bound=BatchModel)


@dataclass(slots=True)
class Job:
    key: str
    input: Any
    beams: int
    done: "queue.SimpleQueue[list[Job]]"
    """Shared by all jobs of one priority."""
    due: float = math.inf
    earlier_headlines: Sequence[str] = ()
    output: Any = None
    """None if the model raised on this story."""
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return int(self.input.tokens)


class ModelThread(Generic[M]):
    def __init__(self, model: M, batch_seconds: float = math.inf) -> None:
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
                outputs = self._generate([job.input for job in batch], batch[0].beams)
                seconds, self._busy_since = time.monotonic() - self._busy_since, math.inf
                self.batcher.took(batch, seconds)
                metrics.BATCH_STORIES.labels(self.model.name).observe(len(batch))
                metrics.BATCH_SECONDS.labels(self.model.name).observe(seconds)
                for job, output in zip(batch, outputs, strict=True):
                    job.output, job.seconds = output, job.seconds + seconds
                batch[0].done.put(batch)
        except BaseException as error:
            self._error = error

    def _generate(self, inputs: list[Input], beams: int) -> Sequence[Any]:
        """Halves a batch that raises until the story at fault stands alone."""
        try:
            return self.model.generate(inputs, beams)
        except Exception as error:
            cause = repr(error)
        self.model.probe(beams)
        if len(inputs) == 1:
            _log.error("a story goes on without %s, which raised %s", self.model.name, cause)
            return [None]
        half = len(inputs) // 2
        return [*self._generate(inputs[:half], beams), *self._generate(inputs[half:], beams)]
