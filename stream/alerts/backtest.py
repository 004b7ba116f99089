"""Tries rules on a file of enriched records, with no broker."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from schemas.alerts import Alert
from schemas.records import MAX_RECORD_BYTES
from stream.feeds.streams import as_file
from stream.feeds.unpacking import Unreadable, Walk
from stream.runtime.errors import CannotRun, Rejected

from .judge import Judge
from .matcher import Matcher
from .memory import Memory, collect_rarely
from .order import Stamp, StoryOrder, read_record

_BOM = b"\xef\xbb\xbf"
_MOST_FAULTS_AT_FIRST = 100


class Backtest:
    def __init__(self, matcher: Matcher, by_arrival: bool, report: Callable[[str], None]) -> None:
        collect_rarely()
        self._judge, self._report = Judge(lambda: matcher, Memory(), by_arrival), report
        self.records = self.rejected = 0

    def run(self, path: Path) -> Iterator[Alert]:
        """The records wait in a temporary file, and only their times in memory."""
        with tempfile.TemporaryFile() as spool:
            stamps = []
            for run_id, stamp, line in self._read(path):
                stamps.append((stamp.received_at, spool.tell(), run_id, stamp))
                spool.write(line + b"\n")
            runs: defaultdict[str | None, StoryOrder[int]] = defaultdict(StoryOrder)
            for _, place, run_id, stamp in sorted(stamps):
                runs[run_id].add(stamp, place)
            del stamps
            for order in runs.values():
                for place in order.take():
                    spool.seek(place)
                    yield from (verdict.alert for verdict in self._judge.consider(read_record(spool.readline())))

    def _read(self, path: Path) -> Iterator[tuple[str | None, Stamp, bytes]]:
        early: list[str] = []
        for where, line in _lines(path):
            try:
                record = read_record(line)
            except Rejected as error:
                self.rejected += 1
                early.append(f"{where}: {error.detail}")
            else:
                self.records += 1
                yield record.run_id, Stamp.of(record), line
            while self.records and early:
                self._report(early.pop(0))
            if len(early) == _MOST_FAULTS_AT_FIRST:
                break
        if early:
            raise CannotRun(f"give enriched records, one a line, as `wiredesk summarize` writes them ({early[0]})")


def _lines(path: Path) -> Iterator[tuple[str, bytes]]:
    for member in Walk().members(path):
        if isinstance(member, Unreadable):
            raise CannotRun(f"cannot read {member.name}: {member.error}")
        file, number = as_file(member.chunks), 0
        while line := _next_line(file.readline, member.name):
            number += 1
            if line := line.removeprefix(_BOM).strip():
                yield f"{member.name}:{number}", line


def _next_line(readline: Callable[[int], bytes], name: str) -> bytes:
    try:
        line = readline(2 * MAX_RECORD_BYTES)
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise CannotRun(f"cannot read {name}: {error}") from None
    if len(line) == 2 * MAX_RECORD_BYTES:
        raise CannotRun(f"cannot read {name}: a line has more than {len(line):,} bytes")
    return line
