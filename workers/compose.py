"""Makes the enriched record."""

from datetime import UTC, datetime
from typing import NamedTuple

from schemas.records import Enriched, HeadlineOrigin, Request, Timings

from .headline import fallback_headline


class Generation(NamedTuple):
    model: str
    headline: str | None
    """None if nothing that the model wrote passed the fact check."""
    cached: bool = False
    seconds: float = 0.0


def compose(request: Request, generation: Generation | None) -> Enriched:
    story, now = request.story, datetime.now(UTC)
    origin: HeadlineOrigin | None
    headline, origin = (
        (generation.headline, "model") if generation and generation.headline else fallback_headline(request)
    )
    generate_ms = generation.seconds * 1000 if generation else 0.0
    queue_ms = max(0.0, (now - request.received_at).total_seconds() * 1000 - request.extract_ms - generate_ms)
    return Enriched(
        event_id=request.event_id,
        id=story.id,
        version=story.version,
        kind=story.kind,
        status=story.status,
        lane=request.lane,
        run_id=request.run_id,
        position=request.position,
        published_at=story.public_at(now),
        issued_at=story.published_at,
        received_at=request.received_at,
        emitted_at=now,
        source=story.source,
        urgency=story.urgency,
        tickers=story.tickers,
        topics=story.topics,
        headline=headline,
        headline_origin=origin,
        summary=request.rewrites or request.summary(),
        rewritten=bool(request.rewrites),
        rewritten_from=request.summary() if request.rewrites else [],
        figures=request.figures,
        wire_headline=story.headline or None,
        body=story.body or None,
        extractor=request.extractor,
        model=generation.model if generation else None,
        cached=bool(generation and generation.cached),
        timings_ms=Timings(extract=request.extract_ms, queue=round(queue_ms, 1), generate=round(generate_ms, 1)),
    )
