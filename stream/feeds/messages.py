"""Reads a message of the raw topic."""

from pydantic import ValidationError

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES, Story
from stream.runtime.errors import Rejected

from .items import Skipped
from .json_lines import parse_story


def read_message(key: bytes | None, value: bytes | None, settings: Settings) -> list[Story | Skipped | Rejected]:
    """What became of each item in it, in order. There is at least one."""
    if value is None:  # A tombstone.
        if not key:
            return [Rejected("invalid", "the message has neither a value nor a key")]
        return [Story(id=key.decode(), status="withdrawn")]
    if len(value) > MAX_STORY_BYTES:
        return [Rejected.too_large("the message", len(value), MAX_STORY_BYTES)]
    try:
        return [parse_story(value)]
    except (Rejected, ValidationError) as error:
        return [Rejected.because_of(error)]
