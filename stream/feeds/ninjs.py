"""IPTC's ninjs, versions 1 to 3. Version 3 writes in camel case the names that the others write in lower case."""

from typing import Any

from pydantic import AliasChoices, Field, model_validator

from schemas.settings import Settings
from schemas.story import Story

from .fields import Record
from .items import Skipped
from .stories import WireRecord, to_story

_MEDIA = "picture", "graphic", "video", "audio"
_NOT_NEWS = "event", "planning"
_OWN_KEYS = {"headlines", "bodies", "versioncreated", "pubstatus", "embargoed", "embargoeduntil", "renditions"}


class _AnyCase(WireRecord):
    @model_validator(mode="before")
    @classmethod
    def _in_lower_case(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key.lower(): value for key, value in data.items() if value is not None}


class _Text(_AnyCase):
    role: str = ""
    contenttype: str = ""
    value: str = ""


class _Symbol(_AnyCase):
    symbol: str = Field("", validation_alias=AliasChoices("ticker", "symbol"))
    symboltype: str = "ticker"


class _Concept(_AnyCase):
    name: str = ""
    symbols: list[_Symbol] = Field(default_factory=list)


class _Item(_AnyCase):
    uri: str
    type: str = "text"
    version: str = ""
    firstcreated: str = ""
    versioncreated: str = ""
    pubstatus: str = ""
    embargoed: Any = Field(None, validation_alias=AliasChoices("embargoeduntil", "embargoed"))
    ednote: str = ""
    urgency: int | None = None
    language: str = ""
    copyrightholder: str = ""
    title: str = ""
    headline: str = ""
    headlines: list[_Text] = Field(default_factory=list)
    bodies: list[_Text] = Field(default_factory=list)
    descriptions: list[_Text] = Field(default_factory=list)
    subjects: list[_Concept] = Field([], validation_alias=AliasChoices("subjects", "subject"))
    organisations: list[_Concept] = Field([], validation_alias=AliasChoices("organisations", "organisation"))


def recognises(record: Record) -> bool:
    if "uri" not in record or "body" in record or "text" in record:
        return False
    if record.get("type") in ("text", "composite", *_MEDIA) or record.keys() >= {"headline", "version"}:
        return True
    return any(key.lower() in _OWN_KEYS or key.startswith("body_") for key in record)


def parse(record: Record, settings: Settings) -> Story | Skipped:
    if record.get("type") in _MEDIA:
        return Skipped("media")
    if record.get("type") in _NOT_NEWS:
        return Skipped("control")
    item = _Item.model_validate(record)
    headlines = sorted((text for text in item.headlines if text.value), key=lambda text: text.role not in ("main", ""))
    body = _best(item.bodies + _suffixed(record, "body_")) or _best(
        item.descriptions + _suffixed(record, "description_")
    )
    return to_story(
        settings,
        id=item.uri,
        version=item.version if item.version.isdecimal() else None,
        kind="flash" if not body else "correction" if item.ednote.lower().startswith("correct") else "story",
        status=item.pubstatus,
        published_at=item.versioncreated or item.firstcreated,
        embargoed_until=item.embargoed or None,
        headline=headlines[0].value if headlines else item.headline or item.title,
        body=body,
        source=item.copyrightholder,
        language=item.language,
        urgency=item.urgency or None,
        tickers=[
            symbol.symbol
            for organisation in item.organisations
            for symbol in organisation.symbols
            if symbol.symbol and symbol.symboltype.lower().endswith(("ticker", "ric"))
        ],
        topics=[subject.name for subject in item.subjects if subject.name],
    )


def _suffixed(record: Record, prefix: str) -> list[_Text]:
    """Version 1 has a field for each kind of markup, such as `body_html`."""
    return [_Text(role=key, value=value) for key, value in record.items() if key.startswith(prefix) and value]


def _best(texts: list[_Text]) -> str:
    """HTML marks its paragraphs, which plain text may not. Of several, the longest is the whole story."""
    by_markup: dict[str, str] = {}
    for text in sorted(texts, key=lambda text: len(text.value)):
        label = f"{text.role} {text.contenttype}".lower()
        if text.value.strip():
            by_markup[next((name for name in ("html", "nitf", "xml") if name in label), "plain")] = text.value
    if html := by_markup.get("html"):
        from . import web_page  # lxml waits until a feed needs it.

        return web_page.body_of(html)
    if "plain" not in by_markup and (markup := by_markup.get("nitf") or by_markup.get("xml")):
        from . import nitf

        return nitf.body_of(markup)
    return by_markup.get("plain", "").strip()
