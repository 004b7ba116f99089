"""Finds the sentences that tell the story. Only these can be in its summary."""

import itertools
import re
from typing import NamedTuple

from .paragraphs import BULLET, Paragraph, Role
from .roles import ASIDE_OPENING, is_substantial
from .sentences import Span, split_sentences

_TELLERS: tuple[Role, ...] = ("prose", "bullet")
_MOST_SENTENCES = 50_000  # Keeps the request within a Kafka message.
_LONGEST_SENTENCE = 2000
_LONGEST_DISCLAIMER = 4000
_LONGEST_REMARK = 200
_LONGEST_NOTES = 700
_FEWEST_LINES_IN_A_LIST = 4
_FORWARD_LOOKING = re.compile(r"(?i)forward.looking[\"”]? (?:statement|information)")
# News about a company's forward-looking statements is still news.
_SPEAKS_OF_ITSELF = re.compile(
    r"(?i)^forward|\b(?:this|today['’]s|these|such|any|our|we|herein|within the meaning|undertakes?|actual results)\b"
)
_BETWEEN_PHRASES = re.compile(r" (?<=[a-z,;] )(?=(?:the|but|which|that|in|on|for|with) [a-z]{3})")


class Narrative(NamedTuple):
    sentences: list[Span]
    """In the text of all the paragraphs, one a line."""
    told_in: Role


def narrative_of(paragraphs: list[Paragraph], text: str, enough: int | None = None) -> Narrative:
    """The prose. A story with none makes do with its bullets, then its table, and at last with whatever it has.

    It reads no further than the paragraph that brings it to `enough` sentences.
    """
    enough = enough or _MOST_SENTENCES
    if not _is_mainly_a_table(paragraphs):
        for role in _TELLERS:
            if sentences := _sentences(paragraphs, text, (role,), enough):
                return Narrative(sentences, role)
    if sentences := _sentences(paragraphs, text, ("row", "label", "prose"), enough):
        return Narrative(sentences, "row" if any(paragraph.role == "row" for paragraph in paragraphs) else "label")
    return Narrative(_in_pieces(text, split_sentences(text))[:_MOST_SENTENCES], "aside")


def _is_mainly_a_table(paragraphs: list[Paragraph]) -> bool:
    """It opens with rows, and any prose below is no more than a remark on them."""
    if not paragraphs or _tells(paragraphs[0]):
        return False
    opening = list(itertools.takewhile(lambda paragraph: not _tells(paragraph), paragraphs))
    rows = [paragraph.text for paragraph in opening if paragraph.role == "row"]
    told = sum(len(paragraph.text) for paragraph in paragraphs if _tells(paragraph))
    if sum(" vs " in row for row in rows) > 1:  # A wire's earnings table, whose notes may be longer than itself.
        return told < _LONGEST_NOTES
    if not told and sum(paragraph.role == "label" for paragraph in opening) >= _FEWEST_LINES_IN_A_LIST:
        return True
    return told < min(sum(map(len, rows)), _LONGEST_REMARK)


def _tells(paragraph: Paragraph) -> bool:
    return paragraph.role == "bullet" or (paragraph.role == "prose" and is_substantial(paragraph.text))


def _sentences(paragraphs: list[Paragraph], text: str, roles: tuple[Role, ...], enough: int) -> list[Span]:
    sentences: list[Span] = []
    may_disclaim = "ooking" in text or "OOKING" in text
    end = -1
    for paragraph in paragraphs:
        start, end = end + 1, end + 1 + len(paragraph.text)
        if paragraph.role not in roles:
            continue
        if paragraph.role == "bullet" and (marker := BULLET.match(paragraph.text)):
            start += marker.end()
        spans = [(start, end)] if paragraph.role == "row" else split_sentences(text, start, end)
        for span in _in_pieces(text, spans) if end - start > _LONGEST_SENTENCE else spans:
            if not (ASIDE_OPENING.match(text, *span) or (may_disclaim and _is_disclaimer(text[slice(*span)]))):
                sentences.append(span)
            elif end - span[0] < _LONGEST_DISCLAIMER:  # The rest of its paragraph goes with it.
                break
        if len(sentences) >= enough:
            break
    return sentences[:_MOST_SENTENCES]


def _is_disclaimer(sentence: str) -> bool:
    return bool(_FORWARD_LOOKING.search(sentence) and _SPEAKS_OF_ITSELF.search(sentence))


def _in_pieces(text: str, spans: list[Span]) -> list[Span]:
    """Text with no stops would be its own summary. It is cut between phrases, and so never inside a figure."""
    pieces = []
    for start, end in spans:
        while end - start > _LONGEST_SENTENCE and (gap := _BETWEEN_PHRASES.search(text, start + 500, end)):
            pieces.append((start, gap.start()))
            start = gap.end()
        pieces.append((start, end))
    return pieces
