"""Works out the part that each paragraph plays, from its own words and from the heading above it."""

import re

from .paragraphs import BULLET, STOPS, Paragraph, Role

FEWEST_WORDS = 8

_FEWEST_WORDS_WITH_NO_STOP = 12
_LONGEST_LABEL = 200
_LONGEST_STOPPED_LABEL = 30
_LONGEST_ROW = 400
_LONGEST_STOPPED_ROW = 60
_LONGEST_ASIDE = 4000
_MOST_PARAGRAPHS_IN_A_SECTION = 8

_COMPARISON = re.compile(r" (?:vs|VS|Vs)\b(?!\.? [A-Z][a-z])")
_WIRE_ROW = re.compile(r"(?:Oper )?(?:[Ss]hr|[Nn]et|Revs|Qtly)\b")
_INNER_STOP = re.compile(r"[a-z]{2} [\w%]{2,20}\. ")
_REPORTING_VERB = re.compile(r"\b(?:said|says|reported|rose|fell|was|were)\b")
_LEADER = re.compile(r"\.{4}[. ]?[-($]?\d")
_BRACKETED = re.compile(r"\(+[^()]*+(?:\([^()]*+\)[^()]*+)*+\)+\.?|\[[^\[\]]*+\]")
_LINK = r"(?:https?://|www\.)\S+|[\w.+-]{1,64}@[\w-]+\.\S+"
_LINK_LINE = re.compile(rf"(?:[^ ]{{1,30}} ){{0,3}}(?:{_LINK})")
_FOOTNOTE = re.compile(r"(?i:notes?) ?[:-]")

ASIDE_OPENING = re.compile(
    r"(?=[ACEFIKMNPRSTVW©]|D[iI])(?!The |It )(?:"
    r"(?i:(?:editor['’]?s['’]? notes?|notes? to editors?|eds|correction|clarification|corrected|refile|advisory"
    r"|disclaimer|keywords|photo|(?:(?:media|press|investor|company)(?: relations)? )?(?:contacts?|[ie]nquiries)"
    r"|tel|phone|e-?mail|source|attention editors?) ?(?::|--|[-–—] ))"
    r"|NOT FOR (?:RELEASE|DISTRIBUTION|PUBLICATION)|FOR IMMEDIATE RELEASE|SOURCE [A-Z]|Source text\b"
    r"|(?:This|An earlier version of this) (?:story|article|item) (?:has been|was|corrects|incorrectly|misstated)\b"
    r"|For (?:more|further|additional) (?:information|details)(?: (?:about|on) [^:]{1,80}?)?"
    r"(?::|,? (?:please|visit|contact|call|see|go)\b)"
    r"|To (?:learn more|contact the (?:reporter|editor)|view the (?:original|source))"
    r"|View (?:original|source) (?:content|version)"
    r"|(?:Additional r|R)eporting by [A-Z]|(?:Writing|Editing) by [A-Z]|Write to [A-Z]\S+ \S+ at\b"
    r"|©|Copyright (?:©|\([cC]\)|\d{4})|All rights reserved)"
)
"""How a paragraph or a sentence begins that speaks of the story, and is no part of it."""
_CONTRIBUTORS = re.compile(r"contributed (?:to this (?:report|story|article)|reporting)\b[^.]{0,60}\.?$")
_COMPANY = r"(?:the )?[A-Z][\w&.,'’®™-]*+(?: (?:[A-Z(&][\w&.,'’®™:)-]*+|of|and|the|plc)){0,7}"
_BOILERPLATE_HEADING = re.compile(
    rf"(?:About|ABOUT) (?:{_COMPANY}|us|the company):?"
    r"|(?i:(?:[a-z]+ ){0,5}(?:forward.looking (?:statements?|information)|safe harbou?r)(?: [a-z0-9]+){0,12}"
    r"|cautionary (?:statements?|note)|disclaimer|notes? to editors?"
    r"|(?:(?:media|press|investor|company)(?: relations)? )?(?:contacts?|[ie]nquiries)(?: information| details)?):?"
)
_RUN_IN_ABOUT = re.compile(rf"(?:About|ABOUT) (?:{_COMPANY}(?::| [-–—]) |([A-Z]\w++)(?: [A-Z]\S*+){{0,4}}? \1\b)")


