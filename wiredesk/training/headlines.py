"""Fine-tunes a model on pairs of extract and headline. It learns no headline that the fact check would refuse."""

import re
from collections.abc import Iterator
from pathlib import Path

from schemas.settings import Settings
from stream.text.casing import restore_case
from stream.text.facts.check import first_fault
from stream.text.facts.passage import Passage
from stream.text.tickers import without_codes

from .corpus import Corpus
from .fine_tuning import FineTuning, Options, Pair
from .fitting import Outcome

# They tell a story's history, which its text does not show.
_FILING_MARKS = re.compile(r"^(?:(?:UPDATE \d+|WRAPUP \d+|CORRECTED|REFILE|RPT|EXCLUSIVE)\s*[-:]\s*)+")


def train_headlines(corpus: Corpus, settings: Settings, options: Options, folder: Path) -> Outcome:
    tuning = FineTuning(settings, options)

    def pairs() -> Iterator[Pair]:
        for sample in corpus.extracts(settings):
            story, text = sample.request.story, tuning.prompter.input_text(sample.request)
            if text and (headline := target_headline(story.headline, story.body)):
                yield Pair(sample.lot, text, headline)
            else:
                corpus.left_out["with no headline"] += 1

    return tuning.fit("headlines", pairs(), corpus.left_out, corpus.seed, folder, _is_faulty)


def target_headline(headline: str, body: str) -> str:
    text = _FILING_MARKS.sub("", without_codes(headline))
    return restore_case(text, body) if text.isupper() and not body.isupper() else text


def _is_faulty(headline: str, text_read: str) -> bool:
    return bool(first_fault(Passage(headline), Passage(text_read)))
