"""The command that documents the records."""

import json
from enum import StrEnum
from typing import Annotated

import typer


class RecordName(StrEnum):
    story = "story"
    request = "request"
    enriched = "enriched"
    alert = "alert"
    dead_letter = "dead-letter"


def schema(record: Annotated[RecordName, typer.Argument(case_sensitive=False)]) -> None:
    """Print a record's JSON Schema."""
    from schemas.alerts import Alert
    from schemas.records import DeadLetter, Enriched, Record, Request
    from schemas.story import Story

    written: dict[str, type[Record]] = {
        RecordName.request: Request,
        RecordName.enriched: Enriched,
        RecordName.alert: Alert,
        RecordName.dead_letter: DeadLetter,
    }
    document = (
        written[record].model_json_schema(mode="serialization") if record in written else Story.model_json_schema()
    )
    print(json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **document}, indent=2))
