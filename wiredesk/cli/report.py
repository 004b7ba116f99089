"""Progress and totals, on standard error."""

import sys
import time
from collections.abc import Callable, Iterable
from typing import Self

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.text import Text

from schemas.records import DeadLetter
from stream.feeds.files import Inputs
from stream.replay.timeline import Timeline
from stream.text.cleaning import clean_line

_REJECTIONS_SHOWN = 10


def name_rejections(details: dict[str, str]) -> None:
    """For a command that writes no dead letters."""
    for source, detail in list(details.items())[:_REJECTIONS_SHOWN]:
        print(clean_line(f"{source}: {detail}"), file=sys.stderr)
    if details:
        print(f"{len(details):,} records were left out", file=sys.stderr)


class _Bar(Progress):
    """Asks for its state whenever it is drawn, so it also moves while nothing comes out."""

    def __init__(self, console: Console, state: Callable[[], tuple[str, int, int | None]]) -> None:
        self._state = state
        columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn(), TimeRemainingColumn()
        super().__init__(
            *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
        )
        self.add_task("", total=None)

    def get_renderables(self) -> Iterable[RenderableType]:
        for task in self.task_ids:
            description, completed, total = self._state()
            self.update(task, description=description, completed=completed, total=total)
        return super().get_renderables()


class Report:
    """Counts outcomes under a progress bar, names each rejection, and closes with the totals."""

    def __init__(self, inputs: Inputs, verb: str, items: object = None, show_bar: bool = True) -> None:
        self.done = self.rejected = 0
        self.others: dict[str, int] = {}
        self._inputs, self._verb, self._show_bar = inputs, verb, show_bar
        self._timeline = items if isinstance(items, Timeline) else None
        self._backlog: tuple[str, int, int] | None = None
        self._began = time.monotonic()
        self._console = Console(stderr=True, soft_wrap=True)
        self._bar = _Bar(self._console, self._state)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def count(self, outcome: object) -> None:
        if not self._show_bar:
            self._stop_bar()
        if isinstance(outcome, DeadLetter):
            self.rejected += 1
            self.say(f"{outcome.source}: {outcome.reason}: {outcome.detail}")
        else:
            self.done += 1

    def backlog(self, role: str, messages: int) -> None:
        total = max(messages, self.done)
        self._backlog = f"{messages:,} wait for the {role}", total - messages, total

    def say(self, line: str) -> None:
        self._console.print(Text(clean_line(line)))

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._stop_bar()
        if not failure or self.done or self.rejected:
            others = {"skipped": self._inputs.skipped, **self.others}
            if self._timeline:
                others["outside the range"] = self._timeline.outside
                others["withdrawn or superseded under embargo"] = self._timeline.never_public
            parts = [f"{self.done:,} {self._verb}", f"{self.rejected:,} rejected"]
            parts += [f"{count:,} {name}" for name, count in others.items() if count]
            totals = f"{', '.join(parts)} in {time.monotonic() - self._began:.1f} s"
            self.say(f"stopped: {totals}" if failure else totals)

    def _state(self) -> tuple[str, int, int | None]:
        description = f"{self.done:,} {self._verb}" if self.done else "sorting" if self._timeline else "starting"
        if self._timeline and self._timeline.total is not None:
            return self._backlog or (description, self._timeline.done, self._timeline.total)
        return self._backlog or (description, self._inputs.bytes_read, self._inputs.total_bytes)

    def _stop_bar(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
