"""Turns HTML, XHTML and NITF into paragraphs.

The parser reports tags one by one and builds no tree, so no depth of nesting can cost text or time.
"""

import html
import re
from html.parser import HTMLParser

from .characters import decode_entities, without_controls
from .paragraphs import CELL_BREAK, STOPS, Paragraph, Role
from .tags import BLOCKS, CODE, INLINE, UNSEEN, VOID
from .wraps import plain_paragraphs

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6 hl1 hl2 caption dt".split())
_ASIDES = frozenset(
    "address aside byline credit dateline distributor figcaption footer media-caption note tagline".split()
)
_ASIDE_CLASS = re.compile(r"(?:^|[\s_-])(?:byline|caption|credit|disclaimer)(?:\s|$)")
_HIDDEN_STYLE = re.compile(r"display:\s*+none")
_RAISED_STYLE = re.compile(r"vertical-align:\s*+(?:super|top)|(?<![\w-])top:\s*+-")
_TELLING_ATTRIBUTE = re.compile(r"""(?i)\s(?:(?:class|style)=(?:"[^"]*+"|'[^']*+')|hidden(?![^\s=]))""")
_END_OF = {name: re.compile(f"(?i)</{name}") for name in CODE}
_WHITE_SPACE = re.compile(r"\s+")
_INDENTED_WRAP = re.compile(r"(?<![\r\n])\r?\n[ \t]++(?=\S)")
_MARKS = {
    "sup": str.maketrans("0123456789()+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁺⁻⁻"),
    "sub": str.maketrans("0123456789()+-−", "₀₁₂₃₄₅₆₇₈₉₍₎₊₋₋"),
}
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "0123456789" * 2)
_FRACTION = re.compile(" ?([⁰¹²³⁴-⁹]{1,2})[/⁄]([₀-₉]{1,2})")  # noqa: RUF001
_FOOTNOTE_LETTER = re.compile(r"\s*[a-z]\s*")
_SPLIT_AMOUNT = re.compile(r"(?<![^ ])(\(?[$£€¥]\(?|\() \| (?=[(\d.])|(?<=[\d)]) \| (?=[)%]{1,2}(?: |$))")
_LONGEST_CELL = 120


def marked_up_paragraphs(text: str, markup: list[re.Match[str]]) -> list[Paragraph]:
    """`markup` is what `find_markup` found in the text."""
    # With only a link or some bold type in it, the text is still laid out by its own line breaks.
    keeps_lines = not any((tag["name"] or "").lower() in BLOCKS for tag in markup)
    source = _well_formed(text, markup, keeps_lines)
    return _Reader(keeps_lines, hides=True).read(source) or _Reader(keeps_lines, hides=False).read(source)


def _well_formed(text: str, markup: list[re.Match[str]], keeps_lines: bool) -> str:
    """Escapes all that is not markup. Leaves out code, comments, and what would hide the rest for want of an end."""
    last_end = {tag["name"].lower(): tag.start() for tag in markup if tag["end"]}
    parts, position = [], 0
    for tag in markup:
        if tag.start() < position:
            continue
        parts.append(_escaped(text[position : tag.start()], keeps_lines))
        position = tag.end()
        name, attributes = (tag["name"] or "").lower(), tag["attributes"] or ""
        if tag["comment"]:
            position = text.index("-->", position) + 3
        elif tag["end"]:
            parts.append(f"</{name}>")
        elif name in CODE:
            if not attributes.endswith("/") and last_end.get(name, 0) >= position:
                position = end.start() if (end := _END_OF[name].search(text, position)) else position
        elif name and (name not in UNSEEN or last_end.get(name, 0) > tag.start()):
            kept = "".join(_TELLING_ATTRIBUTE.findall(attributes))
            parts.append(f"<{name}{kept}{' /' if attributes.endswith('/') else ''}>")
    parts.append(_escaped(text[position:], keeps_lines))
    return "".join(parts)


def _escaped(text: str, keeps_lines: bool) -> str:
    text = _INDENTED_WRAP.sub(" ", text) if keeps_lines else text
    return html.escape(decode_entities(text.replace("]]>", "")), quote=False)


