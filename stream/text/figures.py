"""Finds the figures in a text. The fact check and a record's `figures` both rest on this one parser."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from . import units

Kind = Literal["amount", "date", "ordinal", "ratio", "garbled"]


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    kind: Kind
    digits: float
    """The number as written, before any scale."""
    decimals: int = 0
    power: int = 0
    """The scale as a power of ten: 6 for millions, -2 for cents."""
    unit: str | None = None
    borrowed_from: int = -1
    """Where the later figure starts that gave this one its scale or unit."""

    @property
    def value(self) -> float:
        return float(f"{self.digits:f}e{self.power}" if self.decimals <= 6 else self.digits * 10.0**self.power)


def _any_of(spellings: Iterable[str]) -> str:
    """An alternation nested by shared beginnings, which `re` tries many times faster than a flat one."""
    tails: dict[str, list[str]] = {}
    for spelling in sorted(spellings):
        tails.setdefault(spelling[:1], []).append(spelling[1:])
    branches = [("[ -]" if head == " " else re.escape(head)) + _any_of(rest) for head, rest in tails.items() if head]
    return f"(?:{'|'.join(branches)}){'?' if '' in tails else ''}" if branches else ""


_UNITS = units.CURRENCIES | units.HUNDREDTHS | units.RATES | units.MEASURES | units.DURATIONS
_SMALL_WORD = _any_of(word for word, value in units.NUMBER_WORDS.items() if 0 < value < 10)
_FILLER = "(?:(?:common|ordinary|new|more|additional|preferred|treasury|short|long|troy|of its|class [ab]) ){0,2}"

_ANY_WORD = _any_of(units.NUMBER_WORDS)
_BIG = r"(?:thousand|[mb]illion|trillion|mln|bln)\b"
_WORD_VALUES = units.NUMBER_WORDS | {"a": 1}
_EXACT = 6  # The decimals of a fraction, which is no rounding of anything.
_FRACTIONS = {"¼": 0.25, "½": 0.5, "¾": 0.75, "⅛": 0.125, "⅜": 0.375, "⅝": 0.625, "⅞": 0.875}
_PART = (
    rf"(?:half|(?:a|one|three)[ -](?:quarters?|half)(?: of)?)(?: a)?[ -](?={_BIG}|(?:percentage[ -])?point|percent|pct)"
)

# Matched against lower-cased text, from where `_next_number` finds one.
_DIGIT = r"[\d¼½¾⅛⅜⅝⅞]"
_NUMBER_WORD = rf"q[1-4]\b|{_any_of([*units.NUMBER_WORDS, *units.ORDINAL_WORDS])}\b|a(?= (?:{_BIG}|hundred))|{_PART}"
_NUMBER_HERE = re.compile(rf"({_DIGIT}|\b(?:{_NUMBER_WORD}))")
# Starting with a set of characters lets `re` skip the letters, which halves the time.
_NUMBER_AHEAD = re.compile(rf"[^a-z](?:(?<={_DIGIT})|(?=[aefhnoqstz])\b({_NUMBER_WORD}))")
# A footnote's mark would hide the scale of "$4 million¹", and "5 x 10⁶" is neither 5 nor 10. "100 m²" is an area.
_RAISED = re.compile(r"(?:(?<![\d.])[\d.]{1,12} ?[x×] ?10⁻?)?[⁰¹²³⁴-⁹]++")  # noqa: RUF001
_METRES = re.compile(r"(?<![$£€¥\d.,])[\d.,]++ ?m$")
_SIGN = re.compile(rf"(?:(?<![a-z]){_any_of(units.CURRENCY_SIGNS)}|[$£€¥])(?: |\()?$")
_ORDINAL = re.compile(
    rf"(?:(?P<digits>\d{{1,4}})(?:st|nd|rd|th)|(?P<word>{_any_of(units.ORDINAL_WORDS)}))"
    r"(?:[ -](?:fiscal )?(?P<period>quarter|qtr|half))?\b|(?:q(?P<quarter>[1-4])|(?P<quarter_first>[1-4])q)\b"
)
_AMOUNT = re.compile(
    r"(?:(?P<whole>\d{1,3}[ -])?(?P<above>\d\d?)/(?P<below>2|3|4|8|10|16|32|64)(?![\d/])"
    r"|(?P<integer>\d{1,3} ?)?(?P<glyph>[¼½¾⅛⅜⅝⅞])"
    r"|(?P<number>\d(?:[.,:]?\d)*+)"
    rf"|(?P<part>{_PART})"
    rf"|(?P<words>(?:{_ANY_WORD}|a) hundred(?:(?: and)? {_ANY_WORD}(?:[ -]{_SMALL_WORD})?)?\b"
    rf"|{_any_of(units.TENS)}[ -]{_SMALL_WORD}\b|[a-z]++))"
    r"(?P<and_half>[ -]and[ -]a[ -]half)?(?P<closing>\))?"
    rf"(?:[ -]for[ -](?P<per>\d{{1,3}}|{_ANY_WORD})\b(?![.,]\d)"
    rf"|(?:[ -]?(?P<scale>{_any_of(units.SCALES)})\b)?(?:[ -]?{_FILLER}(?P<unit>{_any_of(_UNITS)})(?![a-z0-9]))?)"
)
_WELL_FORMED = re.compile(r"(?:\d{1,3}(?:,\d{3}){1,6}|\d\d?(?:,\d\d){1,4},\d{3}|\d{1,20})(?:\.\d{1,12})?")
_LEADS_RANGE = frozenset(["-", "–", " to ", " and ", " or ", "-to-", " - "])
_COMPARES = re.compile(r",? (?:from|to|vs\.?|against|and|compared (?:with|to))(?: [a-z]+){0,2} |-")


def find_figures(text: str, most: int = 1000) -> list[Mention]:
    lower = text.lower() if text.isascii() else _RAISED.sub(_blank, "".join(letter.lower()[0] for letter in text))
    found: list[Mention] = []
    position = 0
    while len(found) <= most and (number := _next_number(lower, position)):
        mention = _read(lower, number[0])
        if mention is None:
            position = _skip_code(lower, number[1])
            continue
        if found and mention.kind == "amount" == found[-1].kind and mention.start - found[-1].end < 32:
            _share_unit(found[-1], mention, lower)
        found.append(mention)
        position = mention.end
    return found[:most]  # One more was read, which may have completed the last.


def _blank(raised: re.Match[str]) -> str:
    is_area = raised[0] in "²³" and _METRES.search(raised.string, max(0, raised.start() - 24), raised.start())
    return raised[0] if is_area else "*" * len(raised[0])


def _next_number(text: str, position: int) -> tuple[int, int] | None:
    found = _NUMBER_HERE.match(text, position) or _NUMBER_AHEAD.search(text, position)
    return found.span(found.lastindex or 0) if found else None


def _skip_code(text: str, position: int) -> int:
    while text[position : position + 1].isalnum():
        position += 1
    return position


def _read(text: str, start: int) -> Mention | None:
    """None for digits that are part of a code, such as G-7, B737 or 601398.SS."""
    if ordinal := _ORDINAL.match(text, start):
        digits = ordinal["digits"] or ordinal["quarter"] or ordinal["quarter_first"]
        period = (
            "half"
            if ordinal["period"] == "half"
            else "quarter"
            if ordinal.lastgroup not in ("digits", "word")
            else None
        )
        rank = int(digits) if digits else units.ORDINAL_WORDS[ordinal["word"]]
        return Mention(
            start, ordinal.end(), "date" if _by_month(text, start, ordinal.end()) else "ordinal", rank, unit=period
        )
    match = _AMOUNT.match(text, start)
    if match is None:
        return None
    before = text[max(0, start - 8) : start]
    bare_point = before[-1:] == "." and match["number"] is not None and before[-2:-1] in ("", " ", "$", "(", "-")
    sign = _SIGN.search(before[:-1] if bare_point else before) if before[-1:] != " " or not match["words"] else None
    in_brackets = bool(sign and match["closing"] and before.endswith("("))  # An accountant's minus.
    if match["closing"] and not in_brackets:
        match = _AMOUNT.match(text, start, match.start("closing")) or match
    if not sign and text[start].isdigit() and _is_code(before, text[match.end() : match.end() + 3], match):
        return None
    mention = Mention(start - bare_point - (len(sign[0]) if sign else 0), match.end(), "amount", 0)
    _read_number(mention, match, bare_point)
    if per := match["per"]:
        mention.kind, mention.unit = "ratio", f"for {units.NUMBER_WORDS.get(per, per)}"
        return mention
    _read_unit(mention, match, sign[0].rstrip(" (") if sign else None)
    if not (mention.unit or mention.power) and mention.kind == "amount" and _is_date(text, mention):
        mention.kind = "date"
    elif in_brackets:
        mention.digits = -mention.digits
    elif _is_negative(text, mention.start):
        mention.digits, mention.start = -mention.digits, mention.start - (6 if text[mention.start - 1] == " " else 1)
    return mention


def _is_code(before: str, after: str, match: re.Match[str]) -> bool:
    if before[-1:].isalpha() or after[:1].isalpha() or (after[:1] == "." and after[1:].isalpha() and len(after) == 3):
        return True
    is_bare = not (match["unit"] or match["scale"])
    return before[-1:] == "-" and before[-2:-1].isalpha() and is_bare and len(match[0]) < 4


def _read_number(mention: Mention, match: re.Match[str], bare_point: bool) -> None:
    if number := match["number"]:
        number = f"0.{number}" if bare_point else number
        if _WELL_FORMED.fullmatch(number):
            mention.digits, mention.decimals = float(number.replace(",", "")), len(number.partition(".")[2])
        else:
            mention.kind = "garbled"
    elif words := match["words"]:
        for word in words.replace("-", " ").split():
            mention.digits = mention.digits * 100 if word == "hundred" else mention.digits + _WORD_VALUES.get(word, 0)
    else:
        mention.decimals = _EXACT
        if part := match["part"]:
            mention.digits = 0.5 if "half" in part else 0.75 if "three" in part else 0.25
        elif glyph := match["glyph"]:
            mention.digits = int(match["integer"] or 0) + _FRACTIONS[glyph]
        else:
            mention.digits = int((match["whole"] or "0 ")[:-1]) + int(match["above"]) / int(match["below"])
    if match["and_half"]:
        mention.digits, mention.decimals = mention.digits + 0.5, _EXACT


def _read_unit(mention: Mention, match: re.Match[str], sign: str | None) -> None:
    mention.power = units.SCALES.get(match["scale"], 0)
    spelling = match["unit"] and match["unit"].replace("-", " ")
    if sign is None or (sign == "$" and spelling in units.CURRENCIES):  # "$5 million Canadian dollars"
        mention.unit = _UNITS.get(spelling)
        mention.power -= 2 * (spelling in units.HUNDREDTHS)
    else:
        mention.unit = units.CURRENCY_SIGNS[sign]
        if spelling and spelling not in units.CURRENCIES:  # The shares of "$5 million shares" are no unit.
            mention.end = match.start() + len(match.string[match.start() : match.start("unit")].rstrip(" -"))


def _is_negative(text: str, start: int) -> bool:
    if text[max(0, start - 6) : start] == "minus ":
        return True
    return start > 0 and text[start - 1] in "-−" and (start == 1 or text[start - 2] in " (")


def _is_date(text: str, mention: Mention) -> bool:
    if mention.decimals or "," in text[mention.start : mention.end]:
        return False
    if 1900 <= mention.digits <= 2100 or (
        text[max(0, mention.start - 5) : mention.start].rstrip("/-").isdigit()
        and (text[mention.start - 1] in "/-" and text[mention.start - 5 : mention.start - 3] in ("19", "20"))
    ):
        return True
    return mention.digits <= 31 and _by_month(text, mention.start, mention.end)


def _by_month(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 14) : start].rstrip("0123456789-/").split()
    after = text[end : end + 11].split()
    return bool(before and before[-1].rstrip(".") in units.MONTHS) or bool(
        after and after[0].rstrip(".,") in units.MONTHS and after[0] != "may"
    )


def _share_unit(first: Mention, second: Mention, text: str) -> None:
    """Completes "4 to 5 mln dlrs" and "31 mln tonnes from 33 mln", which name a scale or a unit only once."""
    between = text[first.end : second.start]
    if (
        between in _LEADS_RANGE
        and not first.power
        and (second.power or not first.unit)
        and (first.unit in (None, second.unit) or second.unit is None)
    ):
        # "500,000 to 1.2 mln" and "rose 5 to 600 mln" are no ranges of millions.
        if 0 < abs(first.digits) <= abs(second.digits) < 10 * abs(first.digits):
            first.power, first.unit, first.borrowed_from = second.power, first.unit or second.unit, second.start
        elif abs(first.digits) >= 1000:
            first.unit, first.borrowed_from = first.unit or second.unit, second.start
    # In "rose 12 pct to 121.5" the second is a level, and no percentage.
    is_level = between == " to " and first.unit in units.RATES.values()
    if (
        second.unit is None
        and _COMPARES.fullmatch(between)
        and (first.power > 0) == (second.power > 0)
        and not is_level
    ):
        second.unit, second.power = first.unit, min(first.power, 0) or second.power
    elif (
        first.unit is None
        and first.power > 0
        and second.power > 0
        and (between == " of its " or _COMPARES.fullmatch(between))
    ):
        first.unit, first.borrowed_from = second.unit, second.start
