"""The first step: a raw message becomes a request. It knows no Kafka."""

import time
from datetime import UTC, datetime

from schemas.records import Position, Request, Shape
from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES, Story
from schemas.topics import Lane

from .feeds.json_lines import parse_story
from .runtime.errors import Rejected
from .text.cleaning import clean_body, clean_line
from .text.extractors import EXTRACTORS
from .text.sentences import split_sentences
from .text.shape import shape_of


def read_message(key: bytes | None, value: bytes | None) -> Story:
    if value is None:  # A tombstone.
        if not key:
            raise Rejected("invalid", "the message has neither a value nor a key")
        return Story(id=key.decode(), status="withdrawn")
    if len(value) > MAX_STORY_BYTES:
        raise Rejected.too_large("the message", len(value), MAX_STORY_BYTES)
    return parse_story(value)


def prepare(
    story: Story, settings: Settings, position: Position, lane: Lane = "live", run_id: str | None = None
) -> Request:
    began, now = time.perf_counter(), datetime.now(UTC)
    withdrawn = story.status == "withdrawn"
    if story.embargoed_until and story.embargoed_until > now and not withdrawn:
        raise Rejected("embargoed", f"it is under embargo until {story.embargoed_until.isoformat()}")
    headline, body = ("", "") if withdrawn else (clean_line(story.headline), clean_body(story.body))
    if not (withdrawn or headline or body):
        raise Rejected("invalid", "it has no text besides a byline, dateline or sign-off")
    kind = "flash" if story.kind == "story" and headline and not body else story.kind
    shape: Shape = (
        "withdrawn" if withdrawn else "flash" if kind == "flash" or not body else shape_of(body, story.language)
    )
    sentences = split_sentences(body)
    return Request(
        event_id=story.fingerprint(),
        story=story.model_copy(update={"headline": headline, "body": body, "kind": kind}),
        shape=shape,
        sentences=sentences,
        extract=EXTRACTORS[settings.extractor](body, sentences, settings.k),
        extractor=f"{settings.extractor}-{settings.k}",
        lane=lane,
        run_id=run_id,
        position=position,
        received_at=now,
        extract_ms=round((time.perf_counter() - began) * 1000, 3),
    )
