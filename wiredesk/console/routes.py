"""Says which handler answers which path."""

from collections.abc import Mapping
from pathlib import Path

from aiohttp import web

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES
from schemas.topics import Lane

from .contract import DeadLetters, EventsQuery, LaneQuery, LaneStats, StoryQuery
from .events import EventStreams
from .guard import PUBLIC, add_safety_headers, guard
from .intake import Intake
from .lane import LaneWatch
from .lookup import Lookup
from .openapi import openapi_document
from .web import Refusal, answer, query_of

_STATIC = Path(__file__).with_name("static")


class Routes:
    """Without an `intake`, posts are refused."""

    def __init__(
        self, settings: Settings, lanes: Mapping[Lane, LaneWatch], lookup: Lookup, intake: Intake | None
    ) -> None:
        self._token, self._lanes, self._lookup, self._intake = settings.token, lanes, lookup, intake
        self._streams, self._document = EventStreams(), openapi_document(needs_token=bool(settings.token))

    def application(self) -> web.Application:
        app = web.Application(middlewares=[guard(self._token)], client_max_size=MAX_STORY_BYTES + 1)
        app.on_response_prepare.append(add_safety_headers)
        app.router.add_get("/", self._page, name=f"{PUBLIC}-page")
        app.router.add_get("/openapi.json", self._openapi, name=f"{PUBLIC}-openapi")
        app.router.add_get(r"/static/{name:[a-z_]+\.(css|js|svg)}", self._page, name=f"{PUBLIC}-static")
        app.router.add_post("/stories", self._post_stories)
        app.router.add_get("/stories/{id:(?s:.+)}", self._story)
        app.router.add_get("/events", self._events, allow_head=False)
        app.router.add_get("/stats", self._stats)
        app.router.add_get("/dead-letters", self._dead_letters)
        return app

    async def _page(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(_STATIC / request.match_info.get("name", "index.html"))

    async def _openapi(self, _: web.Request) -> web.Response:
        return web.json_response(self._document)

    async def _post_stories(self, request: web.Request) -> web.Response:
        if not self._intake:
            raise Refusal(409, "`wiredesk run` keeps no story once it ends: post to `wiredesk serve` on a real broker")
        if request.query:  # Whoever asks for another lane must not reach the live one.
            raise Refusal(400, "bad query: it takes none, and publishes on the live lane")
        return answer(await self._intake.accept(request), 202)

    async def _story(self, request: web.Request) -> web.Response:
        query = query_of(request, StoryQuery)
        return answer(await self._lookup.find(request.match_info["id"], query, self._lane(query)))

    async def _events(self, request: web.Request) -> web.StreamResponse:
        query = query_of(request, EventsQuery)
        return await self._streams.serve(request, self._lane(query), query.history)

    async def _stats(self, request: web.Request) -> web.Response:
        samples = self._lane(query_of(request, LaneQuery)).meter.samples
        return answer(LaneStats(lanes=list(self._lanes), samples=list(samples)))

    async def _dead_letters(self, request: web.Request) -> web.Response:
        letters = self._lane(query_of(request, LaneQuery)).history.letters
        return answer(DeadLetters(letters=list(reversed(letters.values()))))

    def _lane(self, query: LaneQuery) -> LaneWatch:
        if query.lane not in self._lanes:
            raise Refusal(400, f"bad query: this console has no {query.lane} lane")
        return self._lanes[query.lane]
