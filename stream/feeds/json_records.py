"""Tells the format of a JSON record by its fields, for messages and files alike."""

import re
from collections.abc import Callable
from typing import Any, Protocol

from pydantic import ValidationError
from pydantic_core import from_json

from schemas.settings import Settings
from schemas.story import Story
from stream.runtime.errors import Rejected

from . import alpaca, benzinga, fields, mrn, newsroom, ninjs
from .fields import Record
from .items import Skipped
from .streams import decode

LIST_NAMES = "Items", "items", "news", "articles", "stories", "data", "results", "records", "rows"
"""Where an export or an API's reply keeps its records."""

_STORY_FIELDS = frozenset(Story.model_fields)
_KEEPALIVES = "ping", "pong", "heartbeat", "keepalive"
_SIGNS_OF_A_STORY = {"id", "headline", "body", "embargoed_until"}

Parser = Callable[[Record, Settings], Story | Skipped]


class _Dialect(Protocol):
    def recognises(self, record: Record) -> bool: ...
    def parse(self, record: Record, settings: Settings) -> Story | Skipped: ...


DIALECTS: dict[str, _Dialect] = {
    "mrn": mrn,
    "benzinga": benzinga,
    "alpaca": alpaca,
    "ninjs": ninjs,
    "newsroom": newsroom,
}


def records_in(data: bytes, settings: Settings, first_line: int = 1) -> list[Any]:
    """One record, or those of an array, which may stand in an object."""
    value = _loaded(data, first_line)
    if (listed := enveloped(value, settings)) is not None:
        return listed
    return value if isinstance(value, list) else [value]


def enveloped(value: Any, settings: Settings) -> list[Any] | None:
    """The records, if this is only an envelope. Whatever could be a story itself is never unwrapped."""
    if not isinstance(value, dict) or "body" in value:
        return None
    lists = [value[name] for name in LIST_NAMES if isinstance(value.get(name), list)]
    if len(lists) != 1 or "uri" in value or any(path.partition(".")[0] in value for path in settings.fields.values()):
        return None
    return lists[0] if _SIGNS_OF_A_STORY.isdisjoint(fields.keys_by_field(value, settings.fields)) else None


def parse_record(record: Any, settings: Settings, parser: Parser | None = None) -> Story | Skipped:
    if not isinstance(record, dict):
        if record in _KEEPALIVES:
            return Skipped("control")
        raise Rejected("invalid", "a record must be a JSON object")
    if record.keys() <= _STORY_FIELDS and ("schema_version" in record or not settings.fields):
        try:
            return Story.model_validate(record)
        except ValidationError:  # It may only be spelled otherwise, such as a date with no time.
            return fields.parse(record, settings, {})
    return (parser or _parser_of(record))(record, settings)


def _parser_of(record: Record) -> Parser:
    for dialect in DIALECTS.values():
        if dialect.recognises(record):
            return dialect.parse
    return _parse_other


def _parse_other(record: Record, settings: Settings) -> Story | Skipped:
    kind = record.get("type") or record.get("event")
    if str(kind).lower() in _KEEPALIVES and not fields.has_text(record):
        return Skipped("control")
    return fields.parse(record, settings)


def _loaded(data: bytes, first_line: int) -> Any:
    try:
        return from_json(data.removeprefix(b"\xef\xbb\xbf"), cache_strings="keys")
    except ValueError as error:
        if (text := decode(data).strip()) in _KEEPALIVES:
            return text
        fault = re.sub(r"(?<=at line )\d+", lambda line: str(first_line + int(line[0]) - 1), str(error))
        raise Rejected("undecodable", f"it is not JSON: {fault}") from None
