"""What a reader yields for each record of a file."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import ValidationError

from schemas.records import DeadLetter
from schemas.story import MAX_STORY_BYTES, Story
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Rejected


@dataclass(frozen=True, slots=True)
class Item:
    """A story, as it goes onto the raw topic."""

    where: str
    key: bytes
    value: bytes
    original: bytes
    """The record as its file has it."""
    published_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Skipped:
    """An item that is sound, but no story."""

    kind: Literal["control", "media"]


def to_item(where: str, original: bytes, parse: Callable[[bytes], Story]) -> Item | DeadLetter:
    try:
        story = parse(original)
        value = story.to_json()
        if len(value) > MAX_STORY_BYTES:
            raise Rejected.too_large("the story", len(value), MAX_STORY_BYTES)
    except (Rejected, ValidationError) as error:
        return dead_letter(error, "reader", where, original)
    return Item(where, story.id.encode(), value, original, story.published_at)
