"""Runs the stages in turn. Each leaves its result in the folder, and one that is there is not run again."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import transformers

from schemas.settings import Settings
from schemas.trained import Trained
from stream.feeds.fns import references_of
from workers.extractors.pointer import EXTRACTOR_FOLDER, REINFORCED_FOLDER, REWRITER_FOLDER, Candidates
from workers.extractors.rewriting import Rewriter

from ..corpus import Corpus
from ..fitting import Outcome, require_enough, training_device
from ..folders import another_training, check_folder
from .abstractor import train_copier, tune_checkpoint
from .embeddings import learn_embeddings
from .extractor import train_extractor
from .labels import label_reports
from .reinforcement import reinforce
from .reports import Job, Report

_RECORD = "longform.json"


@dataclass(frozen=True)
class Options:
    width: int
    epochs: float
    batch: int
    learning_rate: float


def train_longform(
    corpus: Corpus, settings: Settings, options: Options, folder: Path, done: Callable[[Path, Outcome], None]
) -> None:
    check_folder(folder, [_RECORD])
    device, reports = training_device(settings), list(_reports(corpus, settings))
    require_enough(len(reports))
    job = Job(_claim(folder, reports, options.width, corpus.seed), corpus.seed, device, **vars(options))
    embeddings = learn_embeddings(reports, job, folder / "embeddings.safetensors")
    labelled = label_reports(reports, folder / "labels.json")
    extractor, rewriter, reinforced = (folder / name for name in (EXTRACTOR_FOLDER, REWRITER_FOLDER, REINFORCED_FOLDER))
    transformers.set_seed(job.seed)
    done(extractor, train_extractor(labelled, embeddings, job, extractor))
    transformers.set_seed(job.seed)
    if settings.rewriter:
        done(
            rewriter, tune_checkpoint(labelled, settings.model_copy(update={"model": settings.rewriter}), job, rewriter)
        )
    else:
        done(rewriter, train_copier(labelled, embeddings, job, rewriter))
    done(
        reinforced,
        reinforce(labelled, extractor, Rewriter(str(rewriter), settings), settings.max_words, job, reinforced),
    )


def _reports(corpus: Corpus, settings: Settings) -> Iterator[Report]:
    for sample in corpus.whole_stories(settings):
        if references := references_of(sample.item):
            yield Report(sample.lot, sample.request.story.body, Candidates.of(sample.request), references)
        else:
            corpus.left_out["with no summary"] += 1


def _claim(folder: Path, reports: list[Report], width: int, seed: int) -> str:
    digest = hashlib.sha256(f"{width} {seed}".encode())
    for report in reports:
        digest.update(json.dumps([report.body, report.candidates.numbers, report.references]).encode())
    record = Trained(kind="longform", base=None, job=digest.hexdigest()[:16])
    if not (file := folder / _RECORD).exists():
        file.write_text(record.model_dump_json())
    elif file.read_text() != record.model_dump_json():
        raise another_training(folder)
    return record.job
