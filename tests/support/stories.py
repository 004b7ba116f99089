from schemas.records import Position
from schemas.settings import Settings
from schemas.story import Story
from stream.prepare import prepare

SETTINGS = Settings()


def request_for(settings=SETTINGS, **fields):
    return prepare(Story(**fields), settings, Position(partition=0, offset=0))


def numbered(number):
    body = f"Acme Corp said it sold its paper unit to Borel Inc for {number + 10} mln dlrs in cash."
    return {"id": f"story-{number}", "headline": "Acme sells unit", "body": body}


def flashes(count):
    """Messages that need no model, as (key, value)."""
    return [(f"flash-{n}", {"id": f"flash-{n}", "headline": f"FLASH NUMBER {n}"}) for n in range(count)]
