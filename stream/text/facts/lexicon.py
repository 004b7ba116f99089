"""What English words there are, and which of them are no names."""

import functools
from collections.abc import Mapping
from importlib import resources

from simplemma.strategies.dictionaries import DefaultDictionaryFactory

HEADLINE_WORDS = frozenset(resources.files(__package__).joinpath("headline_words.txt").read_text().split())
"""The everyday words of headlines, in their base forms. A model may use them whether or not its story does."""

FUNCTION_WORDS = frozenset(
    """a an and are as at be been but by could for from had has have he her his in into is it its may
    might of on or over said says she should than that the their they this to was were which who will
    with would s""".split()
)

# The dictionary takes these for plain words.
_ALSO_NAMES = frozenset(
    """adobe alphabet amazon apple barrick boots brent caterpillar chase chevron continental delta dow
    facebook fed fiat ford fox gap gulf intel jaguar kraft lilly london marathon meta nestle nike oracle
    sears shell sprint tesla total trump twitter uber visa wall yahoo zoom march august""".split()
)


@functools.cache
def _dictionary() -> Mapping[str, str]:
    return DefaultDictionaryFactory().get_dictionary("en")


@functools.lru_cache(1 << 16)
def lemma(word: str) -> str:
    """The base form of a lower-case word."""
    return _dictionary().get(word, word).lower()


@functools.lru_cache(1 << 16)
def is_headline_word(word: str) -> bool:
    return word in HEADLINE_WORDS or lemma(word) in HEADLINE_WORDS


@functools.lru_cache(1 << 16)
def is_plain_word(word: str) -> bool:
    """Whether a lower-case word is English, and not also a name as "china" and "shell" are."""
    if word in _ALSO_NAMES:
        return False
    base = _dictionary().get(word)
    return base is not None and base.islower() and _dictionary().get(word.capitalize(), base).islower()


def is_word(word: str) -> bool:
    return word in _dictionary()


def present_tense(base: str) -> str:
    if base.endswith("y") and base[-2:-1] not in "aeiou":
        return base[:-1] + "ies"
    return base + ("es" if base.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")
