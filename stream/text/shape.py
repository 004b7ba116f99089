"""Tells prose, which a model can write a headline for, from what makes it invent one."""

import re

from schemas.records import Shape

_FEWEST_WORDS = 8
_SAMPLE_CHARACTERS = 400
_TABLE_ROW = re.compile(r"\.{4}|\|.*\||^(?!.*\b(?:said|says|reported|rose|fell)\b).* (?i:vs)\b.*[^.]$")
_ENGLISH = frozenset("the and of to said its with for from that has will is was by at on it".split())
_FOREIGN = frozenset(
    """der die das und den dem von mit für ist im ein eine zu auf le la les des du et une pour au dans est sur el los
    las del que por con una para en y il di che della per nel het een van op och att på av som og til da do em não
    de""".split()
)


def shape_of(body: str, language: str | None) -> Shape:
    """`body` is cleaned text. With no language given, its opening words decide."""
    sample = body[:_SAMPLE_CHARACTERS]
    words = sample.split()
    if _is_foreign(sample, words) if language is None else names_another_language(language):
        return "foreign"
    first_paragraph = sample.partition("\n")[0]
    if _is_table(first_paragraph, sample, words):
        return "table"
    return "fragment" if len(words) < _FEWEST_WORDS else "prose"


def names_another_language(language: str | None) -> bool:
    return language is not None and not language.lower().startswith("en")


def _is_foreign(sample: str, words: list[str]) -> bool:
    if not sample.isascii() and sum(letter > "\u036f" and letter.isalpha() for letter in sample) * 3 > len(sample):
        return True
    return len(_FOREIGN.intersection(words)) > len(_ENGLISH.intersection(words)) + 1


def _is_table(first_paragraph: str, sample: str, words: list[str]) -> bool:
    if len(first_paragraph) < _SAMPLE_CHARACTERS and _TABLE_ROW.search(first_paragraph):
        return True
    if first_paragraph.count(" ") >= _FEWEST_WORDS and first_paragraph.endswith((".", '."', ".”")):
        return False
    numbers = sum(word[-1].isdigit() for word in words)
    return numbers * 4 > len(words) or sample.lower().count(" vs ") > 1
