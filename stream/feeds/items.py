"""What reading gives: an `Entry` from a format's reader, and from it an `Item` or a dead letter."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, ParamSpec

from schemas.records import DeadLetter
from schemas.story import MAX_STORY_BYTES, Story
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Rejected

P = ParamSpec("P")


@dataclass(frozen=True, slots=True)
class Item:
    """A story, as it goes onto the raw topic."""

    where: str
    key: bytes
    value: bytes
    original: bytes
    """The record as its file has it."""
    published_at: datetime | None = None
    """When it became public: for a story that was under embargo, at the embargo's end."""
    references: tuple[str, ...] = ()
    """A data set's own summaries of the story, for scoring."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """An item that is sound, but no story."""

    kind: Literal["control", "media"]


Outcome = Story | Skipped | Rejected


@dataclass(slots=True)
class Entry:
    """One record of a file, and what became of it."""

    line: int | None
    original: bytes
    outcome: Outcome
    references: tuple[str, ...] = ()
    size_and_hash: tuple[int, str] | None = None
    """Of the whole record, where `original` is only its start."""


def attempt(parse: Callable[P, Story | Skipped], *arguments: P.args, **keywords: P.kwargs) -> Outcome:
    try:
        return parse(*arguments, **keywords)
    except Exception as error:  # Even a fault of ours costs only this record.
        return Rejected.because_of(error)


def to_item(entry: Entry, where: str) -> Item | DeadLetter | Skipped:
    outcome = entry.outcome
    if isinstance(outcome, Story):
        value = outcome.to_json()
        if len(value) <= MAX_STORY_BYTES:
            public_at = outcome.public_at(datetime.now(UTC))
            return Item(where, outcome.id.encode(), value, entry.original, public_at, entry.references)
        outcome = Rejected.too_large("the story", len(value), MAX_STORY_BYTES)
    if isinstance(outcome, Skipped):
        return outcome
    letter = dead_letter(outcome, "reader", where, entry.original)
    if entry.size_and_hash:
        letter.size, letter.sha256 = entry.size_and_hash
    return letter
