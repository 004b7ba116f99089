"""Reads queries and writes JSON answers."""

from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from stream.runtime.errors import describe

Q = TypeVar("Q", bound=BaseModel)


class Refusal(Exception):
    """Becomes the answer, as a `Problem`."""

    def __init__(self, status: int, error: str) -> None:
        super().__init__(error)
        self.status = status


def answer(reply: BaseModel, status: int = 200) -> web.Response:
    return web.Response(text=reply.model_dump_json(), status=status, content_type="application/json")


def query_of(request: web.Request, kind: type[Q]) -> Q:
    try:
        return kind.model_validate(dict(request.query))
    except ValidationError as error:
        raise Refusal(400, f"bad query: {describe(error)}") from None
