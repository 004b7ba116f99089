"""Tells markup from the other things that wires put in angle brackets: <ACME.L>, <Acme Bank>, <P>, and x < y."""

import re
from collections import defaultdict
from collections.abc import Iterator

BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form
    h1 h2 h3 h4 h5 h6 header hgroup hr html li main ol p pre section summary table tbody td tfoot th thead tr ul
    abstract block body.content body.end body.head bq byline credit dateline distributor hedline hl1 hl2 media
    media-caption nitf note tagline""".split()
)
"""HTML's, then NITF's."""
INLINE = frozenset(
    """a abbr acronym b bdi bdo big cite code data dfn em font i ins kbd label mark nobr q samp small span strong sub
    sup time tt u var wbr chron city country event function location money num org person state""".split()
)
VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
CODE = frozenset(["script", "style"])
UNSEEN = frozenset(
    "audio button canvas del head iframe nav noscript object s select strike svg template title video".split()
)

_KNOWN = BLOCKS | INLINE | VOID | CODE | UNSEEN
_OFTEN_UNCLOSED = frozenset("p br hr li dd dt tr td th".split())
_TAG = re.compile(
    r"<(?:(?P<end>/)?(?P<name>[A-Za-z][\w:.-]{0,60}+)"
    r"""(?P<attributes>/|\s(?:[^<>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=){0,200}+)?>"""
    r"|(?P<comment>!--)|(?P<cdata>!\[CDATA\[)|(?:!(?i:doctype|\[(?:end)?if)|\?xml)[^<>]*+>)"
)
# Nearly all plain text fails this quick test.
_ANY_SIGN = re.compile(r"<(?:[/!?a-z]|(?:P|BR|HR|LI|D[DT]|T[RDH])>|[A-Z][^<>=/]*+[=/])")
_QUOTED_VALUE = re.compile(r"""[A-Za-z]\s?=\s?["']""")
_OPENS_WITH_VALUE = re.compile(r"(?i)(?:\s++(?:nowrap|noshade|hidden))?\s++[a-z][\w:-]*+=")
_FLAGS = re.compile(r"(?i)(?:\s++(?:hidden|nowrap|noshade|async|defer|controls|open|itemscope|allowfullscreen))++\s*+")
_WORD_BEFORE = re.compile(r"(?:\w\s{1,2}|\()$")
_LOWER_CASE_AFTER = re.compile(r"\s{1,2}[a-z]|[,;)]|['’]s\b")
_ON_ITS_OWN = re.compile(r"""<\w+>(?:[\w"“]|(?<=\S<BR>)\r?\n)|(?<![^\n])<\w+>\r?\n""")


def find_markup(text: str) -> list[re.Match[str]]:
    """In order: tags, with the groups `end`, `name` and `attributes`; declarations; and where comments and CDATA open.

    An end tag is always markup, and so is a tag with attributes. A bare start tag may be a code, so it needs its
    end tag or some other sign.
    """
    if not _ANY_SIGN.search(text):
        return []
    markup: list[re.Match[str]] = []
    unclosed: defaultdict[tuple[str, bool], list[tuple[re.Match[str], bool]]] = defaultdict(list)
    for tag in _candidates(text):
        name = tag["name"]
        if name is None:
            markup.append(tag)
        elif tag["end"]:
            markup.append(tag)
            if starts := unclosed[name, False] or unclosed[name, True] or unclosed[name.swapcase(), False]:
                start, is_counted = starts.pop()
                markup += [] if is_counted else [start]
        elif _is_surely_a_tag(name, attributes := (tag["attributes"] or "").rstrip()):
            markup.append(tag)
            unclosed[name, False].append((tag, True))
        elif not attributes or _OPENS_WITH_VALUE.match(attributes):
            unclosed[name, _reads_as_a_code(tag)].append((tag, False))
    bare = [tag for (_, is_code), tags in unclosed.items() if not is_code for tag, counted in tags if not counted]
    markup += _tags_left_open(bare, markup)
    return sorted(markup, key=re.Match.start)


def _candidates(text: str) -> Iterator[re.Match[str]]:
    last_comment_end = text.rfind("-->")
    return (tag for tag in _TAG.finditer(text) if not tag["comment"] or tag.end() <= last_comment_end)


def _is_surely_a_tag(name: str, attributes: str) -> bool:
    if not attributes:
        return name in _OFTEN_UNCLOSED
    is_known = name.lower() in _KNOWN
    if attributes.strip() == "/":  # <GOL/> is a code.
        return is_known or name.islower() or ":" in name
    if _QUOTED_VALUE.search(attributes):
        return True
    return is_known and bool(_OPENS_WITH_VALUE.match(attributes) or _FLAGS.fullmatch(attributes))


def _reads_as_a_code(tag: re.Match[str]) -> bool:
    """As in "Pandora <P> rose", where a tag would touch the text that it marks."""
    text, after = tag.string, tag.end()
    if not tag["name"].isupper() or text[after : after + 1].isalnum():
        return False
    return bool(_LOWER_CASE_AFTER.match(text, after) or _WORD_BEFORE.search(text, max(0, tag.start() - 3), tag.start()))


def _tags_left_open(bare: list[re.Match[str]], markup: list[re.Match[str]]) -> list[re.Match[str]]:
    """Old pages write <P> and <BR> in capitals and never close them; a page that was cut short closes nothing."""
    capitals = [tag for tag in bare if tag["name"].isupper() and tag["name"].lower() in _OFTEN_UNCLOSED]
    if capitals and not (
        any((tag["name"] or "").isupper() for tag in markup)
        or any(_ON_ITS_OWN.match(tag.string, tag.start()) for tag in capitals)
    ):
        capitals = []
    return capitals + [tag for tag in bare if tag["name"] in (_KNOWN if markup or capitals else BLOCKS)]
