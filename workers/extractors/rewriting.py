"""Rewrites sentences, with our own abstractor or any checkpoint that the engine serves, and checks each."""

import itertools
import re
from collections.abc import Callable, Sequence

import transformers

from schemas.settings import PRESETS, Settings
from stream.text.casing import restore_case
from stream.text.facts.rewrites import rewrite_fault

from ..headline_model import HeadlineModel
from ..loading import cannot_load, device_of, open_trained
from .copier import Copier
from .recurrent import RecurrentConfig
from .words import join, split

_SENTENCES_A_PASS = 128
_FIRST_CLAUSE = re.compile(r"[^$£€¥]*+[$£€¥].*?(?=, (?!or )| and (?![$£€¥])| compared | versus )")


class Rewriter:
    def __init__(self, name: str, settings: Settings) -> None:
        self._write: Callable[[Sequence[str]], list[str]]
        if _is_copier(name):
            self._copier = open_trained(Copier, name, "rewriter", "longform").to(device_of(settings))
            self._write = self._copy
        else:
            self._model = HeadlineModel(settings.model_copy(update={"model": name}))
            self._write = self._generate

    def rewrite(self, sentences: Sequence[str]) -> list[str | None]:
        """None for a sentence whose rewriting fails the fact check, also at a second try on its first clause."""
        rewrites = self._checked(sentences, sentences)
        clauses = {
            n: found[0] for n, one in enumerate(sentences) if not rewrites[n] and (found := _FIRST_CLAUSE.match(one))
        }
        retried = self._checked([f"{clause}." for clause in clauses.values()], [sentences[n] for n in clauses])
        for number, rewrite in zip(clauses, retried, strict=True):
            rewrites[number] = rewrite
        return rewrites

    def _checked(self, texts: Sequence[str], sources: Sequence[str]) -> list[str | None]:
        passes = (texts[first : first + _SENTENCES_A_PASS] for first in range(0, len(texts), _SENTENCES_A_PASS))
        written = (text.removesuffix(".") for text in itertools.chain.from_iterable(map(self._write, passes)))
        return [
            None if rewrite_fault(text, source) else f"{text}." for text, source in zip(written, sources, strict=True)
        ]

    def _copy(self, sentences: Sequence[str]) -> list[str]:
        written = self._copier.rewrite([split(sentence) for sentence in sentences])
        return [
            restore_case(join(words).upper(), source) if words else ""
            for words, source in zip(written, sentences, strict=True)
        ]

    def _generate(self, sentences: Sequence[str]) -> list[str]:
        prompter = self._model.prompter
        written = self._model.generate(prompter.prompts(sentences), self._model.beam_widths[0])
        return [prompter.headline(best) for best, *_ in written]


def _is_copier(name: str) -> bool:
    try:
        config, _ = transformers.PreTrainedConfig.get_config_dict(PRESETS.get(name, name))
    except (OSError, ValueError) as error:
        raise cannot_load(name, error, "Give --rewriter a folder, a hub name or none") from None
    return config.get("model_type") == RecurrentConfig.model_type
