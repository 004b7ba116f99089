"""What the model reads of a request, and the record that is made of what it wrote."""

import re
from datetime import UTC, datetime

from schemas.records import Enriched, HeadlineOrigin, Request, Timings

from .cache import Draft

_MOST_INPUT_CHARACTERS = 2000  # More than the model reads: spares the tokenizer an endless sentence.
_INSTRUMENT_CODE = re.compile(r" ?<[A-Z0-9.=^/-]{1,20}>")


def model_input(request: Request) -> str | None:
    """None for what must not go to the model."""
    if request.shape != "prose":
        return None
    text = " ".join(request.summary())[:_MOST_INPUT_CHARACTERS]
    return _INSTRUMENT_CODE.sub("", text).replace("<", "").replace(">", "")


def compose(
    request: Request, draft: Draft | None, model: str | None, cached: bool, generate_seconds: float
) -> Enriched:
    story, summary, now = request.story, request.summary(), datetime.now(UTC)
    headline, origin = _choose_headline(request, draft)
    generate_ms = generate_seconds * 1000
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
        published_at=story.published_at,
        received_at=request.received_at,
        emitted_at=now,
        source=story.source,
        urgency=story.urgency,
        tickers=story.tickers,
        topics=story.topics,
        headline=headline,
        headline_origin=origin,
        summary=summary,
        figures=[],
        wire_headline=story.headline or None,
        body=story.body or None,
        extractor=request.extractor,
        model=model,
        cached=cached,
        timings_ms=Timings(extract=request.extract_ms, queue=round(queue_ms, 1), generate=round(generate_ms, 1)),
    )


def _choose_headline(request: Request, draft: Draft | None) -> tuple[str | None, HeadlineOrigin | None]:
    if request.shape == "withdrawn":
        return None, None
    if draft and draft.headlines:
        return draft.headlines[0], "model"
    if request.story.headline:
        return request.story.headline, "wire"
    return request.story.body[slice(*request.sentences[0])], "lead"
