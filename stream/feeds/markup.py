"""What the XML and HTML formats share: safe parsing, and a body as simple HTML."""

import html
import re
from collections.abc import Iterator

from lxml import etree

from stream.runtime.errors import Rejected

Element = etree._Element

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_POSITION = re.compile(r",? line \d+(?:, column \d+)?")

_BLOCKS = {name: name for name in "p div pre blockquote ul ol li dl dt dd h1 h2 h3 h4 h5 h6".split()}
_BLOCKS |= {name: name for name in "table caption tr td th".split()}
_BLOCKS |= dict.fromkeys("section article main header footer address center block note".split(), "div")
_BLOCKS |= {"hl2": "h2", "bq": "blockquote"}
# These change what a figure says: 10<sup>2</sup> is not 102.
_INLINE = {"sup", "sub", "del", "s", "strike"}
_NOT_TEXT = set("head script style noscript template svg iframe object video audio figcaption media".split())


def parse_xml(data: bytes, first_line: int = 1, recover: bool = False, encoding: str | None = None) -> Element:
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        recover=recover,
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        line = first_line + (error.lineno or 1) - 1
        raise Rejected("undecodable", f"the XML is broken in line {line}: {_POSITION.sub('', error.msg)}") from None
    if root is None:
        raise Rejected("undecodable", "it is not XML")
    # libxml2 expands an entity in an attribute whatever it is told, so none may be declared.
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and any(True for _ in declarations.iterentities()):
        raise entities_refused()
    return root


def entities_refused() -> Rejected:
    return Rejected("invalid", "it declares XML entities, which are never expanded")


def name_of(element: Element) -> str:
    """Without its namespace. Empty for an entity reference."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def find_all(element: Element, path: str) -> list[Element]:
    """Takes a path of names such as `itemMeta/signal`, in whatever namespace."""
    return element.findall("{*}" + path.replace("/", "/{*}"))


def text_of(element: Element) -> str:
    return " ".join(("".join(map(str, element.itertext())) if len(element) else element.text or "").split())


def first_text(element: Element, path: str) -> str:
    return next(filter(None, map(text_of, find_all(element, path))), "")


def attributes(element: Element, path: str, *names: str) -> list[str]:
    """Of each element at `path`, the first of these attributes that it has."""
    return [value for found in find_all(element, path) if (value := next(filter(None, map(found.get, names)), ""))]


def first_attribute(element: Element, path: str, *names: str) -> str:
    return next(iter(attributes(element, path, *names)), "")


def language_of(element: Element) -> str | None:
    return next(filter(None, (each.get(_LANGUAGE) for each in (element, *element.iterancestors()))), None)


def simple_html(element: Element) -> str:
    """Its content with only paragraph, list and table tags, whichever markup it was in. Empty if it has no text."""
    parts = list(_content(element, keep_spaces=False))
    if not any(part.strip() and not part.startswith("<") for part in parts):
        return ""
    body = "".join(parts).strip()
    return body if body.startswith("<") and body.endswith(">") else f"<div>{body}</div>"


def _content(element: Element, keep_spaces: bool) -> Iterator[str]:
    if element.text:
        yield _escaped(element.text, keep_spaces)
    for child in element:
        name = name_of(child)
        if not name:
            yield child.text or ""  # Such as &nbsp;, from a DTD that is never fetched.
        elif name in ("br", "hr"):
            yield "<br>"
        elif name not in _NOT_TEXT:
            tag = name if name in _INLINE else _BLOCKS.get(name)
            yield f"<{tag}>" if tag else ""
            yield from _content(child, keep_spaces or name == "pre")
            yield f"</{tag}>" if tag else ""
        if child.tail:
            yield _escaped(child.tail, keep_spaces)


def _escaped(text: str, keep_spaces: bool) -> str:
    if not keep_spaces:
        words = " ".join(text.split())
        text = " " * text[0].isspace() + words + " " * (bool(words) and text[-1].isspace())
    return html.escape(text, quote=False)
