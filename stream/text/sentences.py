"""Splits cleaned text into sentences.

In doubt it does not split: half a sentence in a summary can mislead, and two whole ones cannot.
"""

import re

Span = tuple[int, int]

_BOUNDARY = re.compile(
    r"""[\n.!?。！？](?:(?<=\n)|(?<=[。！？])[」』”）]? ?"""  # noqa: RUF001
    r"""|["'”’»)\]]{0,3}[⁰¹²³⁴-⁹⁽⁾]{0,6} (?=(["'“‘«(\[<]{0,3})((?:[^\W_a-zß-ÿа-џ]|[a-z][A-Z]|[$£€¥])[\w&]{0,15}\.?)))"""
)
_INITIALS = re.compile(r"(?:^|[^A-Za-z0-9&])[A-Z]$|[A-Za-z]\.[A-Za-z]$")

_NEVER_FINAL = frozenset(
    """mr mrs ms messrs dr prof sen sens rep reps gov gen lt col maj sgt cpl capt adm rev hon atty mt ft ste wm chas geo
    vs v approx e.g i.e""".split()
)
_COMPANY_FORMS = frozenset("inc corp co cos ltd bros pty plc l.p n.v b.v s.a".split())
_SELDOM_FINAL = _COMPANY_FORMS | frozenset(
    """jr sr st ave blvd dept div no nos fig est etc intl assn mfg rs
    jan feb mar apr jun jul aug sep sept oct nov dec
    ala ariz ark calif colo conn del fla ga ill ind kan ky la mass md mich minn miss mo mont neb nev okla ont ore pa
    penn tenn tex va vt wash wis wyo""".split()
)
_NAMES_WITH_A_MARK = frozenset(["Yahoo!", "Yum!", "Guess?"])

_OPENERS = frozenset(
    """The A An It Its He She His Her They Their We Our I You This That These Those There Here However Meanwhile
    Although Some Most Many Both Other All Also Earlier Among According Separately Additionally Terms Analysts Dealers
    What Why How So Let Please Despite Given Excluding Looking Turning Moving""".split()
)
# Some wires put a capital on any word after "U.S.", as in "the U.S. And Japan" and "U.S. Officials said".
_LINKS = frozenset("And But In On At As For If When While After Before Under With Last Since During By To".split())
_NOUNS = frozenset("Shares Sales Revenue Revenues Net Officials".split())
_REGIONS = frozenset("Europe Asia Africa China Japan India Canada Mexico Brazil Germany France Britain".split())
_AFTER_A_COMPANY = frozenset(
    """Chairman Chairwoman Chair President Chief Director Directors Board Founder Shareholders Monday Tuesday Wednesday
    Thursday Friday Saturday Sunday""".split()
)
_VERB = re.compile(r" (?:is|are|was|were|has|have|had|will|would|said|rose|fell|grew|remained|declined|increased)\b")
_OPENING_PHRASE = re.compile(r"(?: [^ ,.]{1,20}){1,4}, (?:the|it|its|we|our|they|[a-z]+ (?:was|were|rose|fell))\b")


def split_sentences(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The start and end of each sentence of `text[start:end]`. None crosses a paragraph."""
    spans, end = [], len(text) if end is None else end
    for boundary in _BOUNDARY.finditer(text, start, end):
        if boundary[2] is None or _ends_sentence(text, start, boundary):
            after = boundary.end()
            stop = after - (text[after - 1] in " \n")
            if start < stop:
                spans.append((start, stop))
            start = after
    if start < end:
        spans.append((start, end))
    return spans


def _ends_sentence(text: str, start: int, boundary: re.Match[str]) -> bool:
    stop = boundary.start()
    word = text[max(start, stop - 12) : stop].rpartition(" ")[2].lstrip("\"'“‘(<")
    if text[stop] != ".":
        return word + text[stop] not in _NAMES_WITH_A_MARK
    lower = word.lower()
    if (lower in _NEVER_FINAL and not word.isupper()) or (stop - start < 3 and word.isdigit()):
        return False
    if (lower in _SELDOM_FINAL and word[0].isupper()) or _INITIALS.search(word):
        return _starts_afresh(text, lower, boundary)
    return True


def _starts_afresh(text: str, abbreviation: str, boundary: re.Match[str]) -> bool:
    """ "Acme Corp. Chief Jo Li" goes on; "Acme Corp. The deal" does not."""
    opening, word = boundary.groups()
    if opening[:1] in ("(", "[", "<"):
        return False
    if word in _OPENERS:
        return True
    has_verb = bool(_VERB.match(text, boundary.end(2)))
    if abbreviation in _COMPANY_FORMS and "." not in abbreviation:
        is_subject = has_verb and word.istitle() and word not in _AFTER_A_COMPANY
        return is_subject or word in _LINKS or word in _NOUNS
    if word in _LINKS:
        return word == "But" or bool(_OPENING_PHRASE.match(text, boundary.end(2)))
    is_place = text.endswith((" in the U.S", " in the U.K", " outside the U.S"), 0, boundary.start())
    return has_verb and (word in _REGIONS or (is_place and word in _NOUNS))
