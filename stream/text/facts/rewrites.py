"""The fact check for a sentence of a summary, which may be longer than a headline."""

import re

from .check import Fault, first_untruth
from .form import DANGLING_WORDS, FEWEST_WORDS
from .measures import mismeasured_figure
from .passage import Passage

_REPEATED_RUN = 4
_LONGEST_SOURCE = 2000  # No rewriter reads so far, and each of its figures would be compared with all the others.
_DANGLING = DANGLING_WORDS | {"versus", "vs", "compared", "excluding", "approximately"}
_SAME_WORD_TWICE = re.compile(r"(?i)(?<!\S)(\S+) \1(?![^\s,;])")
_SIGN_ALONE = re.compile(r"[$£€¥](?![ (.]?\d)")
_WHOLE = re.compile(r"[\w$£€¥].*[\w%)]")


def rewrite_fault(rewrite: str, source: str) -> Fault | None:
    if len(source) > _LONGEST_SOURCE:
        return Fault("form", "too long")
    sentence = Passage(rewrite)
    words = sentence.bare_words
    runs = [tuple(words[first : first + _REPEATED_RUN]) for first in range(len(words) - _REPEATED_RUN + 1)]
    is_whole = len(words) >= FEWEST_WORDS and words[-1] not in _DANGLING and _WHOLE.fullmatch(rewrite)
    if not is_whole or rewrite.count("(") != rewrite.count(")") or _SIGN_ALONE.search(rewrite):
        return Fault("form", "cut off")
    amounts = [(one.value, one.unit) for one in sentence.figures if one.kind == "amount" and one.unit]
    if len(set(amounts)) < len(amounts) or len(set(runs)) < len(runs) or _SAME_WORD_TWICE.search(rewrite):
        return Fault("form", "repeating")
    told = Passage(source)
    if fault := first_untruth(sentence, told):
        return fault
    return Fault("figure", figure) if (figure := mismeasured_figure(sentence, told)) else None
