"""The SGML files of Reuters-21578."""

import re
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from schemas.settings import Settings
from schemas.story import Story
from stream.runtime.errors import Rejected

from .items import Entry, attempt
from .records import read_records, split_at
from .streams import with_line_feeds
from .times import in_utc
from .unpacking import Member

# The archive names no zone. Its times fit New York: a GNP flash reads 08:30.
_ZONE = ZoneInfo("America/New_York")
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()

# The start tag, so that a record with no end tag does not swallow the next.
_RECORD_START = re.compile(rb"<REUTERS ")
_DOCTYPE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<!DOCTYPE[^>]{0,40}>\s*)?")
_UTF_8 = re.compile(rb"[\xc2-\xf4][\x80-\xbf]")
_ID = re.compile(r'NEWID="([^"]{1,40})"')
_DATE = re.compile(r"\s*(\d\d?)-([A-Z]{3})-(\d{4})\s+(\d\d?):(\d\d):(\d\d)(?:\.(\d\d))?")
_TOPIC = re.compile(r"<D>([^<]*)</D>")
_CONTROL_REFERENCE = re.compile(r"&#\d{1,3};")


def read(member: Member, settings: Settings) -> Iterator[Entry]:
    zone = settings.timezone or _ZONE

    def entries(record: bytes, line: int) -> Iterator[Entry]:
        story, end_tag, rest = record.rpartition(b"</REUTERS>")
        if _DOCTYPE.fullmatch(rest):  # It stands before a file's first record, also where files were joined.
            record = story + end_tag
        if record:
            yield Entry(line, record, attempt(_parse, record, zone))

    return read_records(split_at(_RECORD_START, member.chunks, opens_record=True), entries)


def _parse(record: bytes, zone: ZoneInfo) -> Story:
    if not record.isascii() and _UTF_8.search(record):
        raise Rejected("undecodable", "it was saved as UTF-8, but this format is Latin-1: save it as Latin-1")
    sgml = with_line_feeds(record.decode("latin-1"))
    story_id = _ID.search(sgml)
    if not story_id or sgml.find("</REUTERS>") != len(sgml) - len("</REUTERS>"):
        raise Rejected("undecodable", "this is not one whole <REUTERS> record with a NEWID")
    headline, body = _text(_element(sgml, "TITLE")), _text(_element(sgml, "BODY"))
    if '<TEXT TYPE="UNPROC">' in sgml:  # Nothing is tagged. A first line in capitals is the headline.
        body = _text(sgml.partition('<TEXT TYPE="UNPROC">')[2].partition("</TEXT>")[0])
        first_line, _, rest = body.partition("\n")
        if first_line.isupper():
            headline, body = first_line.strip(), rest
    return Story(
        id=story_id[1],
        kind="story" if body else "flash",
        published_at=_time(_element(sgml, "DATE"), zone),
        headline=headline,
        body=body,
        source="reuters",
        language="en",
        topics=_TOPIC.findall(_element(sgml, "TOPICS")),
    )


def _element(sgml: str, tag: str) -> str:
    start = sgml.find(f"<{tag}>")
    if start < 0:
        return ""
    end = sgml.find(f"</{tag}>", start)
    if end < 0:
        raise Rejected("undecodable", f"<{tag}> is never closed")
    return sgml[start + len(tag) + 2 : end]


def _text(sgml: str) -> str:
    return _CONTROL_REFERENCE.sub("", sgml).replace("&lt;", "<").replace("&amp;", "&").strip()


def _time(text: str, zone: ZoneInfo) -> datetime | None:
    """None where the archive's date is garbled: the story is still worth having."""
    found = _DATE.match(text)
    if not found:
        return None
    day, month, year, hour, minute, second, hundredths = found.groups("0")
    try:
        clock = int(hour), int(minute), int(second), int(hundredths) * 10_000
        return in_utc(datetime(int(year), _MONTHS.index(month) + 1, int(day), *clock, tzinfo=zone))
    except ValueError:
        return None
