"""The records of the files, folders and archives that a command is given."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from schemas.records import DeadLetter
from schemas.settings import Settings
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import CannotRun, Rejected

from . import tables
from .formats import FORMATS, format_of
from .items import Item, Skipped, to_item
from .unpacking import STANDARD_INPUT, Member, Unreadable, Walk, files_under

_GIVE_FORMAT = f"give --format, one of {', '.join(FORMATS)}"


class Inputs:
    """The records of some files, in order. What can be known to fail does so when this is made, before any work."""

    def __init__(self, paths: Sequence[Path], settings: Settings, format_name: str | None = None) -> None:
        if format_name and format_name not in FORMATS:
            raise CannotRun(f"--format is one of {', '.join(FORMATS)}, not {format_name!r}")
        self.paths, self._settings, self._format = paths, settings, format_name
        self._walk = Walk()
        self.skipped = 0
        sizes = [self._checked_size(path) for path in paths]
        self.total_bytes = None if None in sizes else sum(filter(None, sizes))

    @property
    def bytes_read(self) -> int:
        return self._walk.bytes_read

    def __iter__(self) -> Iterator[Item | DeadLetter]:
        walk = self._walk = Walk()
        self.skipped = 0
        for path in self.paths:
            found_data = False
            for member in walk.members(path):
                format = format_of(member, self._format) if isinstance(member, Member) else None
                found_data |= isinstance(member, Unreadable) or member.was_named or not isinstance(format, Skipped)
                if isinstance(member, Unreadable):
                    yield _unreadable(member.name, member.error)
                elif isinstance(format, Skipped):
                    self.skipped += 1
                elif format or (member.was_named and not _is_file(path)):
                    yield from self._read(member, format or "jsonl")
                else:
                    unknown = Rejected("invalid", f"its format cannot be told: name it alone and {_GIVE_FORMAT}")
                    yield dead_letter(unknown, "reader", member.name, member.head[:1000])
            if not found_data:
                yield dead_letter(Rejected("invalid", "it holds no file of stories"), "reader", str(path), b"")

    def _read(self, member: Member, format: str) -> Iterator[Item | DeadLetter]:
        line, place = None, 0
        try:
            for entry in FORMATS[format](member, self._settings):
                line, place = entry.line, place + 1 if entry.line == line else 1
                where = member.name if line is None else f"{member.name}:{line}" + (f"#{place}" if place > 1 else "")
                item = to_item(entry, where)
                if isinstance(item, Skipped):
                    self.skipped += 1
                else:
                    yield item
        except Exception as error:  # Each library has errors of its own for a damaged file.
            yield _unreadable(member.name, error)

    def _checked_size(self, path: Path) -> int | None:
        """None for a pipe, which can be read only once."""
        if path == STANDARD_INPUT:
            return None
        if not os.access(path, os.R_OK):
            cause = "permission is denied" if os.access(path, os.F_OK) else "there is no such file"
            raise CannotRun(f"cannot read {path}: {cause}")
        if path.is_dir():
            sizes = (file.stat().st_size if isinstance(file, Path) else 0 for file in files_under(path))
            if (first := next(sizes, None)) is None:
                raise CannotRun(f"cannot read {path}: the folder is empty")
            return first + sum(sizes)
        if not path.is_file():
            return None
        with contextlib.closing(Walk().members(path)) as members:
            if isinstance(member := next(members, None), Member) and member.was_named:
                self._check(member)
        return path.stat().st_size

    def _check(self, member: Member) -> None:
        format = format_of(member, self._format)
        if format is None:
            raise CannotRun(f"cannot tell the format of {member.name}: {_GIVE_FORMAT}")
        if isinstance(format, str) and FORMATS[format] is tables.read:
            try:
                tables.check(member, self._settings)
            except Rejected as rejection:
                raise CannotRun(f"cannot read {member.name}: {rejection}") from None
            except Exception:  # Damage further on is reported when reading gets there.
                return


def _is_file(path: Path) -> bool:
    return path != STANDARD_INPUT and path.is_file()


def _unreadable(name: str, error: Exception) -> DeadLetter:
    if not isinstance(error, Rejected):
        error = Rejected("undecodable", f"the rest cannot be read: {error or type(error).__name__}")
    return dead_letter(error, "reader", name, b"")
