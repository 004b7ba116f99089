"""Files of JSON: a record a line, or objects in any layout, in an array or not."""

import contextlib
import itertools
import re
from collections.abc import Iterator

from pydantic_core import from_json, to_json

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES
from stream.runtime.errors import Rejected

from .fields import reference_summaries
from .items import Entry, attempt
from .json_objects import split_objects
from .json_records import LIST_NAMES, Parser, enveloped, parse_record, records_in
from .records import Pieces, read_records, split_at
from .streams import Chunks
from .unpacking import Member

_BOM = b"\xef\xbb\xbf"
_LINE_ENDS = re.compile(rb"[\r\n](?:\s*[\r\n])?")
_OPENS_BLOCK = re.compile(rb"\s*(?:\[|\{\s*[\r\n]\s*\")")
_ONE_VALUE_A_LINE = re.compile(rb"\{[^\r\n]*(?:\}[ \t]*[\r\n]|[^,\[:\s][ \t]*[\r\n]+\{)|\[[^\r\n]*\][\r\n]+[\[{]")
_LIST_OF_RECORDS = re.compile(rb'"(?:%s)"\s*:\s*(?=\[\s*\{)' % "|".join(LIST_NAMES).encode())
_BETWEEN_OBJECTS = b"[], \t\r\n" + _BOM


def read(member: Member, settings: Settings, parser: Parser | None = None, lines: bool = False) -> Iterator[Entry]:
    """`lines` says to expect a record a line, unless the file plainly begins otherwise."""
    head = member.head.removeprefix(_BOM).lstrip()
    # Where lines are records, they keep a broken one apart from the next more surely than brackets can.
    if _ONE_VALUE_A_LINE.match(head) or (lines and not _OPENS_BLOCK.match(head)):
        return _read(split_at(_LINE_ENDS, member.chunks), settings, parser, _BOM)
    return _read(_objects(member.chunks, settings), settings, parser, _BETWEEN_OBJECTS)


def _read(pieces: Pieces, settings: Settings, parser: Parser | None, filler: bytes) -> Iterator[Entry]:
    def entries(data: bytes, line: int) -> Iterator[Entry]:
        try:
            records = records_in(data, settings, line) if data.strip(filler) else []
        except Rejected as rejection:
            yield Entry(line, data, rejection)
            return
        for record in records:
            original = data if len(records) == 1 else to_json(record)
            references = reference_summaries(record) if isinstance(record, dict) else ()
            yield Entry(line, original, attempt(parse_record, record, settings, parser), references)

    return read_records(pieces, entries)


def _objects(chunks: Chunks, settings: Settings) -> Pieces:
    """If the first object is an envelope, each record in its list stands alone, however long or broken that is."""
    seen = bytearray()

    def remembered() -> Chunks:
        while len(seen) <= MAX_STORY_BYTES and (chunk := next(chunks, None)) is not None:
            seen.extend(chunk)
            yield chunk

    ends = (ending for _, ending in split_objects(remembered()) if ending is not None)
    with contextlib.suppress(Rejected):  # The real reading reports it.
        list(itertools.islice(ends, 2))  # That of whatever stands before the first object, and that of the object.
    head = bytes(seen)
    start = _start_of_list(head, settings)
    yield b"", head[:start]
    yield from split_objects(itertools.chain([head[start:]], chunks), in_envelope=start > 0)


def _start_of_list(head: bytes, settings: Settings) -> int:
    """Zero if there is no envelope. Fields after the list count too, as far as they can be read."""
    if not (found := _LIST_OF_RECORDS.search(head)):
        return 0
    for known in (head, head[: found.end()] + b"[]"):
        with contextlib.suppress(ValueError):
            value = from_json(known.removeprefix(_BOM), allow_partial=True)
            return 0 if enveloped(value, settings) is None else found.end()
    return 0
