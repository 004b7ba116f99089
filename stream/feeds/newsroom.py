"""The NEWSROOM data set."""

from schemas.settings import Settings
from schemas.story import Story

from . import fields
from .fields import Record

_KEYS = {"url", "title", "text", "summary", "date"}


def recognises(record: Record) -> bool:
    return record.keys() >= _KEYS and "id" not in record


def parse(record: Record, settings: Settings) -> Story:
    date = str(record.get("date"))
    if date.isdecimal() and len(date) == 10:  # Cut off after the hour, it would pass for Unix time.
        record = {**record, "date": date + "5959"}
    return fields.parse(record, settings, {"id": "url"} | settings.fields)
