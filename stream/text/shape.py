"""Tells prose, which a model can write a headline for, from what makes it invent one."""

from schemas.records import Shape

from .narrative import Narrative
from .paragraphs import STOPS
from .roles import FEWEST_WORDS

_SAMPLE_CHARACTERS = 400
SAMPLE_SENTENCES = 3
_ENDINGS = (*STOPS, ":")
_ENGLISH = frozenset("the and of to said its with for from that has will is was by at on it".split())
_FOREIGN = frozenset(
    """der die das und den dem von mit für ist im ein eine zu auf le la les des du et une pour au dans est sur el los
    las del que por con una para en y il di che della per nel het een van op och att på av som og til da do em não
    de""".split()
)


def shape_of(body: str, narrative: Narrative, language: str | None) -> Shape:
    """`body` is cleaned text. With no language given, the narrative's opening words decide."""
    if _is_foreign(_sample(body, narrative)) if language is None else names_another_language(language):
        return "foreign"
    if narrative.told_in == "row":
        return "table"
    first_sentence = body[slice(*narrative.sentences[0])]
    is_sentence = first_sentence.count(" ") >= FEWEST_WORDS and first_sentence.endswith(_ENDINGS)
    if is_sentence and narrative.told_in == "prose" and len(first_sentence) <= _SAMPLE_CHARACTERS:
        return "prose"
    sample = _sample(body, narrative)
    words = sample.split()
    # A table whose rows have run together.
    share_of_numbers = sum(word[-1].isdigit() for word in words) / len(words)
    if share_of_numbers > 1 / 3 or (not is_sentence and (share_of_numbers > 1 / 4 or sample.lower().count(" vs ") > 1)):
        return "table"
    # Bullets seldom name their subject. A lone line with no stop may still be a sentence.
    can_be_read = narrative.told_in == "prose" or (narrative.told_in == "label" and len(narrative.sentences) == 1)
    return "prose" if can_be_read and len(words) >= FEWEST_WORDS else "fragment"


def names_another_language(language: str | None) -> bool:
    return language is not None and not language.lower().startswith("en")


def _sample(body: str, narrative: Narrative) -> str:
    return " ".join([body[start:end] for start, end in narrative.sentences[:SAMPLE_SENTENCES]])[:_SAMPLE_CHARACTERS]


def _is_foreign(sample: str) -> bool:
    words = sample.split()
    if not sample.isascii() and sum(letter > "\u036f" and letter.isalpha() for letter in sample) * 3 > len(sample):
        return True
    return len(_FOREIGN.intersection(words)) > len(_ENGLISH.intersection(words)) + 1
