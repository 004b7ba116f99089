"""Finds whole words and phrases in a text, in a time that does not grow with how many are sought."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import compress, count, pairwise

Phrase = tuple[str, ...]

# Each mark and line break is a token, so "rate cut" is not in "the rate. Cut". "0.5" is one, so "5%" is not in "0.5%".
_TOKEN = re.compile(r"\w++(?:(?<=\d)[.,]\d\w*+)*+|[^ \t-]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED_SCRIPTS = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_DASHES = re.compile("[\u2010-\u2013]")


def tokens_of(text: str) -> list[str]:
    """Without accents. A hyphen counts as a space, and a character of a script without spaces as a word."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("™", " "))).replace("’", "'")
        text = _UNSPACED_SCRIPTS.sub(r" \g<0> ", _DASHES.sub(" ", text))
    return _TOKEN.findall(text)


def phrase_of(text: str) -> Phrase:
    return tuple(tokens_of(" ".join(text.split()).casefold()))


class Phrases:
    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._phrases = set(phrases)
        self._words = {phrase[0] for phrase in self._phrases if len(phrase) == 1}
        self._beginnings = {phrase[:end] for phrase in self._phrases for end in range(2, len(phrase) + 1)}

    def among(self, tokens: list[str]) -> set[Phrase]:
        return {(word,) for word in self._words.intersection(tokens)} | {phrase for _, phrase in self._long(tokens)}

    def places(self, tokens: list[str]) -> list[tuple[int, Phrase]]:
        """Every occurrence, with the number of its first token."""
        starts = compress(count(), map(self._words.__contains__, tokens))
        return [*((start, (tokens[start],)) for start in starts), *self._long(tokens)]

    def _long(self, tokens: list[str]) -> Iterator[tuple[int, Phrase]]:
        if not self._beginnings:
            return
        for start in compress(count(), map(self._beginnings.__contains__, pairwise(tokens))):
            for end in range(start + 2, len(tokens) + 1):
                if (phrase := tuple(tokens[start:end])) not in self._beginnings:
                    break
                if phrase in self._phrases:
                    yield start, phrase
