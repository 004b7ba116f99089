"""Halves the batch when the device runs out of memory."""

import logging
from collections.abc import Sequence

import torch

from .contract import Generator, Hypotheses, Source

_log = logging.getLogger(__name__)


class HalvingGenerator:
    def __init__(self, generator: Generator) -> None:
        self._generator = generator
        self.batch_rows = generator.batch_rows
        self._most_rows: int | None = None

    def generate(self, sources: Sequence[Source], beams: int = 1) -> list[Hypotheses]:
        results: list[Hypotheses] = []
        while len(results) < len(sources):
            part = sources[len(results) :][: self._most_rows and max(1, self._most_rows // beams)]
            try:
                results += self._generator.generate(part, beams)
            except torch.OutOfMemoryError:
                if len(part) == 1:
                    raise
                self._most_rows = len(part) // 2 * beams
                _log.warning("out of memory: batches now hold at most %d stories", len(part) // 2)
        return results
