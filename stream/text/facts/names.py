"""Every name and ticker in a headline is in its story."""

import re

from ..tickers import find_tickers
from ..units import CURRENCIES, CURRENCY_SIGNS, DURATIONS, HUNDREDTHS, MEASURES, MONTHS, NUMBER_WORDS, RATES, SCALES
from .lexicon import FUNCTION_WORDS, is_headline_word, is_plain_word, is_word, lemma
from .passage import CLAUSE_END, Passage

_SAME = [
    group.split(",")
    for group in """us,usa,united_states,america,american uk,britain,british,united_kingdom
    eu,ec,europe,european france,french germany,german china,chinese japan,japanese spain,spanish italy,italian
    netherlands,dutch,holland switzerland,swiss sweden,swedish denmark,danish norway,norwegian finland,finnish
    poland,polish ireland,irish scotland,scottish wales,welsh england,english greece,greek turkey,turkish
    portugal,portuguese belgium,belgian canada,canadian mexico,mexican argentina,argentine peru,peruvian
    thailand,thai taiwan,taiwanese philippines,philippine,filipino ussr,soviet,soviets ukraine,ukrainian
    hungary,hungarian lebanon,lebanese afghanistan,afghan fed,federal_reserve ceo,chief_executive cfo,chief_financial
    ipo,public_offering gm,general_motors
    usda,agriculture_department qtr,quarter,qtly,qtrly,quarterly fy,fiscal,full_year,the_year
    eps,per_share,per_diluted_share ffo,funds_from_operations govt,government intl,international
    corp,corporation inc,incorporated co,company ltd,limited""".split()
] + [[month, month[:3], month[:4]] for month in MONTHS if len(month) > 4]
_ALIASES = {name: {other.replace("_", " ") for other in group} for group in _SAME for name in group}
_PEOPLE_ENDINGS = ("n", "an", "ean", "ian", "i", "ese", "ns", "ans", "ians", "is", "s")
_UNIT_WORDS = frozenset(
    [*SCALES, *CURRENCIES, *CURRENCY_SIGNS, *HUNDREDTHS, *RATES, *MEASURES, *DURATIONS, *NUMBER_WORDS]
)
_SMALL_WORDS = FUNCTION_WORDS | _UNIT_WORDS | {"after", "amid", "about", "against", "under"}
_CODE_IN_BRACKETS = re.compile(r"\(([A-Z]{1,5})\)")
_INITIALS = re.compile(r"\b[A-Z](?:\.[A-Z])+\b|\b[A-Z](?=\.)")
_NEW_RATING = re.compile(r" to ([A-D][A-Da-c]{0,2}-?\d?(?:-plus|-minus|[+-])?)(?![\w-])")
_UNITED_STATES = re.compile(r"\bU\.?S\b")


def unsupported_name(headline: Passage, story: Passage) -> str | None:
    if "(" in headline.text or "<" in headline.text or "$" in headline.text or ":" in headline.text:
        for code in find_tickers(headline.text) + _CODE_IN_BRACKETS.findall(headline.text):
            if not re.search(rf"(?<![\w.]){re.escape(code)}(?!\.?\w)", story.text):
                return code
    if "." in headline.text:  # "A.S." would otherwise pass as the word "as".
        for initials in _INITIALS.findall(headline.text):
            if initials not in story.text and not _is_in_story(initials.replace(".", "").lower(), story):
                return str(initials)
    for rating in _NEW_RATING.findall(headline.text):
        if f"from {rating}" in story.text and rating not in _NEW_RATING.findall(story.text):
            return str(rating)
    for word in sorted(headline.vocabulary - story.vocabulary):
        if not (word == CLAUSE_END or _is_everyday(word, headline) or _is_in_story(word, story)):
            if any(map(str.isdigit, word)):
                if word not in headline.figure_words and not _is_respelt_code(word, headline, story):
                    return word
            elif not _is_plain_here(word, headline):
                return word
    return None


def _is_everyday(word: str, headline: Passage) -> bool:
    if word == "us":
        return not _UNITED_STATES.search(headline.text)
    if word in _UNIT_WORDS and word in headline.figure_words:  # The check of figures answers for it.
        return True
    return word == "s" or (is_headline_word(word) and word not in ("fed", "un"))


def _is_in_story(word: str, story: Passage) -> bool:
    """In another form: Japan for Japanese, SEC for Securities and Exchange Commission."""
    if word in story.vocabulary and len(word) > 2:
        return True
    forms = {word + ending for ending in _PEOPLE_ENDINGS} | {word.removesuffix(ending) for ending in _PEOPLE_ENDINGS}
    if len(word) > 3 and any(len(form) > 3 for form in forms & story.vocabulary):
        return True
    spaced = f" {' '.join(story.words)} "
    if any(f" {alias} " in spaced for alias in _ALIASES.get(word, ())):
        return True
    if word in ("united", "states") and not _ALIASES["us"].isdisjoint(story.vocabulary):
        return True
    if 1 < len(word) < 6:
        capitals = [part[0] if part[0].isupper() else " " for part in story.text.split() if part not in FUNCTION_WORDS]
        if word.upper() in "".join(capitals):
            return True
    return len(word) > 2 and any(lemma(other) == lemma(word) for other in story.vocabulary if other[:2] == word[:2])


def _is_plain_here(word: str, headline: Passage) -> bool:
    """A capital marks a name, except in Title Case, where the dictionary must decide."""
    if re.search(rf"\b{re.escape(word)}\b", headline.text):
        return is_word(word)
    if word == headline.words[0]:
        return False  # The subject, which a story is bound to mention.
    in_title_case = not any(
        part.islower() and len(part) > 3 and part not in _SMALL_WORDS for part in headline.text.split()
    )
    return in_title_case and is_plain_word(word)


def _is_respelt_code(word: str, headline: Passage, story: Passage) -> bool:
    """G7 for G-7, or the reverse."""
    if word.isdigit():
        return headline.words[headline.words.index(word) - 1] + word in story.vocabulary
    return any(one + other == word for one, other in zip(story.words, story.words[1:], strict=False))
