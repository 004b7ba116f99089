"""Cuts a byte stream into records, in bounded memory however large a record is."""

import hashlib
import re
from collections.abc import Callable, Iterator
from io import BufferedIOBase

from schemas.records import DeadLetter
from schemas.story import MAX_STORY_BYTES, Story
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Rejected

from .items import Item, to_item

_CHUNK_BYTES = 1 << 16
_LONGEST_SEPARATOR = 64


def read_records(
    file: BufferedIOBase, name: str, separator: re.Pattern[bytes], parse: Callable[[bytes], Story]
) -> Iterator[Item | DeadLetter]:
    """Parses whatever stands between two separators, unless it is blank."""
    line = 1
    kept: list[bytes] = []
    size, newlines, overflow = 0, 0, None
    for piece, ending in _pieces(file, separator):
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
            letter = dead_letter(
                Rejected.too_large("the record", size, MAX_STORY_BYTES), "reader", f"{name}:{line}", record
            )
            yield letter.model_copy(update={"size": size, "sha256": overflow.hexdigest()})
        elif record and not record.isspace():
            yield to_item(f"{name}:{line}", record, parse)
        line += newlines + _line_ends(ending)
        kept, size, newlines, overflow = [], 0, 0, None


def _pieces(file: BufferedIOBase, separator: re.Pattern[bytes]) -> Iterator[tuple[bytes, bytes | None]]:
    """The stream in pieces, each with the separator after it, or with None if its record goes on."""
    rest = b""
    while chunk := file.read1(_CHUNK_BYTES):
        buffer, start = rest + chunk, 0
        # A carriage return at the very end may be the first half of a line end.
        for match in separator.finditer(buffer, 0, len(buffer) - buffer.endswith(b"\r")):
            yield buffer[start : match.start()], match[0]
            start = match.end()
        undecided = max(start, len(buffer) - _LONGEST_SEPARATOR)
        yield buffer[start:undecided], None
        rest = buffer[undecided:]
    yield rest.removesuffix(b"\r"), b""


def _line_ends(text: bytes) -> int:
    return text.count(b"\n") or text.count(b"\r")
