"""The first step: a story becomes a request. It knows no Kafka."""

import time
from datetime import UTC, datetime

from schemas.records import Position, Request, Shape
from schemas.settings import Settings
from schemas.story import Story
from schemas.topics import Lane

from .runtime.errors import Rejected
from .symbols import watched_symbols
from .text.cleaning import clean_body, clean_headline, text_of
from .text.extractors import EXTRACTORS
from .text.extractors.results import is_long_document, results
from .text.listed_figures import amounts_in
from .text.narrative import narrative_of
from .text.shape import SAMPLE_SENTENCES, names_another_language, shape_of
from .text.tickers import find_tickers


def get_ready(settings: Settings) -> None:
    """Raises `CannotRun` for what would otherwise fail on every story."""
    if settings.symbols:
        watched_symbols(settings.symbols)


def prepare(
    story: Story, settings: Settings, position: Position, lane: Lane = "live", run_id: str | None = None
) -> Request:
    began, now = time.perf_counter(), datetime.now(UTC)
    withdrawn = story.status == "withdrawn"
    if story.embargoed_until and story.embargoed_until > now and not withdrawn:
        raise Rejected("embargoed", f"it is under embargo until {story.embargoed_until.isoformat()}")
    headline = "" if withdrawn else clean_headline(story.headline)
    paragraphs = [] if withdrawn else clean_body(story.body, must_keep_text=not headline)
    body = text_of(paragraphs)
    if not (withdrawn or headline or body):
        raise Rejected("invalid", "it has no text besides markup or control characters")
    kind = "flash" if story.kind == "story" and headline and not body else story.kind
    extractor = _own_extractor(settings, body)
    enough = max(settings.k, SAMPLE_SENTENCES) if extractor == "lead" and settings.extractor != "presumm" else None
    narrative = narrative_of(paragraphs, body, enough)
    sentences = narrative.sentences
    is_flash = kind == "flash" or not body
    shape: Shape = "withdrawn" if withdrawn else "flash" if is_flash else shape_of(body, narrative, story.language)
    is_long = extractor == "results"
    extract = (
        results(body, sentences, settings.max_words) if is_long else EXTRACTORS[extractor](body, sentences, settings.k)
    )
    is_awaited = shape == "prose" and (settings.extractor == "presumm" or (settings.extractor == "pointer" and is_long))
    summary = "\n".join([body[slice(*sentences[index])] for index in extract])
    # Other languages swap the comma and the point, and their billion may be a thousand times ours.
    foreign = shape == "foreign" or names_another_language(story.language)
    named = watched_symbols(settings.symbols).value.find(f"{headline}\n{body}") if settings.symbols else []
    tickers = list(dict.fromkeys(story.tickers + find_tickers(headline) + find_tickers(body) + named))
    return Request(
        event_id=story.fingerprint(),
        story=story.model_copy(update={"headline": headline, "body": body, "kind": kind, "tickers": tickers}),
        shape=shape,
        sentences=sentences,
        extract=extract,
        figures=[] if foreign else amounts_in(summary or headline),
        extractor=extractor if is_long else f"{extractor}-{settings.k}",
        awaited_extractor=settings.extractor if is_awaited else None,
        lane=lane,
        run_id=run_id,
        position=position,
        received_at=now,
        extract_ms=round((time.perf_counter() - began) * 1000, 3),
    )


def _own_extractor(settings: Settings, body: str) -> str:
    """Where a trained one is named, this extract stands until a worker has replaced it."""
    if settings.extractor in ("auto", "pointer"):
        return "results" if is_long_document(body) else "lead"
    return "lead" if settings.extractor == "presumm" else settings.extractor
