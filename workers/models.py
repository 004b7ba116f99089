"""A worker's models, and the enrichers that share them."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from schemas.settings import NO_MODEL, Settings

from .cache import Cache
from .enricher import Enricher, enricher_for
from .extracting import with_extractor
from .extractors.contract import TrainedExtractor, load_extractor
from .model_thread import ModelThread

if TYPE_CHECKING:
    from .headline_model import HeadlineModel


def load_model(settings: Settings) -> "HeadlineModel | None":
    if settings.model == NO_MODEL:
        return None
    from .headline_model import HeadlineModel  # With no model, torch is never imported.

    return HeadlineModel(settings)


@dataclass(frozen=True)
class Threads:
    headlines: "ModelThread[HeadlineModel] | None"
    extractor: ModelThread[TrainedExtractor] | None

    @property
    def hung(self) -> bool:
        return any(thread.hung for thread in (self.headlines, self.extractor) if thread)

    def enricher(self, cache: Cache | None = None, priority: int = 0, deadline: float | None = None) -> Enricher:
        enricher = enricher_for(self.headlines, cache, priority, deadline)
        return with_extractor(enricher, self.extractor, priority, deadline)


@dataclass(frozen=True)
class Models:
    headlines: "HeadlineModel | None"
    extractor: TrainedExtractor | None

    @classmethod
    def load(cls, settings: Settings) -> Self:
        return cls(extractor=load_extractor(settings), headlines=load_model(settings))

    @contextlib.contextmanager
    def running(self, batch_seconds: float = math.inf) -> Iterator[Threads]:
        with contextlib.ExitStack() as stack:
            yield Threads(
                stack.enter_context(ModelThread(self.headlines, batch_seconds)) if self.headlines else None,
                stack.enter_context(ModelThread(self.extractor, batch_seconds)) if self.extractor else None,
            )
