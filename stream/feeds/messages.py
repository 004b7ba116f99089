"""Reads a message of the raw topic."""

import itertools
import re

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES, Story
from stream.runtime.errors import Rejected

from .items import Outcome, Skipped, attempt
from .json_records import parse_record, records_in
from .streams import decode

MOST_ITEMS = 1000

_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")


def read_message(key: bytes | None, value: bytes | None, settings: Settings) -> list[Outcome]:
    """What became of each item in it, in order. There is at least one, and nothing is raised."""
    try:
        return [_tombstone(key)] if value is None else _outcomes(value, settings) or [Skipped("control")]
    except Exception as error:
        return [Rejected.because_of(error)]


def _tombstone(key: bytes | None) -> Story:
    if not key:
        raise Rejected("invalid", "the message has neither a value nor a key")
    return Story(id=decode(key, "utf-8"), status="withdrawn")


def _outcomes(value: bytes, settings: Settings) -> list[Outcome]:
    if len(value) > MAX_STORY_BYTES:
        raise Rejected.too_large("the message", len(value), MAX_STORY_BYTES)
    if _XML_START.match(value):
        from .xml_documents import read_document  # lxml waits until a feed needs it.

        outcomes = [entry.outcome for entry in itertools.islice(read_document(iter([value]), settings), MOST_ITEMS + 1)]
    else:
        outcomes = [attempt(parse_record, record, settings) for record in records_in(value, settings)[: MOST_ITEMS + 1]]
    if len(outcomes) > MOST_ITEMS:
        raise Rejected("too_large", f"the message holds more than the limit of {MOST_ITEMS:,} items")
    return outcomes
