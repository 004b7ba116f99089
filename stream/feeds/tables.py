"""CSV and TSV: a story a row, under a header that names the columns."""

import csv
import io
import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES, Story
from stream.runtime.errors import Rejected

from . import fields
from .items import Entry, attempt
from .records import past_limit
from .streams import as_file, decode, refuse_wide_text, with_line_feeds
from .unpacking import Member

MOST_LINES_ABOVE_HEADER = 30
MOST_EMPTY_ROWS = 2_000_000  # A spreadsheet may save all of its million.

_DELIMITERS = ",\t;|"
_LONGEST_HEADER = 30_000


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    names: list[str]
    fewest_cells: int
    """A row may lack its last cells, but not its text."""


def check(member: Member, settings: Settings) -> None:
    _find_header(_Lines(member), settings)


def read(member: Member, settings: Settings) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_STORY_BYTES))
    lines = _Lines(member)
    try:
        header = _find_header(lines, settings)
    except Rejected as rejection:
        yield Entry(None, member.head, rejection)
        return
    in_step = True  # After a broken row, the next lines may be the rest of it.
    while header:
        lines.skip_empty_rows(header.delimiter)
        line = lines.number
        try:
            cells = _next_row(lines, header)
            if cells is None:
                return
            if not any(cell.strip() for cell in cells) or [cell.strip() for cell in cells] == header.names:
                lines.accept()
                continue
            _check_width(cells, header, in_step)
        except Rejected as rejection:
            in_step = False
            yield Entry(line, lines.accept(), rejection)
            continue
        in_step, original = True, lines.accept()
        row = {name: with_line_feeds(cell).strip() for name, cell in zip(header.names, cells, strict=False)}
        yield Entry(line, original, attempt(_parse, row, original, settings), fields.reference_summaries(row))


def _parse(row: dict[str, str], original: bytes, settings: Settings) -> Story:
    decode(original)
    return fields.parse(row, settings)


def _next_row(lines: "_Lines", header: _Header) -> list[str] | None:
    # Much TSV quotes nothing, so that a quotation mark in it is only text.
    def is_plain_row(line: str) -> bool:
        return header.delimiter == "\t" and line.count("\t") == len(header.names) - 1

    try:
        cells = next(csv.reader(lines, delimiter=header.delimiter, strict=True, skipinitialspace=True), None)
    except (csv.Error, Rejected) as error:
        first = lines.keep_first()
        if len(first) > MAX_STORY_BYTES:
            raise past_limit(MAX_STORY_BYTES) from None
        if is_plain_row(first):
            return first.split("\t")
        if isinstance(error, Rejected):
            raise
        raise Rejected("undecodable", "a quote in this row is never closed, or is not doubled in its cell") from None
    if len(lines.taken) > 1 and all(map(is_plain_row, lines.taken)):
        return lines.keep_first().split("\t")
    return cells


def _check_width(cells: list[str], header: _Header, in_step: bool) -> None:
    width = len(header.names)
    if any(cell.strip() for cell in cells[width:]) or len(cells) < (header.fewest_cells if in_step else width):
        advice = f": put quotes around text that holds {header.delimiter!r}" if len(cells) > width else ""
        raise Rejected("invalid", f"the row has {len(cells)} cells, but the header has {width}{advice}")


def _find_header(lines: "_Lines", settings: Settings) -> _Header | None:
    """The first line that names the text and another field, or else the likeliest that names the text."""
    candidates = []
    for number, line in enumerate(itertools.islice(lines, MOST_LINES_ABOVE_HEADER + 1), 1):
        for delimiter in _DELIMITERS if len(line) < _LONGEST_HEADER else "":
            names = _cells(line, delimiter)
            found = fields.keys_by_field(names, settings.fields)
            if "body" in found or "headline" in found:
                candidates.append(((len(found), "body" in found, len(names)), number, delimiter, names))
        if any(rank[0] > 1 or len(line) >= _LONGEST_HEADER for rank, *_ in candidates):
            break
    if not candidates:
        if not (top := "".join(lines.taken)).strip():
            return None
        refuse_wide_text(top)
        raise Rejected("invalid", "no header names a column body, text, headline or title: give --field body=COLUMN")
    _, number, delimiter, names = max(candidates, key=lambda candidate: candidate[0])
    lines.keep_first(number)
    lines.accept()
    return _checked_header(number, delimiter, names, settings)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _checked_header(line: int, delimiter: str, names: list[str], settings: Settings) -> _Header:
    for field, column in settings.fields.items():
        if column and not fields.key_named(names, column):
            raise Rejected("invalid", f"--field {field}={column} names no column of the header in line {line}")
    columns = fields.keys_by_field(names, settings.fields)
    for name in itertools.chain(*columns.values()):
        if names.count(name) > 1:
            raise Rejected("invalid", f"the header in line {line} has two columns named {name!r}")
    needed = [names.index(columns[field][0]) for field in ("headline", "body") if field in columns]
    return _Header(line, delimiter, names, max(needed) + 1)


class _Lines:
    """Feeds `csv.reader`, and can take back the lines that an unclosed quote has swallowed."""

    def __init__(self, member: Member) -> None:
        self._file = io.TextIOWrapper(as_file(member.chunks), "utf-8-sig", "surrogateescape", newline="")
        self.taken: list[str] = []
        self._returned: deque[str] = deque()
        self._size = 0
        self.number = 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else self._read_line()
        if not line:
            raise StopIteration
        self.taken.append(line)
        self._size += len(line)
        if self._size > MAX_STORY_BYTES:
            raise Rejected("too_large", f"the row runs past {MAX_STORY_BYTES:,} characters: a quote may be unclosed")
        return line

    def skip_empty_rows(self, delimiter: str) -> None:
        filler = delimiter + " \r\n"
        for _ in range(MOST_EMPTY_ROWS + 1):
            line = self._returned.popleft() if self._returned else self._read_line()
            if not line or line.lstrip(filler):
                self._returned.appendleft(line)
                return
            self.number += 1
        raise Rejected("too_large", f"it has more than {MOST_EMPTY_ROWS:,} empty rows on end")

    def keep_first(self, count: int = 1) -> str:
        self._returned.extendleft(reversed(self.taken[count:]))
        del self.taken[count:]
        return self.taken[0]

    def accept(self) -> bytes:
        """Ends the row, and gives it as the file has it."""
        row = "".join(self.taken)
        self.number += len(self.taken)
        self.taken, self._size = [], 0
        return row.rstrip("\r\n").encode(errors="surrogateescape")

    def _read_line(self) -> str:
        line = rest = self._file.readline(MAX_STORY_BYTES + 1)
        while len(rest) > MAX_STORY_BYTES and not rest.endswith(("\n", "\r")):
            rest = self._file.readline(MAX_STORY_BYTES + 1)
        return line
