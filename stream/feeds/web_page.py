"""An HTML page: its headline, its time, and the part that is the article."""

import html
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sized
from typing import Any

from lxml import etree
from lxml.html.defs import tags as html_tags
from pydantic_core import from_json

from schemas.settings import Settings
from schemas.story import Story
from stream.runtime.errors import Rejected

from .items import Entry
from .markup import Element, simple_html, text_of
from .records import read_whole
from .stories import to_story
from .streams import decode
from .unpacking import Member

MAX_PAGE_BYTES = 10_000_000
MOST_NODES = 300_000

_CHARSET = re.compile(rb"""(?i)<(?:meta[^<>]{1,200}charset|\?xml[^<>]{1,50}encoding)\s*=\s*["']?([\w-]+)""")
_WHOLE_PAGE = re.compile(r"(?i)<html[\s>]")
_BLOCK_TAG = re.compile(r"(?i)<(?:p|div|br|pre|li|table)[\s>/]")
# A parser would take <ACME.L> and <Acme Bank> for tags, and drop them.
_CODE_OR_NAME = re.compile(r"<([A-Z][\w.=^&'-]*+)(?: [^<>=\"]{1,80})?>")
_FURNITURE_TAGS = "script", "style", "noscript", "template", "nav", "aside", "footer", "button", "select", "dialog"
_FURNITURE_NAME = re.compile(
    r"(?i)(?:^|\s)(?:ads?|advert\w*|breadcrumbs?|comments?|cookies?|footer|menu|nav|navbar|newsletter|promo|related"
    r"|sharing|share(?!-price)|sidebar|social)(?:[\s_-]|$)"
)
_HIDDEN_STYLE = re.compile(r"(?i)display\s*:\s*none")
_TIME_NAMES = {"datepublished", "datemodified", "article:published_time", "article:modified_time", "og:updated_time"}
_TIME_NAMES |= {"date", "pubdate", "publishdate", "dc.date", "dc.date.issued", "dcterms.issued", "dcterms.modified"}
_STARTS_WITH_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST_BYLINE = 100
_TRIMMINGS = re.compile(r"[^\d.]{0,60}")
_MOST_TIMES = 20
_ARTICLE_SHARE = 0.9


def read(member: Member, settings: Settings) -> Iterator[Entry]:
    return read_whole(member.chunks, MAX_PAGE_BYTES, lambda content: _parse(content, settings))


def body_of(markup: str) -> str:
    """The body that a feed gives as HTML, in a form that cannot be taken for plain text."""
    if _WHOLE_PAGE.search(markup, 0, 1000):
        return _headline_and_body(_tree(markup), "")[1]
    return markup.strip() if _BLOCK_TAG.search(markup) else f"<p>{markup.strip()}</p>"


