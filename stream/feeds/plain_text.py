"""A text file that is one story."""

import re
from collections.abc import Iterator

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES, Story

from .items import Entry
from .records import read_whole
from .streams import decode, refuse_wide_text, with_line_feeds
from .unpacking import Member

# A short first line that stands alone, and does not end as a sentence does.
_HEADLINE = re.compile(r"(?!By )([^\n]{0,149}[^\s.,:;])(?<![.][\"”])[ \t]*\n[ \t]*\n")


def read(member: Member, _settings: Settings) -> Iterator[Entry]:
    return read_whole(member.chunks, MAX_STORY_BYTES, _parse)


def text_in(content: bytes) -> str:
    text = decode(content)
    refuse_wide_text(text)
    return "\n".join(line.rstrip(" \t") for line in with_line_feeds(text).split("\n")).strip()


def _parse(content: bytes) -> Story:
    text = text_in(content)
    found = _HEADLINE.match(text)
    return Story(headline=found[1], body=text[found.end() :].lstrip("\n")) if found else Story(body=text)
