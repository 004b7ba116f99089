"""RSS 0.9 to 2.0, and Atom with the deleted entries of RFC 6721."""

import re

from schemas.settings import Settings
from schemas.story import Story

from .markup import Element, language_of, name_of, simple_html, text_of
from .stories import to_story

ITEMS = "item", "entry", "deleted-entry"
ROOTS = "rss", "RDF", "feed", "entry"

_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
# Other modules use the same names for other things: a picture's `title`, or its `content`.
_NAMESPACES = (
    "{http://www.w3.org/2005/Atom}",
    "{http://purl.org/atom/ns#}",
    "{http://purl.org/rss/",
    "{http://purl.org/dc/",
    "{http://my.netscape.com/rdf/",
    "{http://backend.userland.com/",
)
_BODIES = "encoded", "content", "description", "summary"
# All that follows it would be lost as part of the tag, so the next best body is taken.
_UNCLOSED_ATTRIBUTE = re.compile(r'<\w[^<>]{0,200}="[^"]*+\Z')
_TIMES = "pubDate", "pubdate", "date", "published", "issued", "updated", "modified"


def parse(item: Element, document: Element, settings: Settings) -> Story:
    if name_of(item) == "deleted-entry":
        return to_story(settings, id=item.get("ref"), status="withdrawn", published_at=item.get("when"))
    parts, about = _parts(item), _about_feed(document)
    bodies = [markup for name in _BODIES for part in parts.get(name, []) if (markup := _markup(part))]
    body = min(bodies, key=lambda markup: bool(_UNCLOSED_ATTRIBUTE.search(markup)), default="")
    return to_story(
        settings,
        # Not the link, which several items may share.
        id=_text(parts, "guid") or _text(parts, "id") or item.get(_ABOUT),
        kind="story" if body else "flash",
        published_at=[_text(parts, name) for name in _TIMES],
        headline=_text(parts, "title"),
        body=body,
        source=about.get("title", "")[:100],
        language=_text(parts, "language") or language_of(item) or about.get("language") or language_of(document),
        topics=[
            label
            for part in parts.get("category", []) + parts.get("subject", [])
            if (label := part.get("term") or text_of(part))
        ],
    )


def _parts(item: Element) -> dict[str, list[Element]]:
    parts: dict[str, list[Element]] = {}
    for child in item:
        if name_of(child) and (str(child.tag).startswith(_NAMESPACES) or child.tag == name_of(child)):
            parts.setdefault(name_of(child), []).append(child)
    return parts


def _about_feed(document: Element) -> dict[str, str]:
    """Only what stands before the first item, which a reader of a stream also has."""
    channel = document[0] if len(document) and name_of(document[0]) == "channel" else document
    about: dict[str, str] = {}
    for child in [] if name_of(document) == "entry" else channel:
        if (name := name_of(child)) in ITEMS:
            break
        if name in ("title", "language"):
            about.setdefault(name, text_of(child))
    return about


def _text(parts: dict[str, list[Element]], name: str) -> str:
    return next(filter(None, map(text_of, parts.get(name, []))), "")


def _markup(part: Element) -> str:
    kind = part.get("type", "text")
    if not (kind.startswith("text") or "html" in kind):  # Atom's content may be a picture in Base64.
        return ""
    if any(map(name_of, part)):
        return simple_html(part)
    return "".join(map(str, part.itertext())).strip()
