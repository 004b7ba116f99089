"""Stage 4: a rewriter learns to turn each matched sentence into its summary's."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from schemas.settings import Settings
from schemas.trained import Trained
from workers.extractors.copier import Copier
from workers.extractors.words import END, UNKNOWN, split

from ..fine_tuning import FineTuning, Options, Pair
from ..fitting import Example, Outcome, fit
from .embeddings import Embeddings
from .reports import Job, Labelled

_FEWEST_USES, _MOST_WRITTEN_WORDS = 3, 5000
_SENTENCE_TOKENS, _REWRITE_TOKENS = 96, 64


def train_copier(labelled: Labelled, embeddings: Embeddings, job: Job, folder: Path) -> Outcome:
    examples = [(lot, {"input_ids": split(text), "labels": split(target)}) for lot, text, target in _pairs(labelled)]
    uses = Counter(word for _, one in examples for word in set(one["labels"]) - set(one["input_ids"]))
    common = [word for word in sorted(uses, key=lambda word: (-uses[word], word)) if uses[word] >= _FEWEST_USES]
    written = [UNKNOWN, END, *[word for word in common if not any(map(str.isdigit, word))][:_MOST_WRITTEN_WORDS]]
    network, record = embeddings.start(Copier, job.width, written), Trained(kind="rewriter", base=None, job=job.id)
    schedule = replace(job.schedule(), batch=2 * job.batch, epochs=2 * job.epochs)
    return fit(network, None, record, examples, _collate, schedule, job.device, folder)


def tune_checkpoint(labelled: Labelled, settings: Settings, job: Job, folder: Path) -> Outcome:
    tuning = FineTuning(
        settings, Options(batch=job.batch, story_tokens=_SENTENCE_TOKENS, headline_tokens=_REWRITE_TOKENS)
    )
    return tuning.fit("rewriter", _pairs(labelled), Counter(), job.seed, folder)


def _pairs(labelled: Labelled) -> list[Pair]:
    return [
        Pair(report.lot, report.candidates.source(index), target)
        for report, labels in labelled
        for index, target in labels.matches
        if target
    ]


def _collate(examples: list[Example]) -> dict[str, Any]:
    return {"sentences": [one["input_ids"] for one in examples], "labels": [one["labels"] for one in examples]}
