"""Fine-tunes a sequence-to-sequence checkpoint on pairs of texts, so that the engine can serve it."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import transformers

from schemas.settings import Settings
from schemas.trained import Recipe, Trained
from workers.loading import checkpoint_name, open_checkpoint
from workers.prompting import Prompter, recipe_of

from .fitting import Example, Outcome, Schedule, fit, training_device

_FEWEST_USES = 2
_MOST_HOUSE_WORDS = 4000


@dataclass(frozen=True)
class Options:
    """None stands for the default of the model's family."""

    epochs: float | None = None
    learning_rate: float | None = None
    batch: int = 32
    story_tokens: int = 70
    headline_tokens: int | None = None


_DEFAULTS = {
    "pegasus": Options(epochs=4, learning_rate=5e-5, headline_tokens=15),  # The thesis' variant B.
    "t5": Options(epochs=2, learning_rate=6e-4, headline_tokens=26),
}
_OTHERS = Options(epochs=4, learning_rate=5e-5, headline_tokens=26)


class Pair(NamedTuple):
    lot: float
    text: str
    target: str


class FineTuning:
    def __init__(self, settings: Settings, options: Options) -> None:
        self._device = training_device(settings)
        self._name = checkpoint_name(settings, self._device)
        self._checkpoint = open_checkpoint(self._name)
        config = self._checkpoint.model.config
        given = {option: value for option, value in vars(options).items() if value is not None}
        self._options: Any = replace(_DEFAULTS.get(config.model_type, _OTHERS), **given)
        lengths = {"story_tokens": self._options.story_tokens, "headline_tokens": self._options.headline_tokens}
        self._recipe: Recipe = recipe_of(config).model_copy(update=lengths | {"enough_characters": None})
        self.prompter = Prompter(self._checkpoint.tokenizer, self._recipe, self._checkpoint.positions)

    def fit(
        self,
        kind: Literal["headlines", "rewriter"],
        pairs: Iterable[Pair],
        left_out: Counter[str],
        seed: int,
        folder: Path,
        is_faulty: Callable[[str, str], object] = lambda target, text_read: False,
    ) -> Outcome:
        """The model reads what it will read when served."""
        examples, own_words = list[tuple[float, Example]](), Counter[str]()
        for lot, text, target in pairs:
            (prompt,), labels = self.prompter.prompts([text]), self.prompter.target(target)
            if len(labels) > self._recipe.headline_tokens:
                left_out["with a headline longer than --headline-tokens"] += 1
            elif self.prompter.headline(labels) != target:
                left_out["with a headline that the model cannot spell"] += 1
            elif is_faulty(target, prompt.text):
                left_out["that failed the fact check"] += 1
            else:
                own_words.update(_not_in(prompt.text, target))
                examples.append((lot, {"input_ids": list(prompt.source.tokens), "labels": labels}))
        learnt = [word for word, uses in own_words.most_common() if uses >= _FEWEST_USES]
        house_words = sorted([*dict.fromkeys([*learnt, *(self._recipe.house_words or ())])][:_MOST_HOUSE_WORDS])
        recipe = self._recipe.model_copy(update={"house_words": tuple(house_words)})
        model, tokenizer = self._checkpoint.model, self._checkpoint.tokenizer
        if model.config.model_type == "t5":
            _switch_off_dropout(model)
        record = Trained(kind=kind, base=self._name, job=self._checkpoint.revision, recipe=recipe)
        schedule = Schedule(self._options.epochs, self._options.learning_rate, self._options.batch, seed)
        collate = transformers.DataCollatorForSeq2Seq(tokenizer)
        return fit(model, tokenizer, record, examples, collate, schedule, self._device, folder)


def _not_in(text: str, target: str) -> list[str]:
    """No digits: a figure can only be copied."""
    told, words = set(text.split()), dict.fromkeys(word.strip(",;:") for word in target.split())
    return [word for word in words if word and word not in told and not any(map(str.isdigit, word))]


def _switch_off_dropout(model: Any) -> None:
    """Over a few epochs it only slows T5's learning, and on a CPU each step too."""
    for module in model.modules():
        if hasattr(module, "p"):
            module.p = 0.0
        elif isinstance(getattr(module, "dropout", None), float):
            module.dropout = 0.0
