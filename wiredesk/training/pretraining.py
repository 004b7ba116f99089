"""Gap-sentence generation: a model reads a story with some sentences hidden, and learns to write them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers

from schemas.settings import Settings
from schemas.trained import Trained
from stream.runtime.errors import CannotRun
from stream.text.tickers import without_codes
from workers.loading import checkpoint_name, open_checkpoint

from .corpus import Corpus
from .fitting import Example, Outcome, Schedule, fit, require_enough, training_device
from .gaps import Way, choose_gaps
from .new_pegasus import Size, new_pegasus

_LEFT_IN_PLACE = 0.2  # As in the paper's final model, so that it also learns to copy.
_FEWEST_POSITIONS = 512
_MASKS = "<mask_1>", "<mask>", "<extra_id_0>", "[MASK]"


@dataclass(frozen=True)
class Options:
    size: Size | None
    """None continues the checkpoint that the settings name."""
    way: Way
    share: float
    story_tokens: int
    epochs: float
    learning_rate: float | None
    batch: int


def pretrain(corpus: Corpus, settings: Settings, options: Options, folder: Path) -> Outcome:
    device = training_device(settings)
    stories = [
        (sample.lot, list(map(without_codes, sample.request.sentence_texts())))
        for sample in corpus.whole_stories(settings)
    ]
    require_enough(len(stories))
    if options.size:
        transformers.set_seed(corpus.seed)
        sentences = (sentence for _, story in stories for sentence in story)
        model, tokenizer = new_pegasus(options.size, sentences, max(options.story_tokens, _FEWEST_POSITIONS))
        record, rate, room = Trained(kind="pretrain", base=None, job=""), 1e-3, options.story_tokens
    else:
        checkpoint = open_checkpoint(name := checkpoint_name(settings, device))
        model, tokenizer = checkpoint.model, checkpoint.tokenizer
        record, rate = Trained(kind="pretrain", base=name, job=checkpoint.revision), 1e-4
        room = min(options.story_tokens, checkpoint.positions or options.story_tokens)
    masker, examples = _Masker(tokenizer, options, room, corpus.seed), []
    for lot, story in stories:
        own = [(lot, example) for example in masker.examples(story)]
        corpus.left_out["with no two sentences that fit --story-tokens"] += not own
        examples += own
    schedule = Schedule(options.epochs, options.learning_rate or rate, options.batch, corpus.seed)
    collate = transformers.DataCollatorForSeq2Seq(tokenizer)
    return fit(model, tokenizer, record, examples, collate, schedule, device, folder)


class _Masker:
    def __init__(self, tokenizer: Any, options: Options, room: int, seed: int) -> None:
        self._tokenizer, self._options, self._chance = tokenizer, options, random.Random(seed)
        *self._before, self._end = tokenizer("").input_ids
        self._room = room - len(self._before) - 1
        vocabulary = tokenizer.get_vocab()
        if (mask := next((vocabulary[name] for name in _MASKS if name in vocabulary), None)) is None:
            raise CannotRun("the model's tokenizer has no mask token, so it cannot be shown a gap")
        self._mask = mask

    def examples(self, story: Sequence[str]) -> Iterator[Example]:
        """One for each run of sentences that fits."""
        spaced = [f" {sentence}" for sentence in story]
        tokens = self._tokenizer(spaced, add_special_tokens=False, split_special_tokens=True).input_ids
        for run in self._runs([len(sentence) for sentence in tokens]):
            chosen = choose_gaps([story[index] for index in run], self._options.share, self._options.way)
            gaps = [run[index] for index in chosen]
            hidden = {index for index in gaps if self._chance.random() >= _LEFT_IN_PLACE}
            read = [token for index in run for token in ([self._mask] if index in hidden else tokens[index])]
            written = [token for index in gaps for token in tokens[index]]
            yield {"input_ids": [*self._before, *read, self._end], "labels": [*written, self._end]}

    def _runs(self, lengths: list[int]) -> list[list[int]]:
        runs, room = list[list[int]](), -1
        for index, length in enumerate(lengths):
            if length > room:
                runs.append([])
                room = self._room
            runs[-1].append(index)
            room -= length
        return [run for run in runs if len(run) > 1]
