"""Reduces a wire story's body to its own text, one paragraph a line."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u00ad\u200b\ufeff]")
_WIDEST_WRAP = 100

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATE = rf"(?i:{_MONTH} \d\d?|\d\d? {_MONTH})(?:,? \d{{4}})?"
_PLACE = r"[A-ZÀ-Þ][A-ZÀ-Þ.'/&-]++(?:(?:,| and| &)? [A-ZÀ-Þ][\w.'/-]*+){0,7}"
_AGENCY = r"(?:\((?i:Reuters?|AP|AFP|dpa|Bloomberg|Dow Jones|GLOBE NEWSWIRE|BUSINESS WIRE)\)|/(?:PRNews|CNW)[\w-]*/)"
_DASH = r" ?(?:--?|[–—]) ?"
_DATELINE = re.compile(
    rf"(?:{_PLACE},? ?)?(?:{_DASH})?(?:{_DATE} ?)?{_AGENCY}{_DASH}|{_PLACE}, {_DATE}(?: --? | ?[–—] ?)(?!\d\d?\b[ ,])"
)
_NAME = r"(?:[A-ZÀ-Þ][\w.'’-]*+|and|de|van|von|der|al)"
_BYLINE = re.compile(rf"\s*(?:By|BY|by) (?!{_MONTH}\b){_NAME}(?:,? {_NAME}){{1,9}}(?<![a-z]\.)\s*")
_DATE_ALONE = re.compile(rf"\s*(?:[A-Z][a-z]+day, )?{_DATE}\s*")
_SIGN_OFF = re.compile(
    r"(?i)(?:reuters?|ends?|more|###|-30-)\W{0,3}"
    r"|\(+(?:(?:additional )?reporting|writing|editing|compiled) by .*"
)
_TRAILING_SIGN_OFF = re.compile(r"(?<=[.\"]) (?:Reuter|REUTERS?|\((?:Additional r|R)eporting by [^()]*\))$")


def clean_line(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split())


def clean_body(body: str) -> str:
    """Joins hard wraps, and removes control characters, bylines, the dateline and the sign-off."""
    lines = _CONTROL.sub("", body).splitlines()
    first = 0
    while first < len(lines) - 1 and _is_preamble(lines[first]):
        first += 1
    while lines and (not lines[-1].strip() or (_SIGN_OFF.fullmatch(lines[-1].strip()) and _stands_alone(lines))):
        lines.pop()
    paragraphs = _paragraphs(lines[first:])
    while paragraphs and _SIGN_OFF.fullmatch(paragraphs[-1]):
        paragraphs.pop()
    if not paragraphs:
        return ""
    if dateline := _DATELINE.match(paragraphs[0]):
        paragraphs[0] = paragraphs[0][dateline.end() :]
    if sign_off := _TRAILING_SIGN_OFF.search(paragraphs[-1], max(0, len(paragraphs[-1]) - 200)):
        paragraphs[-1] = paragraphs[-1][: sign_off.start()]
    return "\n".join(paragraphs).strip()


def _is_preamble(line: str) -> bool:
    return not line.strip() or (
        len(line) < _WIDEST_WRAP and bool(_BYLINE.fullmatch(line) or _DATE_ALONE.fullmatch(line))
    )


def _stands_alone(lines: list[str]) -> bool:
    """Tells a sign-off from the last word of a wrapped sentence, as in "... he told / Reuters." """
    return len(lines) > 1 and lines[-2].rstrip().endswith((".", '."', ".”"))


def _paragraphs(lines: list[str]) -> list[str]:
    wrapped = max(map(len, lines), default=0) <= _WIDEST_WRAP
    paragraphs: list[list[str]] = []
    after_blank = True
    for line in lines:
        words = line.split()
        if words:
            continues = not after_blank and (words[0][0].islower() or (wrapped and not line[0].isspace()))
            if continues:
                paragraphs[-1] += words
            else:
                paragraphs.append(words)
        after_blank = not words
    return [" ".join(words) for words in paragraphs]
