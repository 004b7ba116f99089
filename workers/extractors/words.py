"""Text as the recurrent networks read it: words in lower case, and of a number only its shape."""

import re
from collections.abc import Sequence

PAD, UNKNOWN, START, END = SPECIAL = "<pad>", "<unk>", "<s>", "</s>"
MOST_WORDS = 100

_WORD = re.compile(r"\w+(?:(?:[-'’&/.]|(?<=\d),(?=\d))\w+)*|\S")
_YEAR = re.compile(r"(?:19|20)\d\d")
_WHOLE_PART, _DIGIT = re.compile(r"(?<![.\d])\d[\d,]*"), re.compile(r"\d")
_NO_SPACE = re.compile(r" (?=[,.;:%)])|(?<=[$£€¥(]) ")


def split(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def join(words: Sequence[str]) -> str:
    return _NO_SPACE.sub("", " ".join(words))


def shape(word: str) -> str:
    """ "1.25" and "14.07" are both "#.##", which a network can tell from the "#.#" of an amount in millions."""
    if word.isalpha():
        return word
    return "<year>" if _YEAR.fullmatch(word) else _DIGIT.sub("#", _WHOLE_PART.sub("#", word))


class Lexicon:
    def __init__(self, shapes: Sequence[str]) -> None:
        """They start with `SPECIAL`."""
        self._numbers = {one: number for number, one in enumerate(shapes)}

    def numbers(self, words: Sequence[str]) -> list[int]:
        unknown = self._numbers[UNKNOWN]
        return [self._numbers.get(shape(word), unknown) for word in words]
