"""The thesis' experiment: each extractor gets a generator of its own, and all are scored on the same stories."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from schemas.settings import Settings
from stream.feeds.items import Item
from stream.runtime.errors import CannotRun
from stream.text.extractors import EXTRACTORS
from wiredesk.evaluation.examples import Example, to_example
from wiredesk.evaluation.scores import PairScorer, Scores, score
from wiredesk.evaluation.systems import Output, systems

from . import headlines, presumm
from .corpus import Corpus
from .fine_tuning import Options
from .fitting import Outcome
from .folders import check_folder

ROWS = "random-3", "textrank-3", "lexrank-3", "presumm-a", "presumm-b", "lead-3"

_TEST_SHARE = 0.15
_ROW = re.compile(rf"(?:{'|'.join(EXTRACTORS)})-[1-9]\d?|presumm-[ab]")


@dataclass(frozen=True)
class Experiment:
    rows: Sequence[str]
    settings: Settings
    generator: Options
    encoder: str
    folder: Path
    report: Callable[[Path, Outcome, Corpus], None]

    def __post_init__(self) -> None:
        for row in itertools.filterfalse(_ROW.fullmatch, self.rows):
            raise CannotRun(f"write an extractor as in {', '.join(ROWS)}, not {row!r}")

    def run(self, corpus: Corpus, test: Corpus | None, bertscore: PairScorer | None) -> dict[str, Scores]:
        check_folder(self.folder, [*ROWS, *self.rows, "presumm-?-extractor"])
        training, examples = self._split(corpus, test)
        return {row: self._score(row, self._train(row, training), examples, bertscore) for row in self.rows}

    def _split(self, corpus: Corpus, test: Corpus | None) -> tuple[Corpus, list[Example]]:
        held_out = (
            {sample.request.story.body: sample.item for sample in test.whole_stories(self.settings)} if test else {}
        )
        training: list[Item] = []
        for sample in corpus.whole_stories(self.settings):
            if not test and sample.lot >= 1 - _TEST_SHARE:
                held_out[sample.request.story.body] = sample.item
            elif sample.request.story.body not in held_out:
                training.append(sample.item)
        examples = [one for item in held_out.values() if isinstance(one := to_example(item, "headline"), Example)]
        if not examples:
            raise CannotRun("there is no story with a headline to test on")
        return Corpus(training, corpus.seed, left_out=corpus.left_out), examples

    def _train(self, row: str, corpus: Corpus) -> Settings:
        name, _, suffix = row.partition("-")
        own: dict[str, Any] = {"extractor": name, "k": int(suffix) if suffix.isdigit() else 3}
        if name == "presumm":
            check_folder(folder := self.folder / f"{row}-extractor")
            options = presumm.Options("a" if suffix == "a" else "b", self.encoder, epochs=1)
            self.report(folder, presumm.train_presumm(corpus, self.settings, options, folder), corpus)
            own["extractor_model"] = str(folder)
        settings = self.settings.model_copy(update=own)
        check_folder(folder := self.folder / row)
        self.report(folder, headlines.train_headlines(corpus, settings, self.generator, folder), corpus)
        return settings.model_copy(update={"model": str(folder)})

    def _score(self, row: str, settings: Settings, examples: list[Example], bertscore: PairScorer | None) -> Scores:
        system = next(systems(examples, "headline", [settings]))
        pairs = [
            (output, one) for output, one in zip(system.outputs, examples, strict=True) if isinstance(output, Output)
        ]
        scores = score(system, [output for output, _ in pairs], [one.references for _, one in pairs], bertscore)
        return scores.model_copy(update={"extractor": row})
