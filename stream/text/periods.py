"""Which quarter or year a report, a sentence or a figure speaks of."""

import re
from collections import Counter

_QUARTER = re.compile(r"\b(?:(first|second|third|fourth)[ -](?:fiscal )?quarter|q([1-4]))\b", re.IGNORECASE)
_PERIOD = re.compile(
    rf"(?:{_QUARTER.pattern}|\bquarter(?:ly)?\b|\bqtrly\b)(?: of)?(?: fiscal)?(?: year)?(?: 20\d\d)?"
    r"|\b(?P<year>full.year|fiscal (?:year|20\d\d)|fy\b|annual\b|(?<=for the )year\b(?!.ago)|20\d\d\b)",
    re.IGNORECASE,
)
_LEADS_TO_A_PERIOD = re.compile(r"(?: per(?: [a-z]+){0,2} share)? (?:for|in)(?: the| our)? ")
_NUMBERS = {"first": "1", "second": "2", "third": "3", "fourth": "4"}
_SAMPLE = 12_000
_A_YEAR_BEFORE = re.compile(r"(?i)year.(?:over|on).year|(?:last|prior|previous).(?:fiscal )?year|year.(?:ago|earlier)")
_FORECAST = re.compile(r"(?i)\b(?:expect(?!ation)|guidance|outlook|anticipat|forecast|will\b|range\b)|\.\d\d to \$")
_ANOTHER_TIME = re.compile(
    r"(?i)\b(?:year|quarters|annual|fiscal|fy|half|months?\b|20\d\d"
    r"|(?:next|last|prior|previous|coming|current) quarter)"
)
_COMPARISON = re.compile(r"\b(?:compared|versus|vs|from|than|over|since|into)\b.*")
_SENTENCE_END = re.compile(r"\n|\. ")
_FEW, _CLEAR_SHARE = 3, 0.7


def reported_quarter(body: str) -> str | None:
    """The one that the opening names far more often than any other, leaving forecasts and comparisons aside."""
    told = (sentence for sentence in _SENTENCE_END.split(body[:_SAMPLE]) if not _FORECAST.search(sentence))
    named = Counter(_name(found) for sentence in told for found in _QUARTER.finditer(_COMPARISON.sub("", sentence)))
    return next((name for name, count in named.items() if count > max(_FEW, _CLEAR_SHARE * named.total())), None)


def with_quarter(sentence: str, reported: str | None) -> str:
    """As in "Q3 quarter: Sales rose 4%.", unless the sentence may speak of a year or of what is to come."""
    if named := set(map(_name, _QUARTER.finditer(_COMPARISON.sub("", sentence)))):
        return f"{named.pop()} quarter: {sentence}" if len(named) == 1 else sentence
    is_unsure = _FORECAST.search(sentence) or _ANOTHER_TIME.search(_A_YEAR_BEFORE.sub("", sentence))
    return f"{reported} quarter: {sentence}" if reported and not is_unsure else sentence


def period_at(text: str, start: int, end: int) -> str | None:
    """ "year", or a quarter such as "Q3", for the figure there: named just after it, or else last before it."""
    after = _LEADS_TO_A_PERIOD.match(text, end)
    named = [*_PERIOD.finditer(text, 0, start), *filter(None, [after and _PERIOD.match(text, after.end())])]
    if not named:
        return None
    quarters = [_name(found) for found in named if found[1] or found[2]]
    return "year" if named[-1]["year"] else quarters[-1] if quarters else None


def _name(found: re.Match[str]) -> str:
    return f"Q{found[2] or _NUMBERS[found[1].lower()]}"
