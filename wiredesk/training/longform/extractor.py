"""Stage 3: the pointer network learns to pick the matched sentences, and then to stop."""

from pathlib import Path
from typing import Any

from schemas.trained import Trained
from workers.extractors.pointer import Candidates
from workers.extractors.pointer_network import STOP, Document, PointerNetwork
from workers.extractors.recurrent import padded
from workers.extractors.words import Lexicon

from ..fitting import Example, Outcome, fit
from .embeddings import Embeddings
from .reports import Job, Labelled


def train_extractor(labelled: Labelled, embeddings: Embeddings, job: Job, folder: Path) -> Outcome:
    lexicon = Lexicon(embeddings.shapes)
    examples = [
        (report.lot, example_of(report.candidates, lexicon) | {"labels": [n + 1 for n, _ in labels.matches] + [STOP]})
        for report, labels in labelled
        if labels.matches
    ]
    network, record = embeddings.start(PointerNetwork, job.width), Trained(kind="pointer", base=None, job=job.id)
    return fit(network, None, record, examples, collate, job.schedule(), job.device, folder)


def example_of(candidates: Candidates, lexicon: Lexicon) -> Example:
    document = Document.of(candidates.sentences, candidates.features, lexicon)
    return {"input_ids": document.sentences, "features": document.features}


def collate(examples: list[Example]) -> dict[str, Any]:
    documents = [Document(example["input_ids"], example["features"]) for example in examples]
    return {"documents": documents, "labels": padded([example["labels"] for example in examples])}
