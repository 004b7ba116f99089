"""Stage 1: word2vec on the corpus, with the paper's settings."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import safetensors.torch
import torch
from gensim.models import Word2Vec

from workers.extractors.recurrent import RecurrentConfig, RecurrentModel
from workers.extractors.words import SPECIAL, shape, split

from .reports import Job, Report

Network = TypeVar("Network", bound=RecurrentModel)

_PAPER = {"sg": 1, "window": 2, "min_count": 3, "sample": 6e-5, "alpha": 0.05, "negative": 20, "epochs": 15}
_PAPER_DIMENSIONS, _PAPER_WIDTH, _VOCABULARY = 300, 256, 20_000
_LINES_A_THREAD = 100_000  # Only with one thread does a seed give the same vectors again.


@dataclass(frozen=True)
class Embeddings:
    shapes: list[str]
    vectors: torch.Tensor

    def start(self, kind: type[Network], width: int, written: Sequence[str] = ()) -> Network:
        network = kind(RecurrentConfig(self.shapes, written, self.vectors.shape[1], width))
        network.embeddings.load_state_dict({"weight": self.vectors})
        return network


def learn_embeddings(reports: Sequence[Report], job: Job, file: Path) -> Embeddings:
    if not file.exists():
        print(f"{file}: learning word vectors", file=sys.stderr)
        learnt = Word2Vec(
            lines := list(_lines(reports)),
            vector_size=job.width * _PAPER_DIMENSIONS // _PAPER_WIDTH,
            max_final_vocab=_VOCABULARY,
            seed=job.seed,
            workers=min(os.cpu_count() or 1, 1 + len(lines) // _LINES_A_THREAD),
            **_PAPER,
        ).wv
        vectors = torch.from_numpy(learnt.vectors)
        vectors = vectors - vectors.mean(0)
        special = torch.randn(len(SPECIAL), vectors.shape[1], generator=torch.Generator().manual_seed(job.seed))
        special[0] = 0
        weights = {"vectors": torch.cat([special, vectors / vectors.std()]) / 2}
        partial = file.with_suffix(".partial")
        partial.write_bytes(safetensors.torch.save(weights, {"shapes": json.dumps([*SPECIAL, *learnt.index_to_key])}))
        partial.rename(file)
    with safetensors.safe_open(file, "pt") as saved:
        return Embeddings(json.loads(saved.metadata()["shapes"]), saved.get_tensor("vectors"))


def _lines(reports: Sequence[Report]) -> Iterator[list[str]]:
    for report in reports:
        for line in "\n".join([report.body, *report.references]).splitlines():
            yield [sys.intern(shape(word)) for word in split(line)]
