"""What the stages hand to one another."""

from dataclasses import dataclass
from typing import NamedTuple

import torch

from workers.extractors.pointer import Candidates

from ..fitting import Schedule

_CLIP, _PATIENCE = 2, 5


@dataclass(frozen=True)
class Job:
    id: str
    seed: int
    device: torch.device
    width: int
    epochs: float
    batch: int
    learning_rate: float

    def schedule(self, share_of_rate: float = 1, rewarded: bool = False) -> Schedule:
        rate = self.learning_rate * share_of_rate
        return Schedule(self.epochs, rate, self.batch, self.seed, clip=_CLIP, patience=_PATIENCE, rewarded=rewarded)


@dataclass(frozen=True)
class Report:
    lot: float
    body: str
    candidates: Candidates
    references: list[str]


class Labels(NamedTuple):
    reference: str
    """Of several, the one whose matches score best."""
    matches: list[tuple[int, str | None]]
    """Each matched candidate, and what it should be rewritten as if the fact check would allow that."""


Labelled = list[tuple[Report, Labels]]
