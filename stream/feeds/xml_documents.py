"""Finds the items of an XML document and hands each to its format, for messages and files alike."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Protocol
from xml.sax.saxutils import quoteattr

from lxml import etree

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES, Story
from stream.runtime.errors import Rejected

from . import newsml_g2, nitf, rcv1, syndication
from .items import Entry, Skipped, attempt
from .markup import Element, entities_refused, name_of, parse_xml
from .records import Pieces, past_limit, read_records
from .streams import Chunks, take
from .unpacking import Member


class _Format(Protocol):
    @property
    def ITEMS(self) -> tuple[str, ...]: ...
    def parse(self, item: Element, document: Element, settings: Settings, /) -> Story | Skipped: ...


_FORMATS: list[_Format] = [rcv1, newsml_g2, nitf, syndication]
_FORMAT_BY_ITEM = {name: format for format in _FORMATS for name in format.ITEMS}
_LONGEST_TAG = 8192

_BEFORE_DECLARATION = re.compile(rb"\A(?:\xef\xbb\xbf)?\s+")
_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?<\?xml[^<>]*>")
_STRAY_AMPERSAND = re.compile(rb"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_CLOSERS = {b"<![CDATA[": b"]]>", b"<!--": b"-->"}


def read(member: Member, settings: Settings) -> Iterator[Entry]:
    return read_document(member.chunks, settings)


def read_document(chunks: Chunks, settings: Settings) -> Iterator[Entry]:
    """A large or broken document is read item by item, so that memory stays flat and one fault costs one item."""
    head = take(chunks, MAX_STORY_BYTES)
    lines_skipped = 0
    if blank := _BEFORE_DECLARATION.match(head):
        head, lines_skipped = head[blank.end() :], blank[0].count(b"\n")
    try:
        if len(head) + (blank.end() if blank else 0) > MAX_STORY_BYTES:
            raise past_limit(MAX_STORY_BYTES)
        document = parse_xml(head, lines_skipped + 1)
    except Rejected as rejection:
        yield from _read_item_by_item(head, chunks, rejection, lines_skipped, settings)
        return
    format = _format_of(document)
    if not format:
        detail = f"<{name_of(document)[:40]}> is not the root of NewsML-G2, NITF, RCV1, RSS or Atom"
        yield Entry(None, head, Rejected("invalid", detail))
        return
    for item in document.iter(*_tags(format.ITEMS)):
        outcome = attempt(format.parse, item, document, settings)
        if item is document:
            yield Entry(None, head, outcome)
        else:
            yield Entry(lines_skipped + (item.sourceline or 1), etree.tostring(item, with_tail=False), outcome)


def _format_of(document: Element) -> _Format | None:
    if name_of(document) in syndication.ROOTS:
        return syndication
    if name_of(document) == "newsMessage":
        return newsml_g2
    first = next(document.iter(*_tags(rcv1.ITEMS + newsml_g2.ITEMS + nitf.ITEMS)), None)
    return None if first is None else _FORMAT_BY_ITEM[name_of(first)]


@functools.cache
def _tags(names: tuple[str, ...]) -> list[str]:
    return ["{*}" + name for name in names]


def _read_item_by_item(
    head: bytes, rest: Chunks, fault: Rejected, lines_skipped: int, settings: Settings
) -> Iterator[Entry]:
    """`fault` is why the document could not be read whole."""
    first = _tokens(tuple(_FORMAT_BY_ITEM), only_tags=True).search(head)
    prolog = head[: first.start()] if first else b""
    try:
        if b"<!ENTITY" in (prolog or head):
            raise entities_refused()
        if not first:
            raise fault
        # The root's start tag has the namespaces, and a feed's title follows it.
        document = parse_xml(_mended(prolog) + b"<empty/>", recover=True)
        format = _FORMAT_BY_ITEM[first["name"].decode()]
        if format is syndication and name_of(document) not in syndication.ROOTS:
            raise fault
    except Rejected as rejection:
        yield Entry(None, head, rejection)
        return
    opening = _opening(prolog, document)
    tail: bytes | None = b""

    def parse(record: bytes, line: int) -> Story | Skipped:
        (item,) = parse_xml(opening + _mended(record) + b"</items>", line)
        return format.parse(item, document, settings)

    def entries(record: bytes, line: int) -> Iterator[Entry]:
        nonlocal tail
        tag = _tokens(format.ITEMS, only_tags=True).search(record)
        if tag and not tag.start() and not tag["end"]:
            outcome = attempt(parse, record, line)
            tail = None if isinstance(outcome, Rejected) else b""  # One letter will do for a cut in an item.
            yield Entry(line, record, outcome)
        else:
            tail = record
            if tag and tag["end"] and b"<!--" not in record:
                yield Entry(line, record, Rejected("undecodable", f"this </{tag['name'].decode()}> has no start tag"))

    pieces = _split_items(itertools.chain([head], rest), format.ITEMS)
    yield from read_records(itertools.chain([(b"", b"\n" * lines_skipped)], pieces), entries)
    root = name_of(document).encode()
    if root != b"empty" and tail is not None and root + b">" not in tail:
        yield Entry(None, tail, Rejected("undecodable", f"<{root.decode()}> is never closed: it may be cut short"))


def _mended(xml: bytes) -> bytes:
    """Many feeds write "AT&T" or "&nbsp;" as they would in HTML."""
    return _STRAY_AMPERSAND.sub(lambda found: found[1] or b"&amp;", xml)


def _opening(prolog: bytes, document: Element) -> bytes:
    """Gives an item its document's encoding and namespaces, and adds no line."""
    declaration = _DECLARATION.match(prolog)
    namespaces = list(document.iter(etree.Element))[-1].nsmap
    names = "".join(f" xmlns{f':{prefix}' if prefix else ''}={quoteattr(uri)}" for prefix, uri in namespaces.items())
    return (b" ".join(declaration[0].split()) if declaration else b"") + f"<items{names}>".encode()


@functools.cache
def _tokens(names: tuple[str, ...], only_tags: bool = False) -> re.Pattern[bytes]:
    tag = rb"<(?P<end>/?)(?:\w{1,20}:)?(?P<name>%s)(?:\s[^<>]{0,8000})?/?>" % "|".join(names).encode()
    return re.compile(tag if only_tags else tag + rb"|<!\[CDATA\[|\]\]>|<!--|-->")


def _split_items(chunks: Chunks, names: tuple[str, ...]) -> Pieces:
    """Cuts before each item and after it. A tag in a comment or in CDATA is only text."""
    rest, awaited = b"", None
    for chunk in itertools.chain(chunks, [None]):
        buffer, start = rest + (chunk or b""), 0
        decided = len(buffer) if chunk is None else max(0, len(buffer) - _LONGEST_TAG)
        for token in _tokens(names).finditer(buffer):
            if token.start() >= decided:
                break
            decided = max(decided, token.end())
            if awaited or not token["name"]:
                awaited = (None if token[0] == awaited else awaited) if awaited else _CLOSERS.get(token[0])
                continue
            if not token["end"]:
                yield buffer[start : token.start()], b""
                start = token.start()
            if token["end"] or token[0].endswith(b"/>"):
                yield buffer[start : token.end()], b""
                start = token.end()
        yield buffer[start:decided], None
        rest = buffer[decided:]
    yield b"", b""
