"""Runs the examples through the product's own steps, once for each model and extractor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from schemas.records import DeadLetter
from schemas.settings import Settings
from stream.prepare import get_ready
from wiredesk.local.summarize import prepare_item, summarize
from workers.model import HeadlineModel
from workers.model_thread import load_model

from .examples import Example, Task


@dataclass(frozen=True)
class Output:
    id: str
    text: str
    origin: str
    body: str


@dataclass(frozen=True)
class System:
    model: str | None
    extractor: str
    outputs: Iterator[Output | DeadLetter]


def systems(examples: Sequence[Example], task: Task, variants: Sequence[Settings]) -> Iterator[System]:
    """Use up each system's outputs before asking for the next: only one model is in memory at a time."""
    model, loaded_for = None, None
    for settings in variants:
        extractor = f"{settings.extractor}-{settings.k}"
        if task == "summary":
            get_ready(settings)
            yield System(None, extractor, _summaries(examples, settings))
            continue
        if model is None or settings.model != loaded_for:
            model = None
            model, loaded_for = load_model(settings), settings.model
        yield System(model.name if model else None, extractor, _headlines(examples, settings, model))


def _summaries(examples: Sequence[Example], settings: Settings) -> Iterator[Output | DeadLetter]:
    for offset, example in enumerate(examples):
        request = prepare_item(example.item, offset, settings)
        if isinstance(request, DeadLetter):
            yield request
        else:
            yield Output(request.story.id, "\n".join(request.summary()), "extract", request.story.body)


def _headlines(
    examples: Sequence[Example], settings: Settings, model: HeadlineModel | None
) -> Iterator[Output | DeadLetter]:
    for record in summarize((example.item for example in examples), settings, model):
        if isinstance(record, DeadLetter):
            yield record
        else:
            yield Output(record.id, record.headline or "", record.headline_origin or "", record.body or "")
