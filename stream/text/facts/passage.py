"""A text as the checks read it. Most headlines need only a little of this, so each part is worked out on demand."""

import re
from functools import cached_property

from ..figures import Mention, find_figures

CLAUSE_END = "|"

_CONTRACTIONS = (("won't", "will not"), ("can't", "can not"), ("cannot", "can not"), ("n't", " not"))
_INNER_STOP = re.compile(r"\.(?:(?<=\b\w\.)|(?<=\b(?:inc|ltd|mrs)\.)|(?<=corp\.)|(?<=\b(?:co|mr|ms|dr|st)\.)|(?=\w))")
_INNER_COMMA = re.compile(r",(?=\d)")
_SEPARATORS = {ord(mark): " " for mark in "\"'‘“”`-–—−/()[]<>{}*+=#@$£€¥%&…_~^\\|"} | {
    ord(mark): f" {CLAUSE_END} " for mark in ".,;:!?"
}
_ASCII_SPACES = bytes(
    32 if _SEPARATORS.get(code) == " " else 124 if code in _SEPARATORS else code for code in range(256)
)


def split_words(text: str) -> list[str]:
    """Lower-case words, and `CLAUSE_END` for each stop or comma. "U.S." is the word "us"."""
    text = text.lower().replace("’", "'")
    if "n't" in text or "cannot" in text:
        for short, full in _CONTRACTIONS:
            text = text.replace(short, full)
    text = _INNER_COMMA.sub("", _INNER_STOP.sub("", text))
    if text.isascii():  # The same, several times as fast.
        return text.encode().translate(_ASCII_SPACES).decode().replace(CLAUSE_END, f" {CLAUSE_END} ").split()
    return text.translate(_SEPARATORS).split()


class Passage:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = split_words(text)
        self.vocabulary = frozenset(self.words)

    @cached_property
    def figures(self) -> list[Mention]:
        return find_figures(self.text)

    @property
    def bare_words(self) -> list[str]:
        """Without the ends of clauses."""
        return [word for word in self.words if word != CLAUSE_END]

    @cached_property
    def figure_words(self) -> frozenset[str]:
        return frozenset(word for figure in self.figures for word in split_words(self.spelling(figure)))

    def spelling(self, figure: Mention) -> str:
        return self.text[figure.start : figure.end]
