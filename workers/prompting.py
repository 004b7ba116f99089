"""Turns a request into what a model reads, and what it wrote back into text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from schemas.records import Request
from schemas.trained import CONFIG_KEY, Recipe, Trained
from stream.runtime.errors import CannotRun, describe
from stream.text.cleaning import clean_line
from stream.text.facts.clauses import cut_at_word
from stream.text.facts.passage import Passage
from stream.text.sentences import split_sentences
from stream.text.tickers import without_codes

from .engine.contract import Source
from .vocabulary import Vocabulary

_MOST_INPUT_CHARACTERS = 2000  # More than a model reads: spares the tokenizer an endless sentence.
_OWN_TOKENS_PER_STORY_TOKEN = 3


RECIPES = {"t5": Recipe(instruction="Write a short title.", enough_characters=100, story_tokens=64, headline_tokens=26)}
"""By model family. PEGASUS strays from very short input, so the others read all that fits."""


def training_record(config: Any) -> Trained | None:
    try:
        return Trained.model_validate(record) if (record := getattr(config, CONFIG_KEY, None)) else None
    except ValidationError as error:
        raise CannotRun(f"this release cannot read the model's record of its training: {describe(error)}") from None


def recipe_of(config: Any) -> Recipe:
    record = training_record(config)
    return record.recipe if record and record.recipe else RECIPES.get(config.model_type, Recipe())


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    """As much of the story as the model reads."""
    source: Source

    @property
    def tokens(self) -> int:
        return len(self.source.tokens)


class Prompter:
    def __init__(self, tokenizer: Any, recipe: Recipe, positions: int | None) -> None:
        self._recipe = recipe
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._special = frozenset(tokenizer.all_special_ids)
        self._structural = self._special - {tokenizer.unk_token_id}
        *self._before, self._end = self._tokenizer.encode("").ids
        self._after = [*self._encode(recipe.instruction), self._end]
        frame = len(self._before) + len(self._after)
        self.longest_source = min(recipe.story_tokens + frame, positions or recipe.story_tokens + frame)
        self._story_tokens = self.longest_source - frame
        self.most_own_tokens = _OWN_TOKENS_PER_STORY_TOKEN * self._story_tokens
        self.vocabulary = Vocabulary(
            self._encode, self._tokenizer.decode, self._special, self._end, recipe.house_words or ()
        )

    def input_text(self, request: Request) -> str | None:
        """None for what must not go to the model."""
        if request.shape != "prose":
            return None
        text = ""
        for sentence in request.summary():
            text = f"{text} {sentence}" if text else sentence
            if len(text) >= (self._recipe.enough_characters or _MOST_INPUT_CHARACTERS):
                break
        return without_codes(text[:_MOST_INPUT_CHARACTERS]) or None

    def prompts(self, texts: Sequence[str]) -> list[Prompt]:
        encodings = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        return [self._prompt(text, encoding) for text, encoding in zip(texts, encodings, strict=True)]

    def target(self, headline: str) -> list[int]:
        """The tokens by which a model would write it."""
        return [*self._encode(headline), self._end]

    def headline(self, tokens: list[int]) -> str:
        """The first sentence. If the model was stopped in the middle of it, an ellipsis says so."""
        text, line_break, _ = self._tokenizer.decode(tokens).partition("<n>")
        text = clean_line(text)
        first, *others = split_sentences(text) or [(0, 0)]
        return text[slice(*first)] + ("" if others or line_break or tokens[-1:] == [self._end] else "…")

    def _prompt(self, text: str, encoding: Any) -> Prompt:
        tokens = encoding.ids
        if len(tokens) > self._story_tokens:
            text = cut_at_word(Passage(text), encoding.token_to_chars(self._story_tokens - 1)[1])
            tokens = tokens[: sum(start < len(text) for start, _ in encoding.offsets[: self._story_tokens])]
        if not self._structural.isdisjoint(tokens):  # A story that spells one out is still only text.
            tokens = [token for token in tokens if token not in self._structural]
        own = self.vocabulary.own(text)[: self.most_own_tokens]
        return Prompt(text, Source([*self._before, *tokens, *self._after], own))

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)
