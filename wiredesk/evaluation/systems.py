"""Runs the examples through the product's own steps, once for each model and extractor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from schemas.records import DeadLetter
from schemas.settings import Settings
from wiredesk.local.summarize import summarize
from workers.extractors.contract import load_extractor
from workers.models import Models, load_model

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
        if task == "headline" and (model is None or settings.model != loaded_for):
            model = None
            model, loaded_for = load_model(settings), settings.model
        outputs = _outputs(examples, task, settings, Models(model, load_extractor(settings)))
        yield System(model.name if model else None, settings.extractor_name, outputs)


def _outputs(
    examples: Sequence[Example], task: Task, settings: Settings, models: Models
) -> Iterator[Output | DeadLetter]:
    for record in summarize((example.item for example in examples), settings, models):
        if isinstance(record, DeadLetter):
            yield record
        elif task == "summary":
            yield Output(record.id, "\n".join(record.summary), "extract", record.body or "")
        else:
            yield Output(record.id, record.headline or "", record.headline_origin or "", record.body or "")
