"""Builds the OpenAPI document from the models that the handlers use."""

from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from schemas.alerts import Alert
from schemas.records import DeadLetter
from schemas.story import MAX_STORY_BYTES, Story

from . import contract

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_EVENTS: dict[str, type[BaseModel]] = {
    "story": contract.StoryEvent,
    "alert": Alert,
    "dead": DeadLetter,
    "stats": contract.Sample,
    "skipped": contract.SkippedEvent,
}
_REPLIES: list[type[BaseModel]] = [
    contract.Accepted,
    contract.LatestStory,
    contract.LaneStats,
    contract.DeadLetters,
    contract.Problem,
]


def openapi_document(needs_token: bool) -> Json:
    written: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        (model, "serialization") for model in (*_REPLIES, *_EVENTS.values())
    ]
    _, schemas = models_json_schema([(Story, "validation"), *written], ref_template=_REFERENCE)
    lane = _parameters(contract.LaneQuery)
    return {
        "openapi": "3.1.0",
        "info": {"title": "wiredesk", "version": version("wiredesk")},
        "security": [{"token": []}] if needs_token else [],
        "paths": {
            "/stories": {"post": _post_stories()},
            "/stories/{id}": {"get": _get_story()},
            "/events": {"get": _get_events()},
            "/stats": {"get": _operation("The last five minutes", lane, _json(contract.LaneStats))},
            "/dead-letters": {"get": _operation("The latest dead letters", lane, _json(contract.DeadLetters))},
        },
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _post_stories() -> Json:
    problems = {
        400: "The body cannot be decoded.",
        408: "The body came too slowly.",
        409: "This is the console of `run`, which keeps nothing.",
        413: f"The body has more than {MAX_STORY_BYTES:,} bytes, or too many items.",
        415: "The body is neither JSON nor XML, or is compressed.",
        422: "A story is not valid. Nothing was published.",
        503: "Kafka is down, or the console is busy. Nothing was published.",
        504: "Kafka did not acknowledge. The stories may or may not be published: send them again.",
    }
    stories = {"anyOf": [_reference(Story), {"type": "array", "items": _reference(Story)}, {"type": "object"}]}
    body = {
        "description": "A story, several, or any other message that the raw topic takes.",
        "required": True,
        "content": {"application/json": {"schema": stories}, "application/xml": {}},
    }
    summary = "Publish stories on the live lane, and wait for Kafka's acknowledgement"
    return _operation(summary, [], _json(contract.Accepted), problems, success=202) | {"requestBody": body}


def _get_story() -> Json:
    story_id = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
    problems = {404: "No such story is kept.", 503: "The view in Redis is behind or down."}
    parameters = [story_id, *_parameters(contract.StoryQuery)]
    return _operation("A story's latest result", parameters, _json(contract.LatestStory), problems)


def _get_events() -> Json:
    resume = {"name": "Last-Event-ID", "in": "header", "description": "Go on after it.", "schema": {"type": "string"}}
    events = {name: _reference(model) for name, model in _EVENTS.items()}
    content = {"text/event-stream": {"schema": {"type": "string"}, "x-events": events}}
    summary = "Server-sent events. `x-events` gives the schema of each one's data"
    return _operation(summary, [*_parameters(contract.EventsQuery), resume], content, {503: "Too many streams."})


def _operation(
    summary: str, parameters: list[Json], content: Json, problems: dict[int, str] | None = None, success: int = 200
) -> Json:
    common = {400: "The query is not valid.", 401: "The token is missing or wrong.", 403: "Another site is asking."}
    responses = {str(success): {"description": "Done.", "content": content}} | {
        str(status): {"description": meaning, "content": _json(contract.Problem)}
        for status, meaning in sorted((common | (problems or {})).items())
    }
    return {"summary": summary, "parameters": parameters, "responses": responses}


def _parameters(query: type[BaseModel]) -> list[Json]:
    fields = query.model_json_schema()["properties"]
    return [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]


def _json(model: type[BaseModel]) -> Json:
    return {"application/json": {"schema": _reference(model)}}


def _reference(model: type[BaseModel]) -> Json:
    return {"$ref": _REFERENCE.format(model=model.__name__)}
