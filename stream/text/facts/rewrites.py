"""The fact check for a sentence of a summary, which may be longer than a headline."""

import re

from .check import Fault, first_untruth
from .form import DANGLING_WORDS, FEWEST_WORDS
from .passage import Passage

_REPEATED_RUN = 4
_DANGLING = DANGLING_WORDS | {"versus", "vs", "compared", "excluding", "approximately"}
_SAME_WORD_TWICE = re.compile(r"(?i)(?<!\S)(\S+) \1(?![^\s,;])")
_WHOLE = re.compile(r"[\w$£€¥].*[\w%)]")


def rewrite_fault(rewrite: str, source: str) -> Fault | None:
    sentence = Passage(rewrite)
    words = sentence.bare_words
    runs = [tuple(words[first : first + _REPEATED_RUN]) for first in range(len(words) - _REPEATED_RUN + 1)]
    is_whole = len(words) >= FEWEST_WORDS and words[-1] not in _DANGLING and _WHOLE.fullmatch(rewrite)
    if not is_whole or rewrite.count("(") != rewrite.count(")"):
        return Fault("form", "cut off")
    if len(set(runs)) < len(runs) or _SAME_WORD_TWICE.search(rewrite):
        return Fault("form", "repeating")
    return first_untruth(sentence, Passage(source))
