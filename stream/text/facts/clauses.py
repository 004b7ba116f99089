"""Shortens a sentence without changing what it says."""

import re
from collections.abc import Iterator

from .check import first_fault
from .form import AIMED_LENGTH, DANGLING_WORDS, LONGEST_HEADLINE
from .negation import NEGATORS
from .passage import Passage

_SHORTEST_CLAUSE = 32
_BREAK = re.compile(r"[,;] | [-–—] | (?:after|as|amid|citing|following|while|because|which|according|despite) ")
_TURNS_THE_SENSE = NEGATORS - {"decline", "declines", "declined"} | frozenset(
    "if unless untrue false unfounded baseless wrong incorrect rejected dismissed".split()
)
_VERB = re.compile(
    r"(?<!\d)(?<!'s)(?<!the)(?<! a) [a-z]+ed "
    r"| (?:will|is|are|was|were|has|have|had|said|says|to|rose|fell|cut|sold|won|lost|set) "
)
_MOST_CHARACTERS_READ = 1000


def leading_clauses(sentence: str) -> Iterator[str]:
    """Its beginnings that end at a clause: the longest within the aimed length, and then the longer ones."""
    ends = [found.start() for found in _BREAK.finditer(sentence, _SHORTEST_CLAUSE, LONGEST_HEADLINE + 12)]
    for end in sorted(ends, key=lambda end: (end > AIMED_LENGTH, abs(end - AIMED_LENGTH))):
        if end <= LONGEST_HEADLINE and _TURNS_THE_SENSE.isdisjoint(Passage(sentence[end:]).vocabulary):
            yield sentence[:end]


def cut_to_headline(sentence: str) -> str:
    """The sentence if it fits, else a clause of it, else its first words with an ellipsis."""
    if len(sentence) <= LONGEST_HEADLINE:
        return sentence
    sentence = sentence[:_MOST_CHARACTERS_READ]
    whole = Passage(sentence)
    for clause in leading_clauses(sentence):
        if _VERB.search(clause) and not first_fault(Passage(clause), whole):
            return clause
    start = cut_at_word(whole, LONGEST_HEADLINE - 1)
    if start.count('"') % 2 and start.rindex('"') > _SHORTEST_CLAUSE:  # Half a quotation may say the opposite.
        start = cut_at_word(whole, start.rindex('"'))
    if turn := _turning_words(sentence, len(start)):
        start = cut_at_word(whole, LONGEST_HEADLINE - len(turn) - 3)
        return f"{start}… {turn}…"
    return f"{start}…"


def cut_at_word(passage: Passage, limit: int) -> str:
    """Never inside a figure: "4.1" is not what "4.1 mln dlrs" said."""
    text = passage.text
    if len(text) <= limit:
        return text
    end = text.rfind(" ", 0, limit + 1)
    end = end if end > 0 else limit
    for figure in reversed(passage.figures):
        if figure.start < end < figure.end or (figure.start < end and figure.borrowed_from >= end):
            end = figure.start
    words = text[:end].split()
    while len(words) > 1 and words[-1].lower() in DANGLING_WORDS:
        words.pop()
    return " ".join(words).rstrip(",;:-")


def _turning_words(sentence: str, start: int) -> str:
    """The words around the first "not" or "if" that a cut at `start` would lose."""
    words = sentence[start:].split()
    for index, word in enumerate(words):
        if not _TURNS_THE_SENSE.isdisjoint(Passage(word).vocabulary):
            return cut_at_word(Passage(" ".join(words[max(0, index - 1) : index + 8])), 40).rstrip(".")
    return ""
