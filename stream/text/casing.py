"""Gives text in capitals the case that its story would have written it in."""

import re

from .facts.lexicon import FUNCTION_WORDS, is_headline_word, is_plain_word, is_word

_WORD = re.compile(r"\w+(?:\.\w+)*")
_OPENING = re.compile(r"(?:(?<=\n)|(?<=[a-z]{2}\. ))[A-Z][a-z]+ [a-z]")
_SHORT_FORMS = frozenset("dlr dlrs pct mln bln cts stg qtr qtly qtrly govt intl shr shrs mth mths yr pfd vs".split())
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")


def restore_case(headline: str, body: str) -> str:
    """Each word as the story spells it: next to the same neighbour if it can, since "Oil" may also be in a name."""
    told: list[str] = _WORD.findall(body)
    places: dict[str, list[int]] = {}
    for place, found in enumerate(_WORD.finditer(body)):
        only_opens_a_sentence = _OPENING.match(body, found.start()) and is_plain_word(found[0].lower())
        if not only_opens_a_sentence:
            places.setdefault(found[0].upper(), []).append(place)
    words: list[str] = _WORD.findall(headline)
    initials = "".join(word[0] if word.istitle() else " " for word in told if word not in FUNCTION_WORDS)

    def spelling(index: int) -> str:
        word = words[index]
        if word.lower() in FUNCTION_WORDS and word != "MAY":
            return word.lower()
        if word not in places:
            return word if len(word) > 2 and word in initials else _usual_spelling(word)
        for place in places[word]:
            neighbours = [(index + step, place + step) for step in (-1, 1)]
            if any(
                0 <= ours < len(words) and 0 <= theirs < len(told) and words[ours] == told[theirs].upper()
                for ours, theirs in neighbours
            ):
                return told[place]
        forms = [told[place] for place in places[word]]
        return word.lower() if index and word.lower() in forms else forms[0]

    spellings = map(spelling, range(len(words)))
    text = _WORD.sub(lambda _: next(spellings), headline)
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def _usual_spelling(word: str) -> str:
    lower = word.lower()
    if lower in ("us", "un"):
        return word
    if lower in _SHORT_FORMS or _ORDINAL.fullmatch(lower):
        return lower
    if is_headline_word(lower) or is_plain_word(lower):
        return lower
    return next(filter(is_word, (word, word.capitalize(), lower)), word)
