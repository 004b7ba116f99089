"""Benzinga's news stream."""

from pydantic import AliasChoices, Field

from schemas.settings import Settings
from schemas.story import Story

from .fields import Record
from .items import Skipped
from .stories import WireRecord, to_story

_USABLE_ACTIONS = "created", "updated"


class _Named(WireRecord):
    name: str = Field(validation_alias=AliasChoices("symbol", "name"))


class _Content(WireRecord):
    title: str | None = None
    body: str | None = None
    teaser: str | None = None
    updated: str | None = Field(None, validation_alias=AliasChoices("updated", "updated_at"))
    stocks: list[_Named] | None = Field(None, validation_alias=AliasChoices("stocks", "securities"))
    channels: list[_Named | str] | None = None


class _Event(WireRecord):
    id: int | str
    action: str = Field(min_length=1)
    timestamp: str | None = None
    content: _Content | None = None


class _Message(WireRecord):
    data: _Event


def recognises(record: Record) -> bool:
    data = record.get("data")
    return (isinstance(data, dict) and "action" in data) or record.keys() >= {"api_version", "kind", "data"}


def parse(record: Record, settings: Settings) -> Story | Skipped:
    data = record.get("data")
    content = data.get("content") if isinstance(data, dict) else None
    has_title = isinstance(content, dict) and "title" in content
    if "news" not in str(record.get("kind", "news")).lower() and not has_title:  # Ratings and the like.
        return Skipped("control")
    event = _Message.model_validate(record).data
    news = event.content or _Content()
    body = (news.body or "").strip() or (news.teaser or "").strip()
    return to_story(
        settings,
        id=event.id,
        kind="story" if body else "flash",
        status="usable" if event.action.strip().lower() in _USABLE_ACTIONS else event.action,
        published_at=event.timestamp or news.updated,
        headline=news.title,
        body=body,
        source="benzinga",
        tickers=[stock.name for stock in news.stocks or []],
        topics=[channel if isinstance(channel, str) else channel.name for channel in news.channels or []],
    )
