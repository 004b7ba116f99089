"""Splits cleaned text into sentences."""

import re

Span = tuple[int, int]

_BOUNDARY = re.compile(r"""\n|[.!?]["'”’)\]]{0,3} (?=["'“‘(\[<]{0,3}([A-ZÀ-Þ0-9$£€¥]\w{0,15}\.?))""")
_INITIALS = re.compile(r"(?:^|[^A-Za-z0-9])[A-Z]$|[A-Za-z]\.[A-Za-z]$")

_NEVER_FINAL = frozenset(
    "mr mrs ms messrs dr prof sen sens rep reps gov gen lt col sgt capt adm rev hon mt ft vs v approx e.g i.e".split()
)
_SELDOM_FINAL = frozenset(
    """inc corp co cos ltd bros jr sr st ave blvd dept div no nos fig est etc pty intl assn mfg
    jan feb mar apr jun jul aug sep sept oct nov dec
    ala ariz ark calif colo conn del fla ga ill ind kan ky la mass md mich minn miss mo mont neb nev okla ore pa
    tenn tex va vt wash wis wyo""".split()
)
_OPENERS = frozenset(
    """The A An It Its He She His Her They Their We Our I You This That These Those There But And However In On At
    As For If When While Although After Before Under With Last Some Most Many Both Other All Shares Analysts Terms
    Meanwhile Earlier Also Among According Separately Sales Revenue Revenues Net Officials Dealers""".split()
)


def split_sentences(text: str) -> list[Span]:
    """The start and end of each sentence. None crosses a paragraph."""
    spans, start = [], 0
    for boundary in _BOUNDARY.finditer(text):
        if boundary[1] is None or _ends_sentence(text, boundary):
            spans.append((start, boundary.end() - 1))
            start = boundary.end()
    if start < len(text):
        spans.append((start, len(text)))
    return spans


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    stop = boundary.start()
    if text[stop] != ".":
        return True
    word = text[max(0, stop - 12) : stop].rpartition(" ")[2].rpartition("\n")[2].lstrip("\"'“‘(<")
    if word.lower() in _NEVER_FINAL and not word.isupper():
        return False
    if (word[:1].isupper() and word.lower() in _SELDOM_FINAL) or _INITIALS.search(word):
        return boundary[1] in _OPENERS  # "Acme Corp. Chief Jo Li" goes on; "Acme Corp. The deal" does not.
    return True
