"""IPTC's News Industry Text Format, alone or inside NewsML-G2 or ninjs."""

from schemas.settings import Settings
from schemas.story import Story

from .markup import Element, attributes, find_all, first_attribute, first_text, language_of, parse_xml, simple_html
from .stories import to_story

ITEMS = ("nitf",)


def parse(nitf: Element, _document: Element, settings: Settings) -> Story:
    status = next(iter(attributes(nitf, "head/docdata", "management-status")), "").lower()
    release = attributes(nitf, "head/docdata/date.release", "norm")
    has_embargo = status == "embargoed" or find_all(nitf, "head/docdata/date.release")
    body = body_in(nitf)
    return to_story(
        settings,
        id=first_attribute(nitf, "head/docdata/doc-id", "id-string"),
        kind="flash" if not body else "correction" if find_all(nitf, "head/docdata/correction") else "story",
        status="usable" if status == "embargoed" else status,
        published_at=attributes(nitf, "head/docdata/date.issue", "norm")
        or attributes(nitf, "head/pubdata", "date.publication")
        or release,
        embargoed_until="".join(release[:1]) if has_embargo else None,
        headline=headline_in(nitf),
        body=body,
        source=first_text(nitf, "body/body.head/distributor"),
        language=language_of(nitf),
        urgency=first_attribute(nitf, "head/docdata/urgency", "ed-urg"),
        topics=attributes(nitf, "head/tobject/tobject.subject", "tobject.subject.type"),
    )


def headline_in(nitf: Element) -> str:
    return first_text(nitf, "body/body.head/hedline/hl1") or first_text(nitf, "head/title")


def body_in(nitf: Element) -> str:
    content = "".join(map(simple_html, find_all(nitf, "body/body.content")))
    return content or "".join(map(simple_html, find_all(nitf, "body/body.head/abstract")))


def body_of(markup: str) -> str:
    """Of a whole NITF document, or of some of its paragraphs."""
    if markup.lstrip().startswith(("<?xml", "<!DOCTYPE", "<nitf")):
        root = parse_xml(markup.strip().encode(), encoding="utf-8")
        return body_in(root) if find_all(root, "body") else simple_html(root)
    return simple_html(parse_xml(f"<body>{markup}</body>".encode()))
