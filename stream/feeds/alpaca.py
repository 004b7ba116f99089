"""Alpaca's news: the objects of its stream, and of its historical API, which lack the `T`."""

from schemas.settings import Settings
from schemas.story import Story

from .fields import Record, has_text
from .items import Skipped
from .stories import WireRecord, to_story

_NEWS = "n"
_HISTORICAL_KEYS = {"id", "headline", "summary", "symbols", "updated_at"}


class _News(WireRecord):
    id: int | str
    created_at: str | None = None
    updated_at: str | None = None
    headline: str | None = None
    summary: str | None = None
    content: str | None = None
    source: str | None = None
    symbols: list[str] | None = None


def recognises(record: Record) -> bool:
    if "T" in record:
        return record["T"] == _NEWS or not has_text(record)
    return record.keys() >= _HISTORICAL_KEYS and record.keys().isdisjoint(["body", "text"])


def parse(record: Record, settings: Settings) -> Story | Skipped:
    if record.get("T", _NEWS) != _NEWS:
        return Skipped("control")
    news = _News.model_validate(record)
    body = (news.content or "").strip() or (news.summary or "").strip()
    return to_story(
        settings,
        id=news.id,
        kind="story" if body else "flash",
        published_at=[news.created_at, news.updated_at],
        headline=news.headline,
        body=body,
        source=news.source,
        tickers=news.symbols,
    )
