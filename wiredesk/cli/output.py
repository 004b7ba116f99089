"""Writes records and dead letters to standard output or files."""

import contextlib
import itertools
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from schemas.records import DeadLetter, Enriched, Record
from stream.feeds.files import Inputs
from stream.runtime.dead_letters import without_embargoed_text
from stream.runtime.errors import CannotRun
from stream.text.cleaning import clean_line

from .report import Report

_PREVIEW_CHARACTERS = 160


class _Writer:
    """A table is printed row by row, so that it needs no more memory than JSON Lines."""

    def __init__(self, table: bool, file: BinaryIO | None, columns: tuple[str, str, str]) -> None:
        self._file, self._columns = file or sys.stdout.buffer, columns
        self._console = Console(width=None if sys.stdout.isatty() else 120) if table else None
        self._first = True

    def _write_json(self, record: Record) -> None:
        self._file.write(record.to_json() + b"\n")
        self._file.flush()

    def _write_row(self, console: Console, name: str, title: str, text: str, mark: str) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_header=self._first, show_edge=False, expand=True)
        table.add_column(self._columns[0], width=16, overflow="fold")
        table.add_column(self._columns[1], ratio=1, overflow="fold")
        table.add_column(self._columns[2], width=11)
        middle = Text(clean_line(title), "bold")
        if text := clean_line(text):
            preview = text[:_PREVIEW_CHARACTERS] + "…" * (len(text) > _PREVIEW_CHARACTERS)
            middle = Text.assemble(middle, "\n", (preview, "dim"))
        table.add_row(Text(clean_line(name)), middle, mark)
        console.print(table)
        self._first = False


class RecordWriter(_Writer):
    def __init__(self, table: bool, file: BinaryIO | None = None) -> None:
        super().__init__(table, file, ("id", "headline and summary", "by"))

    def write(self, record: Enriched) -> None:
        if not self._console:
            return self._write_json(record)
        mark = record.headline_origin or record.status
        return self._write_row(self._console, record.id, record.headline or "", " ".join(record.summary), mark)


class LetterWriter(_Writer):
    def __init__(self, table: bool, show_embargoed: bool, file: BinaryIO | None = None) -> None:
        super().__init__(table, file, ("id", "cause and input", "reason"))
        self._show_embargoed = show_embargoed

    def write(self, letter: DeadLetter) -> None:
        letter = letter if self._show_embargoed else without_embargoed_text(letter)
        if not self._console:
            return self._write_json(letter)
        title = f"{letter.failed_at:%Y-%m-%d %H:%M:%S} {letter.source}: {letter.detail}"
        return self._write_row(self._console, letter.id, title, letter.original.decode(errors="replace"), letter.reason)


def write_outcomes(
    outcomes: Iterable[Enriched | DeadLetter],
    inputs: Inputs,
    output: Path | None,
    dead: Path | None,
    table: bool | None,
    show_embargoed: bool,
    items: object = None,
) -> int:
    """Returns the exit status."""
    check_targets([path for path in (output, dead) if path], inputs)
    to_terminal = not output and sys.stdout.isatty()
    with Report(inputs, "enriched", items, show_bar=not to_terminal) as report, contextlib.ExitStack() as files:
        outcomes = iter(outcomes)
        first = list(itertools.islice(outcomes, 1))  # A job that cannot start leaves the old files as they were.
        records_file, dead_file = (files.enter_context(path.open("wb")) if path else None for path in (output, dead))
        records = RecordWriter(not output and (to_terminal if table is None else table), records_file)
        letters = LetterWriter(False, show_embargoed, dead_file)
        for outcome in itertools.chain(first, outcomes):
            report.count(outcome)
            if isinstance(outcome, Enriched):
                records.write(outcome)
            elif dead_file:
                letters.write(outcome)
    return 1 if report.rejected else 0


def check_targets(targets: list[Path], inputs: Inputs) -> None:
    taken = list(inputs.paths)
    for target in targets:
        if (
            target.is_dir()
            or not target.parent.is_dir()
            or not os.access(target if target.exists() else target.parent, os.W_OK)
        ):
            raise CannotRun(f"cannot write {target}: it must name a file in a folder that you may write to")
        if any(path.is_dir() and target.resolve().is_relative_to(path.resolve()) for path in inputs.paths):
            raise CannotRun(f"cannot write {target}: it lies in a folder that is being read")
        if not target.is_char_device() and any(_same_file(target, other) for other in taken):
            raise CannotRun(f"writing {target} would overwrite another of this command's files")
        taken.append(target)


def _same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