def assign_roles(paragraphs: list[Paragraph]) -> None:
    section_left = 0
    has_begun = False
    for index, paragraph in enumerate(paragraphs):
        text = paragraph.text
        role = _role_of(text) if paragraph.role == "prose" else paragraph.role
        if index and text[0] == "N" and _FOOTNOTE.match(text):
            # Where a wire's table is the whole story, its notes run on.
            is_all_table = not has_begun and any(_WIRE_ROW.match(row.text) for row in paragraphs[: min(index, 5)])
            role, section_left = "aside", _MOST_PARAGRAPHS_IN_A_SECTION * is_all_table
        elif role in ("label", "aside"):
            if len(text) < _LONGEST_LABEL and _BOILERPLATE_HEADING.fullmatch(text):
                # Above the story, nothing says where the boilerplate ends and the story starts.
                role, section_left = "aside", _MOST_PARAGRAPHS_IN_A_SECTION if has_begun else 1
            elif role == "label" and has_begun and not text.endswith(":"):
                section_left = 0
        elif section_left and role != "row" and len(text) < _LONGEST_ASIDE:
            role, section_left = "aside", section_left - 1
        elif role == "prose" and not has_begun:
            has_begun = is_substantial(text)
        paragraph.role = role


def is_substantial(prose: str) -> bool:
    """More than a table's caption, such as "Period ended May 2."."""
    return prose.count(" ") + 1 >= FEWEST_WORDS


def _role_of(text: str) -> Role:
    stopped = text.endswith(STOPS)
    if not text[0].isalnum():
        if BULLET.match(text):
            return "bullet"
        if _BRACKETED.fullmatch(text):
            return "aside"
    if len(text) < _LONGEST_ASIDE and (
        (text[0] == "A" and _RUN_IN_ABOUT.match(text))
        or ("contributed " in text and len(text) < _LONGEST_LABEL and _CONTRIBUTORS.search(text))
    ):
        return "aside"
    if len(text) < _LONGEST_ROW and (
        ((not stopped or len(text) < _LONGEST_STOPPED_ROW) and _is_comparison(text))
        or ("...." in text and _LEADER.search(text))
    ):
        return "row"
    if len(text) >= _LONGEST_LABEL or stopped:
        if text.startswith(("About ", "ABOUT ")) and _is_about_heading(text):
            return "aside"
        return "label" if len(text) < _LONGEST_STOPPED_LABEL and text.isupper() else "prose"
    if ASIDE_OPENING.match(text) or _LINK_LINE.fullmatch(text):
        return "aside"
    return "label" if _is_label(text) else "prose"


def _is_comparison(text: str) -> bool:
    """As in "Shr 17 cts vs 13 cts"."""
    return bool(_COMPARISON.search(text)) and not _REPORTING_VERB.search(text)


def _is_about_heading(text: str) -> bool:
    """ "About Acme Inc." ends in a stop, and is no sentence."""
    return len(text) < _LONGEST_LABEL and bool(_BOILERPLATE_HEADING.fullmatch(text))


def _is_label(text: str) -> bool:
    words = text.split()
    in_lower_case = sum(word.islower() for word in words)
    if text[-1] == ":" or text.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾").endswith(STOPS):
        return in_lower_case < 3
    if ("said" in words and len(words) >= FEWEST_WORDS) or (in_lower_case > 2 and _INNER_STOP.search(text)):
        return False
    return len(words) < _FEWEST_WORDS_WITH_NO_STOP or in_lower_case * 3 < len(words)
