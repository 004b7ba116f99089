"""Reuters Corpus Volume 1: one XML file a story."""

from schemas.settings import Settings
from schemas.story import Story

from .markup import Element, language_of, simple_html, text_of
from .stories import to_story

ITEMS = ("newsitem",)


def parse(item: Element, _document: Element, settings: Settings) -> Story:
    parts = {child.tag: child for child in item}
    body = simple_html(parts["text"]) if "text" in parts else ""
    return to_story(
        settings,
        id=item.get("itemid"),
        kind="story" if body else "flash",
        published_at=item.get("date"),
        headline=next(filter(None, (text_of(parts[name]) for name in ("headline", "title") if name in parts)), ""),
        body=body,
        source="reuters",
        language=language_of(item),
        topics=[
            code.get("code")
            for codes in item.iter("codes")
            if codes.get("class", "").startswith("bip:topics")
            for code in codes.iter("code")
        ],
    )
