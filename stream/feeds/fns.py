"""The Financial Narrative Summarisation data: `annual_reports/<id>.txt`, with `gold_summaries/<id>_<n>.txt`."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES, Story

from .items import Entry, Item, attempt
from .plain_text import text_in
from .records import read_whole
from .streams import take
from .unpacking import Member, Walk

REPORTS, SUMMARIES = "annual_reports", "gold_summaries"

_SUMMARY_NAME = re.compile(r"(.+)_\d+\.txt")


def read(member: Member, _settings: Settings) -> Iterator[Entry]:
    report_id = _id_of(member.name)
    return read_whole(member.chunks, MAX_STORY_BYTES, lambda content: Story(id=report_id, body=text_in(content)))


def folder_of(name: str) -> str:
    return Path(name).absolute().parent.name


def references_of(item: Item) -> list[str]:
    """A data set's summaries of the story: those in its record, or those beside its report."""
    return list(item.references) or _gold_summaries(item.where)


def _gold_summaries(report: str) -> list[str]:
    if folder_of(report) != REPORTS:
        return []
    folder = Path(report).absolute().parent.with_name(SUMMARIES)
    on_disk = next(path for path in (folder, *folder.parents) if path.exists())
    return _summaries_in(on_disk).get(folder / _id_of(report), []) if on_disk == folder or on_disk.is_file() else []


def _id_of(name: str) -> str:
    return PurePath(name).name.partition(".txt")[0]


@functools.lru_cache(1)
def _summaries_in(path: Path) -> dict[Path, list[str]]:
    found: dict[Path, list[tuple[str, str]]] = {}
    for member in Walk().members(path):
        file = Path(member.name)
        if isinstance(member, Member) and file.parent.name == SUMMARIES and (name := _SUMMARY_NAME.match(file.name)):
            summary = attempt(lambda chunks: Story(body=text_in(take(chunks, MAX_STORY_BYTES))), member.chunks)
            if isinstance(summary, Story):
                found.setdefault(file.with_name(name[1]), []).append((file.name, summary.body))
    return {report: [text for _, text in sorted(summaries)] for report, summaries in found.items()}
