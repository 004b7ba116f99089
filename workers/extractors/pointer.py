"""`--extractor pointer`: the pointer network picks a long document's sentences, and a rewriter shortens them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from schemas.records import Request
from schemas.settings import NO_MODEL, Settings
from stream.text.extractors.results import AMOUNT
from stream.text.periods import reported_quarter, with_quarter

from ..loading import device_of, open_trained
from .contract import Extract
from .pointer_network import Document, PointerNetwork, candidates_of, likeliest
from .rewriting import Rewriter
from .words import Lexicon

EXTRACTOR_FOLDER, REWRITER_FOLDER, REINFORCED_FOLDER = "extractor", "rewriter", "reinforced"

_PROBE = "Sales rose 4% to $12 million."


@dataclass(frozen=True, slots=True)
class Candidates:
    """The sentences of one document that may be picked."""

    numbers: list[int]
    sentences: list[str]
    features: list[tuple[float, float]]
    quarter: str | None

    @classmethod
    def of(cls, request: Request) -> "Candidates":
        body, found = request.story.body, candidates_of(request)
        sentences = [body[slice(*request.sentences[number])] for number in found]
        return cls(list(found), sentences, list(found.values()), reported_quarter(body))

    @property
    def tokens(self) -> int:
        return sum(sentence.count(" ") + 1 for sentence in self.sentences)

    def source(self, index: int) -> str:
        """What the rewriter reads, and what its rewriting is checked against."""
        return with_quarter(self.sentences[index], self.quarter)


def is_new(line: str, earlier: Collection[str]) -> bool:
    """A report gives its main figures several times, in other words."""
    amounts = set(AMOUNT.findall(line))
    return line not in earlier and not (amounts and amounts <= set(AMOUNT.findall("\n".join(earlier))))


class PointerExtractor:
    name, batch_stories = "pointer", 16

    def __init__(self, settings: Settings) -> None:
        folder, rewriter = Path(str(settings.extractor_model)), settings.rewriter
        if (folder / REINFORCED_FOLDER).is_dir():
            folder, rewriter = folder / REINFORCED_FOLDER, rewriter or str(folder / REWRITER_FOLDER)
        self._network = open_trained(PointerNetwork, str(folder), "pointer", "longform").to(device_of(settings))
        self._lexicon, self._most_words = Lexicon(self._network.config.shapes), settings.max_words
        self._rewriter = Rewriter(rewriter, settings) if rewriter and rewriter != NO_MODEL else None
        self.probe(1)

    def parts(self, request: Request) -> list[Candidates]:
        return [Candidates.of(request)]

    def probe(self, beams: int) -> None:
        self.generate([Candidates([0], [_PROBE], [(0, 0)], None)], beams)

    def generate(self, batch: Sequence[Candidates], beams: int) -> list[Extract]:
        with torch.inference_mode():
            documents = [Document.of(one.sentences, one.features, self._lexicon) for one in batch]
            picks = self._network.play(*self._network.read(documents), likeliest).picked()
        sources = [one.source(index) for one, picked in zip(batch, picks, strict=True) for index in picked]
        rewrites = iter(self._rewriter.rewrite(sources) if self._rewriter else [None] * len(sources))
        return [
            self._summary(one, {index: next(rewrites) for index in picked})
            for one, picked in zip(batch, picks, strict=True)
        ]

    def extract(self, request: Request, outputs: Sequence[Extract]) -> Extract:
        (extract,) = outputs
        return extract

    def _summary(self, candidates: Candidates, rewrites: dict[int, str | None]) -> Extract:
        """In the pointer's order. Only a lone sentence may pass the most words."""
        lines: dict[str, int] = {}
        words = 0
        for index, rewrite in rewrites.items():
            line = rewrite or candidates.sentences[index]
            if not lines or (is_new(line, lines) and words + len(line.split()) <= self._most_words):
                lines[line], words = index, words + len(line.split())
        is_rewritten = any(rewrites[index] for index in lines.values())
        return Extract(
            self.name, [candidates.numbers[index] for index in lines.values()], [*lines] if is_rewritten else None
        )
