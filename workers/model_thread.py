"""The thread that keeps the model busy. Everything else, tokenising too, happens while it generates."""

import queue
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import TracebackType
from typing import Self

from .batcher import Batcher
from .engine.contract import Hypotheses
from .model import HeadlineModel
from .prompting import Prompt


@dataclass(slots=True)
class Job:
    key: str
    prompt: Prompt
    beams: int
    done: "queue.SimpleQueue[list[Job]]"
    """Shared by all jobs of one priority."""
    earlier_headlines: Sequence[str] = ()
    hypotheses: Hypotheses = field(default_factory=list)
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return len(self.prompt.source.tokens)


class ModelThread:
    def __init__(self, model: HeadlineModel, token_budget: int | None) -> None:
        self.model = model
        self.batcher: Batcher[Job] = Batcher(model.batch_stories, token_budget)
        self._thread = threading.Thread(target=self._work, name="model", daemon=True)
        self._error: BaseException | None = None

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.batcher.close()
        self._thread.join()

    def check(self) -> None:
        """Raises what the model raised."""
        if self._error:
            raise self._error

    def _work(self) -> None:
        try:
            while batch := self.batcher.take():
                began = time.perf_counter()
                outputs = self.model.generate([job.prompt for job in batch], batch[0].beams)
                seconds = time.perf_counter() - began
                for job, hypotheses in zip(batch, outputs, strict=True):
                    job.hypotheses, job.seconds = hypotheses, job.seconds + seconds
                batch[0].done.put(batch)
        except BaseException as error:
            self._error = error