def _parse(content: bytes, settings: Settings) -> Story:
    declared = None if content.startswith(b"\xef\xbb\xbf") else _CHARSET.search(content, 0, 4096)
    encoding = declared[1].decode().lower() if declared else "utf-8-sig"
    try:  # The HTML standard reads Latin-1 as Windows-1252.
        page = _tree(decode(content, "cp1252" if encoding in ("iso-8859-1", "latin1", "us-ascii") else encoding))
    except LookupError:
        raise Rejected("undecodable", f"its charset {encoding!r} is unknown: save it as UTF-8") from None
    meta = [
        ((tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(), tag.get("content", ""))
        for tag in page.iter("meta")
    ]
    times = [value for name, value in meta if name in _TIME_NAMES] + list(_linked_data_times(page))
    title = dict(meta).get("og:title") or next(map(text_of, page.iterfind("head/title")), "")
    first_dated_line = list(itertools.islice(_dated_lines(page), 1))  # It may stand in a header or footer.
    headline, body = _headline_and_body(page, title)
    times = times or list(_dated_lines(page)) or first_dated_line
    return to_story(
        settings,
        # A date alone would count from its end, and so outrank the exact time of the same day.
        published_at=[
            time for time in times if not any(other != time and other.startswith(time) for other in times[:_MOST_TIMES])
        ],
        headline=headline,
        body=body,
        source=dict(meta).get("og:site_name"),
        language=page.get("lang"),
    )


class _NodeCounter:
    """Takes a parser's events in place of a tree, in which a one-letter attribute would cost 100 bytes."""

    def __init__(self) -> None:
        self._count = 0

    def start(self, _tag: str, attributes: Sized) -> None:
        self._count += 1 + len(attributes)
        if self._count > MOST_NODES:
            raise Rejected("too_large", f"the page has more than the limit of {MOST_NODES:,} tags and attributes")

    def close(self) -> None:
        pass


def _tree(markup: str) -> Element:
    markup = _CODE_OR_NAME.sub(lambda tag: tag[0] if tag[1].lower() in html_tags else html.escape(tag[0]), markup)
    if len(markup) > MOST_NODES:
        counter: Any = _NodeCounter()  # The stubs ask for every event, but lxml needs only those that we want.
        etree.fromstring(markup.encode(), etree.HTMLParser(encoding="utf-8", target=counter))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    page = etree.fromstring(markup.encode(), parser)
    for error in parser.error_log.filter_from_fatals():
        raise Rejected("too_large", f"the page cannot be read past line {error.line}: {error.message}")
    if page is None:
        raise Rejected("invalid", "the page is empty")
    return page


def _linked_data_times(page: Element) -> Iterator[str]:
    for script in page.iterfind(".//script[@type='application/ld+json']"):
        try:
            data: Any = from_json(script.text or "")
        except ValueError:
            continue
        things = data.get("@graph", [data]) if isinstance(data, dict) else data
        for thing in things if isinstance(things, list) else []:
            if isinstance(thing, dict):
                yield from (thing[key] for key in ("datePublished", "dateModified") if isinstance(thing.get(key), str))


def _dated_lines(page: Element) -> Iterator[str]:
    """A time within a sentence is that of some event, and not of the story."""
    for tag in itertools.islice(page.iter("time"), _MOST_TIMES):
        in_prose = any(len(text_of(paragraph)) > _LONGEST_BYLINE for paragraph in tag.iterancestors("p"))
        if not in_prose and _STARTS_WITH_DATE.match(time := tag.get("datetime", "")):
            yield time


def _headline_and_body(page: Element, title: str) -> tuple[str, str]:
    _remove_furniture(page)
    article = _article(page)
    headings = (found for scope in (article, *article.iterancestors()) for found in scope.iter("h1") if text_of(found))
    heading = next(headings, None)
    headline = title if heading is None else text_of(heading)
    # Outside the article, a heading may be the site's name.
    if heading is not None and title and article not in heading.iterancestors() and not title.startswith(headline):
        headline = title
    if heading is not None:
        _erase(heading)
    for site_header in article.findall("header") if article.tag == "body" else []:
        _erase(site_header)
    return headline, simple_html(_without_trimmings(article))


def _erase(element: Element) -> None:
    tail = element.tail
    element.clear()
    element.tag, element.tail = "span", tail


def _without_trimmings(article: Element, levels: int = 3) -> Element:
    """Section names and credits, with no figure or sentence, may stand beside the element that has the paragraphs."""
    sizes = _paragraph_sizes(article)
    for child in article.iterchildren("div", "section"):
        if levels and sizes[child] == sizes[article] > 0:
            trimmings = text_of(article).replace(text_of(child), "", 1)
            return _without_trimmings(child, levels - 1) if _TRIMMINGS.fullmatch(trimmings) else article
    return article


def _remove_furniture(page: Element) -> None:
    etree.strip_elements(page, *_FURNITURE_TAGS, with_tail=False)
    sizes = _paragraph_sizes(page)
    for element in list(page.iterfind("body//*")):
        hidden = element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style", ""))
        picture = element.tag == "figure" and element.find(".//table") is None
        named = picture or _FURNITURE_NAME.search(f"{element.get('class', '')} {element.get('id', '')}")
        # Such a name may also stand on what holds the article.
        if (hidden or named) and 2 * sizes[element] <= sizes[page] and element.tag not in ("span", "td", "tr", "table"):
            _erase(element)


def _article(page: Element) -> Element:
    """What the page itself calls the article, or else the innermost element that has nearly all the paragraphs."""
    sizes = _paragraph_sizes(page)
    for path in (".//*[@itemprop='articleBody']", ".//article", ".//main", ".//*[@role='main']"):
        marked = max(page.iterfind(path), key=sizes.__getitem__, default=None)
        if marked is not None and 2 * sizes[marked] >= sizes[page] and text_of(marked):
            return marked
    article = next(page.iter("body"), page)
    if 2 * sizes[page] < len(text_of(article)):  # Its text is not in <p>, so they say nothing of where it is.
        return article
    while inner := [child for child in article if sizes[child] > _ARTICLE_SHARE * sizes[page] and child.tag != "p"]:
        has_lead = any(sizes[before] > _LONGEST_BYLINE for before in inner[0].itersiblings(preceding=True))
        if has_lead or any(table is not inner[0] for table in article.iterchildren("table")):
            break
        article = inner[0]
    return article


def _paragraph_sizes(page: Element) -> Counter[Element]:
    """For each element, the characters in the paragraphs within it."""
    sizes: Counter[Element] = Counter()
    for element in reversed(list(page.iter())):
        if element.tag in ("p", "pre") and not sizes[element]:
            sizes[element] = len(text_of(element))
        if sizes[element] and (parent := element.getparent()) is not None:
            sizes[parent] += sizes[element]
    return sizes
