"""IPTC's NewsML-G2: an item, alone or among others in a message."""

import base64

from schemas.settings import Settings
from schemas.story import Story
from stream.runtime.errors import Rejected

from . import nitf
from .items import Skipped
from .markup import (
    Element,
    attributes,
    find_all,
    first_attribute,
    first_text,
    language_of,
    name_of,
    simple_html,
    text_of,
)
from .stories import code_of, to_story
from .streams import decode

ITEMS = "newsItem", "packageItem", "conceptItem", "knowledgeItem", "planningItem", "catalogItem"

_MEDIA = {"picture", "graphic", "video", "audio", "animated", "interactive"}


def parse(item: Element, _document: Element, settings: Settings) -> Story | Skipped:
    if name_of(item) != "newsItem":
        return Skipped("control")
    if code_of(first_attribute(item, "itemMeta/itemClass", "qcode", "uri")) in _MEDIA:
        return Skipped("media")
    status = first_attribute(item, "itemMeta/pubStatus", "qcode", "uri")
    if not status and find_all(item, "itemMeta/pubStatus"):
        raise Rejected("invalid", "its pubStatus has no qcode, so the story is not published")
    embargoes = find_all(item, "itemMeta/embargoed")
    signals = map(code_of, attributes(item, "itemMeta/signal", "qcode", "uri"))
    subjects = attributes(item, "contentMeta/subject", "qcode")
    body = _body(item) or first_text(item, "contentMeta/description")
    return to_story(
        settings,
        id=item.get("guid"),
        version=item.get("version"),
        kind="flash" if not body else "correction" if "correction" in signals else "story",
        status=status,
        published_at=first_text(item, "itemMeta/versionCreated"),
        embargoed_until=text_of(embargoes[0]) if embargoes else None,
        headline=_headline(item),
        body=body,
        source=_provider(item),
        language=first_attribute(item, "contentMeta/language", "tag") or language_of(item),
        urgency=first_text(item, "contentMeta/urgency"),
        tickers=[code[2:] for code in subjects if code.startswith("R:")] + _instruments(item),
        topics=[
            name.removeprefix("N2:")
            for subject in find_all(item, "contentMeta/subject")
            if (name := first_text(subject, "name") or subject.get("qcode", "")) and not name.startswith("R:")
        ],
    )


def _headline(item: Element) -> str:
    headlines = sorted(find_all(item, "contentMeta/headline"), key=lambda found: "sub" in found.get("role", ""))
    inline = map(nitf.headline_in, find_all(item, "contentSet/inlineXML/nitf"))
    return next(filter(None, [*map(text_of, headlines), *inline]), "")


def _body(item: Element) -> str:
    """The renditions of a content set all say the same, so the first with text will do."""
    for inline in find_all(item, "contentSet/inlineXML"):
        documents = find_all(inline, "nitf")
        if body := nitf.body_in(documents[0]) if documents else simple_html(inline):
            return body
    for inline in find_all(item, "contentSet/inlineData"):
        if inline.get("contenttype", "text/plain").startswith("text/") and (data := (inline.text or "").strip()):
            return decode(base64.b64decode(data)) if "base64" in inline.get("encoding", "").lower() else data
    return ""


def _provider(item: Element) -> str:
    code = first_attribute(item, "itemMeta/provider", "qcode")
    return (
        first_text(item, "itemMeta/provider/name")
        or code_of(code)
        or first_attribute(item, "itemMeta/provider", "literal", "uri")
    )


def _instruments(item: Element) -> list[str]:
    return [symbol for found in item.iter("{*}hasInstrument") if (symbol := found.get("symbol"))]
