"""Writes records to standard output or files, and progress to standard error."""

import contextlib
import itertools
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, Self

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from schemas.records import DeadLetter, Enriched
from stream.feeds.files import Inputs
from stream.runtime.errors import CannotRun
from stream.text.cleaning import clean_line

_UPDATE_SECONDS = 0.1
_SUMMARY_CHARACTERS = 160


class RecordWriter:
    """A table is printed row by row, so that it needs no more memory than JSON Lines."""

    def __init__(self, table: bool, file: BinaryIO | None = None) -> None:
        self._file = file or sys.stdout.buffer
        self._console = Console(width=None if sys.stdout.isatty() else 120) if table else None
        self._first = True

    def write(self, record: Enriched) -> None:
        if not self._console:
            self._file.write(record.to_json() + b"\n")
            self._file.flush()
            return
        table = Table(box=box.SIMPLE_HEAD, show_header=self._first, show_edge=False, expand=True)
        table.add_column("id", width=16, overflow="fold")
        table.add_column("headline and summary", ratio=1, overflow="fold")
        table.add_column("by", width=9)
        summary = clean_line(" ".join(record.summary))
        text = Text(clean_line(record.headline or ""), "bold")
        if summary:
            text = Text.assemble(
                text, "\n", (summary[:_SUMMARY_CHARACTERS] + "…" * (len(summary) > _SUMMARY_CHARACTERS), "dim")
            )
        table.add_row(Text(clean_line(record.id)), text, record.headline_origin or record.status)
        self._console.print(table)
        self._first = False


class Report:
    """Counts outcomes under a progress bar, names each rejection, and closes with the totals."""

    def __init__(self, inputs: Inputs, verb: str, show_bar: bool = True) -> None:
        self.done = self.rejected = 0
        self._inputs, self._verb = inputs, verb
        self._began = self._updated = time.monotonic()
        self._console = Console(stderr=True, soft_wrap=True)
        columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn(), TimeRemainingColumn()
        hidden = not self._console.is_terminal
        self._bar = Progress(*columns, console=self._console, transient=True, redirect_stdout=False, disable=hidden)
        self._show_bar = show_bar
        self._task = self._bar.add_task("starting", total=None)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def count(self, outcome: object) -> None:
        if not self._show_bar:
            self._stop_bar()
        if isinstance(outcome, DeadLetter):
            self.rejected += 1
            self._say(f"{outcome.source}: {outcome.reason}: {outcome.detail}")
        else:
            self.done += 1
        if (now := time.monotonic()) - self._updated > _UPDATE_SECONDS:
            self._updated, description = now, f"{self.done:,} {self._verb}"
            self._bar.update(
                self._task, description=description, completed=self._inputs.bytes_read, total=self._inputs.total_bytes
            )

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._stop_bar()
        if not failure or self.done or self.rejected:
            seconds = time.monotonic() - self._began
            totals = f"{self.done:,} {self._verb}, {self.rejected:,} rejected in {seconds:.1f} s"
            self._say(f"stopped: {totals}" if failure else totals)

    def _stop_bar(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def _say(self, line: str) -> None:
        self._console.print(Text(clean_line(line)))


def write_outcomes(
    outcomes: Iterable[Enriched | DeadLetter],
    inputs: Inputs,
    output: Path | None,
    dead: Path | None,
    table: bool | None,
) -> int:
    """Returns the exit status."""
    check_targets([path for path in (output, dead) if path], inputs)
    to_terminal = not output and sys.stdout.isatty()
    with Report(inputs, "enriched", show_bar=not to_terminal) as report, contextlib.ExitStack() as files:
        outcomes = iter(outcomes)
        first = list(itertools.islice(outcomes, 1))  # A job that cannot start leaves the old files as they were.
        records_file, dead_file = (files.enter_context(path.open("wb")) if path else None for path in (output, dead))
        records = RecordWriter(not output and (to_terminal if table is None else table), records_file)
        for outcome in itertools.chain(first, outcomes):
            report.count(outcome)
            if isinstance(outcome, Enriched):
                records.write(outcome)
            elif dead_file:
                dead_file.write(outcome.to_json() + b"\n")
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
        if not target.is_char_device() and any(_same_file(target, other) for other in taken):
            raise CannotRun(f"writing {target} would overwrite another of this command's files")
        taken.append(target)


def _same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
