"""An amount in a rewritten sentence measures what it does in the source: sales are not income, nor is a loss.

A sentence of results holds many amounts, so it is not enough that the source has this one somewhere.
"""

import itertools
import re
from typing import NamedTuple

from ..figures import Mention
from ..periods import period_at
from ..units import MONEY
from .amounts import sources_of
from .passage import Passage

_UNITS = {*MONEY, "%"}
_MEASURES = {
    "sales": "revenues?|sales|turnover",
    "earnings": "earnings|income|eps|profits?|earned",
    "loss": "loss(?:es)?|lost",
    "ffo": "ffo|funds from operations",
    "affo": "affo",
    "ebitda": "ebitda[a-z]*",
    "ebit": "ebit",
    "dividend": "dividends?|distributions?",
    "cash": "cash|liquidity",
    "spending": "capex|capital (?:expenditures?|spending|investments?)",
    "buyback": "repurchas[a-z]+|buybacks?",
    "orders": "backlog|orders|bookings",
    "debt": "debt|borrowings",
    "book_value": "book value|net asset value",
    "margin": "margins?",
    "item": "charges?|costs?|expenses?|savings|impacts?|impacted|benefits?|benefited|detriment|headwinds?|gains?",
}
_MEASURE = re.compile("|".join(rf"\b(?P<{name}>{words})\b" for name, words in _MEASURES.items()))
_PER_SHARE = r"(?: per(?: [a-z]+){0,2} share)?"
_QUALIFIER = r"(?!(?:and|or|on|to|from|for|as|with|versus|vs|compared|was|were|is|[a-z]+ing)\b)[a-z-]+"
_NAMED_AFTER = re.compile(rf"{_PER_SHARE}(?: of| in)?(?: {_QUALIFIER}){{0,2}}? (?:{_MEASURE.pattern})")
"""As in "$4 million of adjusted income"."""
_BASIS = re.compile(
    r"\b(?:(?P<adjusted>adjust|non.gaap|exclud|normali[sz]ed|underlying|comparable|core\b|ongoing|economic"
    r"|pro.forma|before special)|gaap|as reported|reported basis)"
)
_BASIS_AFTER = re.compile(rf"{_PER_SHARE}(?: from continuing operations)?,? (?:as|on an?|(?=exclud)) ?")
_OPENS_WITH_BASIS = re.compile(r"(?:q\d quarter: )?(?:excluding|(?:after )?adjust(?:ing|ed) for|on an? [a-z -]+ basis)")
_CHANGE = re.compile(
    r"\b(?:by|up|down|rose|fell|grew|(?:in|de)crease(?:d| of)|decline(?:d| of))(?: about| approximately)? $"
)
_CHANGE_AFTER = re.compile(rf"{_PER_SHARE} (?:higher|lower|better|worse|above|below)\b")
_EFFECT = re.compile(r"\b(?:contribution|impacted|benefited|reduced|hurt|helped|boosted)\b(?!.* to $)")
_SUPERSEDED = re.compile(
    r"\b(?:prior|previous|original) (?:[a-z-]+ ){0,3}(?:outlook|guidance|range|forecast)\b[^$£€¥,]*$"
)
_COMPARED = re.compile(r"\b(?:compare[ds]|versus|vs|against)\b(?!.*(?:, and|;|, while|, but) )(?!(?:[^,$]*,))")
_OPENS_IN_THE_PAST = re.compile(
    r"(?:q\d quarter: )?(?:previously|(?:and )?for comparison"
    r"|(?:(?:in|for) )?(?:the )?(?:comparable )?(?:last|prior|previous|a).(?:year|quarter)\b)"
)
_FORECAST = re.compile(
    r"\b(?:sees|expect(?!ations)|guid|outlook|anticipat|forecast|project|estimat|target|will\b|should|plan|reaffirm|range\b)"
)
_RANGE_JOINT = re.compile(rf"{_PER_SHARE}(?: ?[-–] ?| to | and )")
_NO_RANGE = re.compile(r"(?:(?<!range )(?<!ranges )\bfrom|\b(?:by|up|down|rose|fell|grew|(?:in|de)creased|declined)) $")
_BETWEEN = re.compile(r"\b(?:between|range of|from) $")


