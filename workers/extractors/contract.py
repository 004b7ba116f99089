"""What a worker asks of a trained extractor, free of tensors."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from schemas.records import Request
from schemas.settings import TRAINED_EXTRACTORS, Settings
from stream.runtime.errors import CannotRun

from ..model_thread import BatchModel, Input


class Extract(NamedTuple):
    extractor: str
    sentences: list[int]
    rewrites: list[str] | None = None


class TrainedExtractor(BatchModel, Protocol):
    def parts(self, request: Request) -> Sequence[Input]:
        """At least one. They may go into different batches."""

    def extract(self, request: Request, outputs: Sequence[Any]) -> Extract:
        """From what `generate` gave for each part."""


def load_extractor(settings: Settings) -> TrainedExtractor | None:
    if settings.extractor not in TRAINED_EXTRACTORS:
        return None
    if not settings.extractor_model:
        command = TRAINED_EXTRACTORS[settings.extractor]
        raise CannotRun(f"{settings.extractor} needs --extractor-model: a folder from `wiredesk train {command}`")
    if settings.extractor == "pointer":
        from .pointer import PointerExtractor

        return PointerExtractor(settings)
    from .presumm import PreSummExtractor

    return PreSummExtractor(settings)
