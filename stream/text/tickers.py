"""Finds instrument codes: <ACME.L>, (ACME.L), (NASDAQ: ACME) and $ACME."""

import re

_EXCHANGE = (
    r"(?:NYSE(?: American| Arca| MKT)?|(?i:nasdaq)(?: ?(?:GS|GM|CM))?|OTC(?:QB|QX|BB)?|TSX(?:-?V)?"
    r"|AMEX|CSE|LSE|AIM|ASX|HKEX|SGX|NSE|BSE)"
)
_SUFFIX = r"(?:[LNOKTAFSV]|OQ|TO|AX|HK|SS|SZ|DE|PA|MI|MC|AS|BR|ST|OL|CO|HE|KS|TW|SI|NS|BO|SA|MX|PK)"
_ANGLED = r"<([.=]?(?:[A-Z0-9]{1,10}|[A-Z0-9]{2,10}[a-z]{1,2}\d?)(?:[./=-][A-Za-z0-9]{0,4}){0,2})>"
_CODE = re.compile(
    rf"{_ANGLED}"
    rf"|\((?![A-Z]\.[A-Z]\))([A-Z0-9]{{2,6}}[a-z]?\.{_SUFFIX})\)"
    r"|\$(?<![\w$]\$)(?!US\b)([A-Z]{2,5}(?:\.[A-Z])?)\b(?! ?\d)"
)
_LISTING = re.compile(rf"\b{_EXCHANGE} ?: ?([A-Z0-9]{{1,6}}(?:\.[A-Z]{{1,2}})?)\b")
_ASIDE = re.compile(rf"{_ANGLED}|\({_EXCHANGE} ?:[^()]{{1,40}}\)")
_BRACKETS = re.compile(r"<(?!\d[\d.,]*+[% ])([^\s<>][^<>]{0,100})(?<! )>|<(?=[A-Z])|(?<=[A-Za-z.])>(?![\w$£€=])")
_AFTER_COLON = re.compile(r": ?[A-Z0-9]")
_LONGEST_EXCHANGE = 16


def find_tickers(text: str) -> list[str]:
    """With repeats. `<Acme Bank>` is a name and no code."""
    if not ("<" in text or "(" in text or "$" in text or ":" in text):
        return []
    codes = [(match.start(), match[match.lastindex or 0]) for match in _CODE.finditer(text)]
    for colon in _AFTER_COLON.finditer(text):  # Far quicker than trying every exchange's name at every word.
        listing = _LISTING.search(text, max(0, colon.start() - _LONGEST_EXCHANGE), colon.end() + 12)
        if listing and listing.start() < colon.start() < listing.end():
            codes.append((listing.start(), listing[1]))
    return [code for _, code in sorted(codes)]


def without_codes(text: str) -> str:
    """Also without the angle brackets around names, but "<5%" keeps its sign."""
    if "<" not in text and ":" not in text:
        return text
    bare = _ASIDE.sub(lambda code: code[0] if _is_subject(code) else "\0", text)
    return _BRACKETS.sub(r"\1", bare.replace(" \0", "").replace("\0", "")).strip()


def _is_subject(code: re.Match[str]) -> bool:
    """As in "<IBM> said", where the code is all the name there is."""
    return code.start() == 0 and code[0].startswith("<")
