"""Every figure in a headline is one of its story's, in value, scale, currency and unit."""

import itertools
import math
import re
from collections.abc import Iterator

from ..figures import Mention
from ..units import DURATION_UNITS, MEASURES, MONEY, NUMBER_WORDS, ORDINAL_WORDS, unit_agrees
from .passage import Passage

_VAGUE_AMOUNTS = frozenset("hundreds thousands millions billions trillions dozens dozen half".split())
_NUMBER_WORDS = frozenset(
    [*NUMBER_WORDS, *ORDINAL_WORDS, "hundred", "thousand", "million", "billion", "trillion", "half", "point"]
)
_DIGIT = re.compile(r"[\d¼½¾⅛⅜⅝⅞]")
_DROPPABLE_UNITS = frozenset(MEASURES.values()) - {"bpd"}
_ONE_DIGIT_TOLERANCE = 0.025  # 4.1 may become 4, but 7.75% not 8%.

_OUT_OF = re.compile(r",? (?:[a-z]+,? ){0,2}(?:out of|of (?:its|the|their))(?: [a-z]+){0,3} ")
_ROLE = re.compile(
    r"\b(?:(?P<ceiling>up to|as (?:much|many|high) as|maximum)|(?P<level>(?<!rights )to)"
    r"|(?P<previous>(?<!range )(?<!ranges )from|vs\.?|versus|against|compared (?:with|to)|after)"
    r"|(?P<change>by|up|down|rises?|rose|falls?|fell|gains|gained|drops|dropped|jumps|jumped|climbs|climbed))"
    r"(?: (?:an?|about|around|revised|record|loss|profit|of|provisional|preliminary|adjusted|seasonally"
    r"|nearly|almost|real))* $",
    re.IGNORECASE,
)


def unsupported_figure(headline: Passage, story: Passage) -> str | None:
    if invented := (_VAGUE_AMOUNTS & headline.vocabulary) - story.vocabulary:
        return min(invented)
    if _NUMBER_WORDS.isdisjoint(headline.vocabulary) and not _DIGIT.search(headline.text):
        return None
    for stated in headline.figures:
        if not any(sources_of(headline, stated, story)):
            return headline.spelling(stated)
    return None


def sources_of(headline: Passage, stated: Mention, story: Passage) -> Iterator[Mention]:
    """The story's figures that a headline's may stand for."""
    return (source for source in story.figures if _agrees(headline, stated, story, source))


def with_story_amounts(headline: Passage, story: Passage) -> str:
    """Puts the story's own words for money in place of an amount that has its digits but not its scale or currency."""
    text = headline.text
    for stated in reversed(headline.figures):
        if stated.kind != "amount" or not (stated.power or stated.unit in MONEY):
            continue
        same_digits = [source for source in story.figures if source.digits == stated.digits]
        if len(same_digits) == 1 and (source := same_digits[0]).unit in MONEY:
            text = text[: stated.start] + story.spelling(source) + text[stated.end :]
    return text


def _agrees(headline: Passage, stated: Mention, story: Passage, source: Mention) -> bool:
    if "garbled" in (stated.kind, source.kind):
        return headline.spelling(stated).lower() == story.spelling(source).lower()
    if stated.kind != "amount" or source.kind != "amount":
        if stated.kind == "ordinal" == source.kind and stated.unit is None:
            return stated.digits == source.digits
        plain_numbers = {stated.kind, source.kind} == {"amount", "date"} and stated.digits > 31
        return (stated.kind == source.kind or plain_numbers) and (stated.value, stated.unit) == (
            source.value,
            source.unit,
        )
    # "Buys 50,000 wheat" is clumsy; "sells 750 million bonds" for euros' worth is wrong.
    if not (unit_agrees(stated.unit, source.unit) or (stated.unit is None and source.unit in _DROPPABLE_UNITS)):
        return False
    if not (math.isclose(stated.value, source.value) or _is_honest_rounding(stated, source)):
        return False
    if _is_range_end(story, source) and not _is_range_end(headline, stated):
        return False
    stated_role, role = _role(headline, stated), _role(story, source)
    if {stated_role, role} & {"ceiling", "whole"}:
        return stated_role == role
    if stated_role is None and role == "previous":  # Last year's figure must not pass as this year's.
        return not any(other.start < source.start and other.unit == source.unit for other in story.figures)
    return stated_role is None or role in (None, stated_role)


def _is_honest_rounding(stated: Mention, source: Mention) -> bool:
    if source.unit in DURATION_UNITS or (source.unit is None and abs(source.value) < 1000 and not source.decimals):
        return False  # 39 dead are not 40.
    written = str(round(abs(stated.digits) * 10**stated.decimals))
    error, last_place = abs(stated.value - source.value), 10.0 ** (stated.power - stated.decimals)
    if len(written) > 1 and error <= last_place * 0.500001:
        return True
    kept = written if stated.decimals else written.rstrip("0")
    if error > last_place * 10 ** (len(written) - len(kept)) * 0.500001:
        return False
    return error <= abs(source.value) * _ONE_DIGIT_TOLERANCE


def _is_range_end(passage: Passage, figure: Mention) -> bool:
    """Either number of "between 4 and 5 pct" or "4 to 5 mln", but not of "from 4 to 5" or "rose 4 to 5"."""
    for low, high in itertools.pairwise(passage.figures):
        if (figure is low or figure is high) and low.unit == high.unit and low.value < high.value < 3 * low.value:
            joint, before = passage.text[low.end : high.start].lower(), passage.text[: low.start].lower()
            if (joint in ("-", " to ") and _role(passage, low) not in ("previous", "change")) or (
                joint == " and " and before.endswith("between ")
            ):
                return True
    return False


def _role(passage: Passage, figure: Mention) -> str | None:
    """Tells the 11 from the 22 in "cut to 11 cents from 22 cents", and "rose 5%" from "rose to 5%"."""
    parts = (other for other in passage.figures if other.kind == "amount" and other.end < figure.start)
    if any(_OUT_OF.fullmatch(passage.text, part.end, figure.start) for part in parts):
        return "whole"  # The 30 of "three mln of its 30 mln shares".
    found = _ROLE.search(passage.text, max(0, figure.start - 36), figure.start)
    return found and found.lastgroup
