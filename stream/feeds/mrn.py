"""LSEG (Reuters) Machine Readable News: the JSON of a story, alone or in an archive's envelope."""

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from schemas.settings import Settings
from schemas.story import Story
from stream.runtime.errors import Rejected

from .fields import Record, has_text
from .items import Skipped
from .stories import WireRecord, to_story

_CONTROL_TYPES = "Ping", "Pong", "Status", "Refresh"


class _Story(WireRecord):
    model_config = ConfigDict(alias_generator=to_camel)

    alt_id: str
    version_created: str | None = None
    pub_status: str | None = None
    headline: str | None = None
    body: str | None = None
    language: str | None = None
    provider: str | None = None
    urgency: int | None = None
    subjects: list[str] | None = None


def recognises(record: Record) -> bool:
    return "altId" in _unwrapped(record) or _is_control(record) or _is_fragment(record)


def parse(record: Record, settings: Settings) -> Story | Skipped:
    if _is_fragment(record):
        raise Rejected("invalid", "this is a compressed fragment of an MRN story: send the assembled story's JSON")
    if _is_control(record):
        return Skipped("control")
    story = _Story.model_validate(_unwrapped(record))
    provider = (story.provider or "").removeprefix("NS:")
    # No version: takeSequence starts again between a story's alerts and its takes, so only the time gives the order.
    return to_story(
        settings,
        id=story.alt_id,
        kind="story" if (story.body or "").strip() else "flash",
        status=story.pub_status,
        published_at=story.version_created,
        headline=story.headline,
        body=story.body,
        source="reuters" if provider == "RTRS" else provider,
        language=story.language and story.language.lower(),
        urgency=story.urgency or None,
        tickers=_codes(story, "R:"),
        topics=_codes(story, "N2:"),
    )


def _unwrapped(record: Record) -> Record:
    data = record.get("data")
    return data if isinstance(data, dict) else record


def _is_control(record: Record) -> bool:
    return record.get("Type") in _CONTROL_TYPES and not has_text(record)


def _is_fragment(record: Record) -> bool:
    fields = record.get("Fields")
    return isinstance(fields, dict) and bool(fields.get("FRAGMENT"))


def _codes(story: _Story, prefix: str) -> list[str]:
    return [subject.removeprefix(prefix) for subject in story.subjects or [] if subject.startswith(prefix)]