class _Meaning(NamedTuple):
    measure: str | None
    period: str | None
    adjusted: bool
    change: bool
    compared: bool
    forecast: bool
    in_range: bool


def mismeasured_figure(rewrite: Passage, source: Passage) -> str | None:
    for stated in rewrite.figures:
        if stated.unit in _UNITS:
            ours, agree = _meaning(rewrite, stated), _agree if stated.unit in MONEY else _measure_alike
            if not any(agree(ours, _meaning(source, told)) for told in sources_of(rewrite, stated, source)):
                return rewrite.spelling(stated)
    ranges = {(low.value, high.value) for low, high in _ranges(source)}
    for low, high in _ranges(rewrite):
        if (low.value, high.value) not in ranges:
            return rewrite.spelling(low)
    return None


def _measure_alike(ours: _Meaning, theirs: _Meaning) -> bool:
    same_time = ours.period in (None, theirs.period) or (ours.period, theirs.period) == ("year", None)
    same_mood = ours.forecast == theirs.forecast or (ours.forecast and theirs.in_range)
    return ours.measure in (None, theirs.measure) and same_time and same_mood


def _agree(ours: _Meaning, theirs: _Meaning) -> bool:
    has_basis = theirs.measure in ("earnings", "loss", "ffo", "ebitda")
    if has_basis and (ours.measure is None or ours.adjusted != theirs.adjusted):
        return False
    return _measure_alike(ours, theirs) and (ours.change, ours.compared) == (theirs.change, theirs.compared)


def _meaning(passage: Passage, figure: Mention) -> _Meaning:
    text = "".join(letter.lower()[0] for letter in passage.text)
    low, high = next((pair for pair in _ranges(passage) if any(one is figure for one in pair)), (figure, figure))
    before = text[: low.start]
    named = _NAMED_AFTER.match(text, high.end) or next(reversed([*_MEASURE.finditer(before)]), None)
    # The words that qualify a measure stand between the figure before it and its own.
    place = min(named.start(), low.start) if named else 0
    clause = max((other.end for other in passage.figures if other.end <= place and other.unit in MONEY), default=0)
    bases = [*_BASIS.finditer(text, clause, max(low.start, named.end() if named else 0))]
    if not bases and _OPENS_WITH_BASIS.match(text):
        bases = [*_BASIS.finditer(before)]
    if (after := _BASIS_AFTER.match(text, high.end)) and (basis := _BASIS.match(text, after.end())):
        bases.append(basis)
    return _Meaning(
        named and named.lastgroup,
        period_at(text, low.start, high.end),
        bool(bases and bases[-1]["adjusted"]),
        bool(_CHANGE.search(before) or _EFFECT.search(before, clause) or _CHANGE_AFTER.match(text, high.end)),
        bool(_COMPARED.search(before) or _OPENS_IN_THE_PAST.match(before) or _SUPERSEDED.search(before)),
        bool(_FORECAST.search(before)),
        low is not high,
    )


def _ranges(passage: Passage) -> list[tuple[Mention, Mention]]:
    """Not "from $4 to $5", which tells of a change, unless it is "a range from"."""
    return [
        (low, high)
        for low, high in itertools.pairwise(passage.figures)
        if low.unit in _UNITS
        and high.unit == low.unit
        and _RANGE_JOINT.fullmatch(passage.text, low.end, high.start)
        and (low.unit == "%" or not _NO_RANGE.search(passage.text[: low.start].lower()))
        and (passage.text[low.end : high.start] != " and " or _BETWEEN.search(passage.text, 0, low.start))
    ]
