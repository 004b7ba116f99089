"""The tokens that a model may write for a story: the story's own words, and the everyday words of headlines."""

import functools
import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from stream.text.facts.lexicon import HEADLINE_WORDS, lemma, present_tense

from .engine.contract import OwnToken

_EDGE_PUNCTUATION = "\"'“”‘’()[],.;:!?"
_JOINTS = ("'s", "'", ",", ".", "-", ":", ";")
_INNER_JOINTS = ("-", "'", "’", "/")
_ENDS_IN_INITIAL = re.compile(r"\b[A-Z]\.$")
_LONGEST_WORD = 60
_ABBREVIATIONS = {
    "securities and exchange commission": "SEC",
    "food and drug administration": "FDA",
    "international monetary fund": "IMF",
    "international business machines": "IBM",
    "general motors": "GM",
    "federal reserve": "Fed",
    "united states": "U.S.",
    "initial public offering": "IPO",
    "chief executive": "CEO",
    "chief financial officer": "CFO",
}


class _Spellings(NamedTuple):
    starts: dict[int, OwnToken]
    """The first tokens, except general ones."""
    links: dict[OwnToken, None]
    """Each later token, bound to the one before it."""
    final: frozenset[int]
    """The tokens at which the word may end."""


class Vocabulary:
    def __init__(
        self,
        encode: Callable[[str], list[int]],
        decode: Callable[[list[int]], str],
        special: frozenset[int],
        end: int,
        house_words: Sequence[str],
    ) -> None:
        self._encode, self._special = encode, special
        self._piece = functools.cache(lambda token: decode([token]))
        house_tokens = {token for word in house_words for token in encode(f" {word}")}
        self.general = sorted((self._everyday_tokens() | house_tokens) - special | {end})
        self._general = frozenset(self.general)
        self._spellings = functools.lru_cache(1 << 14)(self._spell)

    def own(self, text: str) -> list[OwnToken]:
        starts: dict[int, OwnToken] = {}
        links: dict[OwnToken, None] = {}
        final: set[int] = set()
        lower = text.lower()
        abbreviations = [short for name, short in _ABBREVIATIONS.items() if name in lower]
        for index, word in enumerate(dict.fromkeys(text.split() + abbreviations)):
            if not word.isalnum():
                word = word.strip(_EDGE_PUNCTUATION) + "." * bool(word[-1] == "." and _ENDS_IN_INITIAL.search(word))
            spellings = self._spellings(word[:_LONGEST_WORD], index == 0)
            starts |= spellings.starts
            links |= spellings.links
            final |= spellings.final
        own = list(starts.values())
        for link in links:
            if link.after not in final and link.after not in self._general:
                own.append(link)
            elif link.token not in starts and link.token not in self._general:  # A word may also end before it.
                own.append(OwnToken(link.token, link.after))
        return own

    def _spell(self, word: str, opens_text: bool) -> _Spellings:
        # BART spells a text's first word without the space that all others start with.
        texts = [word] * opens_text + [f" {variant}" for variant in _variants(word)]
        starts, final = {}, set()
        links: dict[OwnToken, None] = {}
        for tokens in map(self._encode, texts if word else []):
            if tokens and self._special.isdisjoint(tokens):
                if tokens[0] not in self._general:
                    starts[tokens[0]] = OwnToken(tokens[0])
                final.add(tokens[-1])
                for token, following in itertools.pairwise(tokens):
                    links[OwnToken(following, token, binding=True)] = None
                    if self._piece(following).startswith(_INNER_JOINTS) and self._piece(token).strip():
                        final.add(token)
        return _Spellings(starts, links, frozenset(final))

    def _everyday_tokens(self) -> set[int]:
        """Whole words, the ending "s" and punctuation: no digit, and no piece that a name could be spelt from."""
        tokens = {token for joint in _JOINTS for token in self._encode(f" it{joint}")[1:]}
        for word, case in itertools.product(HEADLINE_WORDS, (str.lower, str.capitalize)):
            base, present = self._encode(f" {case(word)}"), self._encode(f" {case(present_tense(word))}")
            if len(base) == 1:
                tokens.update(base)
            if len(present) == 1 or (
                present[:-1] == base and len(base) == 1 and self._piece(present[1]) in ("s", "es")
            ):
                tokens.update(present)
        return {token for token in tokens if self._piece(token).strip()}


def _variants(word: str) -> list[str]:
    """The word, its parts, their case variants, and the present tense that headlines use."""
    variants = [word]
    for part in [word, *re.split("[-/]", word)]:
        if part and not any(map(str.isdigit, part)):
            variants += [part, part.lower(), part[0].upper() + part[1:]]
            if part.islower() and (base := lemma(part)) != part:
                variants += [case(form) for form in (base, present_tense(base)) for case in (str.lower, str.capitalize)]
    return list(dict.fromkeys(variants))
