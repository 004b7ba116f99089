"""Gathers a byte stream into records, in bounded memory however large a record is."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator

from schemas.story import MAX_STORY_BYTES, Story
from stream.runtime.errors import Rejected

from .items import Entry, attempt
from .streams import Chunks, take

Pieces = Iterator[tuple[bytes, bytes | None]]
"""A stream in pieces, each with the separator after it, or with None if its record goes on."""

_LONGEST_SEPARATOR = 64


def read_records(pieces: Pieces, read: Callable[[bytes, int], Iterable[Entry]]) -> Iterator[Entry]:
    """Hands `read` each record that is not blank, with the number of its first line."""
    line = 1
    kept: list[bytes] = []
    size, newlines, overflow = 0, 0, None
    for piece, ending in pieces:
        size += len(piece)
        newlines += _line_ends(piece)
        if overflow:
            overflow.update(piece)
        else:
            kept.append(piece)
            overflow = hashlib.sha256(b"".join(kept)) if size > MAX_STORY_BYTES else None
        if ending is None:
            continue
        record = b"".join(kept)
        if overflow:
            rejection = Rejected.too_large("the record", size, MAX_STORY_BYTES)
            yield Entry(line, record, rejection, size_and_hash=(size, overflow.hexdigest()))
        elif record and not record.isspace():
            yield from read(record, line)
        line += newlines + _line_ends(ending)
        kept, size, newlines, overflow = [], 0, 0, None


def split_at(separator: re.Pattern[bytes], chunks: Chunks, opens_record: bool = False) -> Pieces:
    """With `opens_record`, what matches is the start of the next record."""
    rest = b""
    for chunk in chunks:
        buffer, start = rest + chunk, 0
        # A carriage return at the very end may be the first half of a line end.
        for match in separator.finditer(buffer, 0, len(buffer) - buffer.endswith(b"\r")):
            yield buffer[start : match.start()], b"" if opens_record else match[0]
            start = match.start() if opens_record else match.end()
        undecided = max(start, len(buffer) - _LONGEST_SEPARATOR)
        undecided -= undecided > start and buffer[undecided - 1 : undecided] == b"\r"
        yield buffer[start:undecided], None
        rest = buffer[undecided:]
    yield rest.removesuffix(b"\r"), b""


def read_whole(chunks: Chunks, limit: int, parse: Callable[[bytes], Story]) -> Iterator[Entry]:
    """For a file that is one story."""
    content = take(chunks, limit)
    yield Entry(None, content, past_limit(limit) if len(content) > limit else attempt(parse, content))


def past_limit(limit: int) -> Rejected:
    return Rejected("too_large", f"it has more than the limit of {limit:,} bytes")


def _line_ends(text: bytes) -> int:
    return text.count(b"\n") or text.count(b"\r")
