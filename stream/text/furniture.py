"""What a wire puts around a story, and the body does without: bylines, the dateline, credits and the sign-off."""

import re

from .paragraphs import STOPS, Paragraph

_LONGEST_BYLINE = 120
_MOST_PARAGRAPHS_ABOVE_THE_LEAD = 30
_MOST_SENTENCES_ABOVE_THE_LEAD = 3

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATE = rf"(?i:{_MONTH} \d\d?|\d\d? {_MONTH})(?:,? \d{{4}})?"
_PLACE = r"[A-ZÀ-Þ][A-ZÀ-Þ.'/&-]{1,60}+(?:(?:,| and| &)? [A-ZÀ-Þ][\w.'/-]{0,60}+){0,7}"
_ANY_PLACE = r"[A-ZÀ-Þ][\w.'/&-]{1,60}+(?:(?:,| and| &)? [A-ZÀ-Þ][\w.'/-]{0,60}+){0,7}"
_AGENCY = (
    r"(?:\((?i:(?:Thomson )?Reuters?(?: Breakingviews)?|AP|AFP|dpa(?:-AFX)?|UPI|CNN|Xinhua|Kyodo|Bloomberg|Dow Jones"
    r"|MarketWatch|Alliance News|GLOBE ?NEWSWIRE|BUSINESS ?WIRE|Marketwired?|ACCESSWIRE)\)"
    r"|/ ?(?:PRNews|CNW)[\w -]{0,30}/)"
)
_OTHER_AGENCY = r"\((?!Correct|Update|Refile|Recast|Repeat|Adds)(?:[A-Z][a-z]{2,20} ?){1,3}\)"
_DASH = r" ?(?:--?|[–—]) ?"
_DATELINE = re.compile(
    rf"(?:{_ANY_PLACE},? ?)?(?:{_DASH})?(?:{_DATE} ?)?(?P<agency>{_AGENCY})(?:{_DASH}|$)"
    rf"|{_PLACE}, {_DATE}(?: --? | ?[–—] ?)(?!\d\d?\b[ ,])"
    rf"|\({_ANY_PLACE}(?:,| [-–—]) {_DATE}\)(?:{_DASH}| )"
    rf"|(?:{_PLACE},? (?:{_DATE} )?)?{_OTHER_AGENCY}{_DASH}(?=[A-Z\"“])"
)
_ADVISORY_BEFORE = re.compile(r"(\([^()]{8,400}\)|\[[^\[\]]{8,400}\]) (?=[A-Z(])")
_NAME = r"(?:[A-ZÀ-Þ][\w.'’-]*+|and|de|van|von|der|al)"
_BYLINE = rf"(?:By|BY|by):? (?!{_MONTH}\b){_NAME}(?:,? {_NAME}){{1,9}}(?<![a-z]\.)"
_BYLINE_OR_DATE = re.compile(rf"{_BYLINE}|(?:[A-Z][a-z]+day, )?{_DATE}")
_CREDIT = r"\(+(?:(?:additional )?reporting|writing|editing|compiled) by "
_SIGN_OFF = re.compile(rf"(?i)(?:reuters?|ends?|more|###|-30-)\W{{0,3}}|{_CREDIT}[^()]*+\)*")
_TRAILING_SIGN_OFF = re.compile(rf" (?<=[.\"”] )(?:[Rr]euter|REUTERS?|(?i:{_CREDIT})[^()]*+\)+)$")


def is_byline_or_date(line: str) -> bool:
    return len(line) < _LONGEST_BYLINE and bool(_BYLINE_OR_DATE.fullmatch(line))


def is_sign_off(line: str) -> bool:
    return bool(_SIGN_OFF.fullmatch(line))


def starts_with_dateline(line: str) -> bool:
    return bool(_DATELINE.match(line))


def without_furniture(paragraphs: list[Paragraph]) -> list[Paragraph]:
    paragraphs = _without_opening(paragraphs)
    while paragraphs and is_sign_off(paragraphs[-1].text):
        paragraphs.pop()
    last = paragraphs[-1].text if paragraphs else ""
    if last.endswith(("r", "R", "S", ")")) and (sign_off := _TRAILING_SIGN_OFF.search(last, max(0, len(last) - 300))):
        paragraphs[-1].text = last[: sign_off.start()]
    return paragraphs


def _without_opening(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Headings, bullets and advisories may stand above the dateline, and stay."""
    above: list[Paragraph] = []
    sentences = looked_at = 0
    for looked_at, paragraph in enumerate(paragraphs[:_MOST_PARAGRAPHS_ABOVE_THE_LEAD], 1):
        text = paragraph.text
        if not sentences and is_byline_or_date(text) and looked_at < len(paragraphs):
            continue
        advisory = _ADVISORY_BEFORE.match(text) if text[0] in "([" and not _DATELINE.match(text) else None
        if advisory and (not sentences or _DATELINE.match(text, advisory.end())):
            above.append(Paragraph(advisory[1], "aside"))
            paragraph.text = text = text[advisory.end() :]
        may_be_dated = ")" in text or "/" in text or (not sentences and text[:2].isupper())
        dateline = _DATELINE.match(text) if may_be_dated else None
        if dateline and (dateline["agency"] or not sentences):
            for earlier in above:
                if earlier.role == "prose" and not earlier.text.endswith(STOPS):
                    earlier.role = "label"
            paragraph.text = text[dateline.end() :]
            above += [paragraph] if paragraph.text else []
            break
        above.append(paragraph)
        sentences += paragraph.role == "prose" and text[0].isalnum() and text.endswith(STOPS)
        if sentences == _MOST_SENTENCES_ABOVE_THE_LEAD:
            break
    return above + paragraphs[looked_at:]
