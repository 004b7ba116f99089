"""A headline is not empty, repeating, cut off, garbled or too long."""

import itertools

from .lexicon import FUNCTION_WORDS, is_headline_word, is_plain_word
from .passage import Passage

AIMED_LENGTH = 64
LONGEST_HEADLINE = 100

DANGLING_WORDS = frozenset(
    """a an the and or but of to for from with at by as into than that its their his her is are was were
    has have had will would be about after against amid between despite during including per under via
    which who whose""".split()
)
_ABBREVIATED_UNITS = frozenset("dlr dlrs pct mln bln cts".split())
FEWEST_WORDS = 3


def malformed(headline: Passage, story: Passage) -> str | None:
    text, words = headline.text, headline.bare_words
    if len(words) < FEWEST_WORDS:
        return "empty"
    if (
        text in story.text
        and all(word[0].isupper() or word in FUNCTION_WORDS for word in text.split())
        and not text.isupper()
    ):
        return "empty"  # Only a name.
    if len(text) > LONGEST_HEADLINE:
        return "too long"
    ends_in_name = text.endswith(" A") and words[-2] in ("class", "series")
    if (words[-1] in DANGLING_WORDS and not ends_in_name) or text[-1] in ",;:-–—(/&$£€…" or text.endswith(("..", "-s")):
        return "cut off"
    if text.count("(") != text.count(")") or text.replace('"s ', "").count('"') % 2:
        return "cut off"
    if len(set(words)) < len(words) and _repeats(words, story):
        return "repeating"
    return "garbled" if _is_garbled(headline, story) else None


def _is_garbled(headline: Passage, story: Passage) -> bool:
    """What a model writes when the word that it wanted is not allowed: a unit with no number, a name as a filler."""
    if headline.words[0] == "said" or "--" in headline.text.replace(" -- ", ""):
        return True
    if any(unit not in headline.figure_words for unit in _ABBREVIATED_UNITS & headline.vocabulary):
        return True
    return any(
        word.islower() and word in story.vocabulary and word not in story.text and not is_plain_word(word)
        for word in headline.text.split()
        if not is_headline_word(word)
    )


def _repeats(words: list[str], story: Passage) -> bool:
    pairs = list(itertools.pairwise(words))
    if len(set(pairs)) < len(pairs):
        return True
    told = set(itertools.pairwise(story.words))
    if any(one == other and (one, other) not in told for one, other in pairs):
        return True
    # A word may come twice only as often as the story has it: "Acme to buy Acme" is no headline.
    return any(1 < words.count(word) > story.words.count(word) for word in words if word not in FUNCTION_WORDS)