class _Reader(HTMLParser):
    def __init__(self, keeps_lines: bool, hides: bool) -> None:
        super().__init__()
        self._hides = hides
        self._keeps_lines = keeps_lines
        self._paragraphs: list[Paragraph] = []
        self._pieces: list[str] = []
        self._in_pre = self._wants_bullet = self._wants_space = False
        self._row_start: int | None = None
        self._cells = 0
        # Each of these lasts until the end tag that it names.
        self._hidden_by = self._role_by = self._marked_by = ""
        self._hidden_depth = 0
        self._hidden: list[str] = []
        self._role: Role = "prose"
        self._marks = _MARKS["sup"]

    def read(self, source: str) -> list[Paragraph]:
        self.feed(source)
        self.close()
        self._end_row()
        # What was hidden but never closed may well be the story.
        return self._paragraphs + plain_paragraphs(without_controls("\n\n".join(self._hidden)))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden_by:
            self._hidden_depth += tag == self._hidden_by
            return
        attributes = {name: (value or "").lower() for name, value in attrs}
        style = attributes.get("style", "")
        if self._hides and tag not in VOID and (tag in UNSEEN or "hidden" in attributes or _HIDDEN_STYLE.search(style)):
            self._hidden_by, self._hidden_depth = tag, 1
            return
        self._separate(tag)
        if tag in BLOCKS:
            self._start_block(tag, attributes.get("class", ""))
        elif tag in _MARKS or (tag in INLINE and _RAISED_STYLE.search(style)):
            self._marked_by, self._marks = tag, _MARKS.get(tag, _MARKS["sup"])

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_by:
            self._hidden_depth -= tag == self._hidden_by
            if not self._hidden_depth:
                self._hidden_by, self._hidden, self._wants_space = "", [], True
            return
        if tag != "br":
            self._separate(tag)
        if tag == self._marked_by:
            self._marked_by = ""
        if tag == self._role_by:
            self._role_by, self._role = "", "prose"
        self._in_pre &= tag != "pre"
        self._wants_bullet &= tag not in ("li", "ul", "ol")

    def handle_data(self, data: str) -> None:
        if self._hidden_by:
            self._hidden.append(data)
            return
        if not (self._keeps_lines or self._in_pre):
            data = _WHITE_SPACE.sub(" ", data)
        if self._marked_by:  # Level with the line, a footnote's mark would read as a digit, or "b" as billions.
            data = f" ({data.strip()})" if _FOOTNOTE_LETTER.fullmatch(data) else data.translate(self._marks)
        if self._wants_space and self._pieces and self._pieces[-1][-1:].isalnum() and data[:1].isalnum():
            data = " " + data
        self._wants_space = False
        self._pieces.append(data)

    def _separate(self, tag: str) -> None:
        if tag in ("tr", "table"):
            self._end_row()
        elif tag in BLOCKS:
            self._end_block()
        elif tag == "br":
            self._pieces.append("\n")
        elif tag not in INLINE:
            self._wants_space = True

    def _start_block(self, tag: str, classes: str) -> None:
        if tag in ("td", "th"):
            self._cells += 1
            self._row_start = len(self._paragraphs) if self._row_start is None else self._row_start
        if self._role == "label" and tag in ("p", "dd", "tr"):  # The heading was never closed.
            self._role_by, self._role = "", "prose"
        if not self._role_by and (tag in _HEADINGS or tag in _ASIDES or _ASIDE_CLASS.search(classes)):
            self._role_by, self._role = tag, "label" if tag in _HEADINGS else "aside"
        self._in_pre |= tag == "pre"
        self._wants_bullet |= tag == "li"

    def _end_block(self) -> None:
        text, self._marked_by = without_controls("".join(self._pieces)), ""
        self._pieces.clear()
        if not text or text.isspace():
            return
        if not text.isascii():
            text = _FRACTION.sub(lambda parts: f" {parts[1]}/{parts[2]}".translate(_DIGITS), text)
        if not (self._keeps_lines or self._in_pre):
            # In a cell, a line break parts two values. Elsewhere it may be a hard wrap.
            lines = [" ".join(line.split()) for line in text.split("\n")]
            text = ("\n\n" if self._cells else "\n").join(lines)
        paragraphs = plain_paragraphs(text)
        if self._wants_bullet:
            paragraphs[0].text, paragraphs[0].role = "• " + paragraphs[0].text.removeprefix("• "), "bullet"
            self._wants_bullet = False
        if self._role != "prose":
            for paragraph in paragraphs:
                paragraph.role = self._role
        self._paragraphs += paragraphs

    def _end_row(self) -> None:
        self._end_block()
        cells = [cell.text for cell in self._paragraphs[self._row_start :]] if self._cells > 1 else []
        # A table that only lays out the page has paragraphs in its cells.
        if len(cells) > 1 and not any(len(cell) > _LONGEST_CELL and cell.endswith(STOPS) for cell in cells):
            self._paragraphs[self._row_start :] = [Paragraph(_SPLIT_AMOUNT.sub(r"\1", CELL_BREAK.join(cells)), "row")]
        self._row_start, self._cells = None, 0
