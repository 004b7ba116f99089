"""`POST /stories`: checks a message as an agent would, and publishes its stories only if all are sound."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from aiohttp import web

from schemas.records import Position, Reason
from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES, Story
from stream.feeds.items import Skipped
from stream.feeds.messages import read_message
from stream.prepare import prepare
from stream.runtime.errors import Rejected

from .contract import Accepted, AcceptedStory
from .publisher import Publisher
from .web import Refusal

MOST_POSTS = 64
_BODY_SECONDS = 30
_STATUS: dict[Reason, int] = {"undecodable": 400, "too_large": 413}


class Intake:
    def __init__(self, settings: Settings, publisher: Publisher) -> None:
        self._settings, self._publisher = settings, publisher
        self._checker = ThreadPoolExecutor(1)  # One, so that stories stay in the order in which they came.
        self._posts = 0

    async def accept(self, request: web.Request) -> Accepted:
        if self._posts >= MOST_POSTS:
            raise Refusal(503, f"the console is already busy with its limit of {MOST_POSTS} posts")
        self._posts += 1
        try:
            body = await _body_of(request)
            checked, skipped = await asyncio.get_running_loop().run_in_executor(self._checker, self._check, body)
            places = await self._publisher.publish([(story.id.encode(), story.to_json()) for story, _ in checked])
        finally:
            self._posts -= 1
        stories = [
            AcceptedStory(id=story.id, event_id=story.fingerprint(), partition=partition, offset=offset, held_until=end)
            for (story, end), (partition, offset) in zip(checked, places, strict=True)
        ]
        return Accepted(stories=stories, skipped=skipped)

    def _check(self, body: bytes) -> tuple[list[tuple[Story, datetime | None]], int]:
        """Each story with the end of its embargo, and how many items are no stories."""
        items, stories = read_message(None, body, self._settings), []
        for index, item in enumerate(items):
            try:
                if isinstance(item, Rejected):
                    raise item
                if not isinstance(item, Skipped):
                    stories.append((item, self._held_until(item)))
            except Exception as error:
                rejection, which = Rejected.because_of(error), f"item {index + 1}: " * (len(items) > 1)
                status = _STATUS.get(rejection.reason, 422)
                raise Refusal(status, f"nothing was published: {which}{rejection.detail}") from None
        return stories, len(items) - len(stories)

    def _held_until(self, story: Story) -> datetime | None:
        try:
            prepare(story, self._settings, Position(partition=0, offset=0))
        except Rejected as rejection:
            if rejection.reason != "embargoed":
                raise
            return story.embargoed_until
        return None


async def _body_of(request: web.Request) -> bytes:
    # A form, or a script without a preflight, cannot send these types from another site.
    if not request.content_type.endswith(("/json", "+json", "/xml", "+xml")):
        raise Refusal(415, "send Content-Type: application/json or application/xml")
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Refusal(415, "send the body uncompressed")
    too_large = Refusal(413, f"the limit of a body is {MAX_STORY_BYTES:,} bytes")
    if (request.content_length or 0) > MAX_STORY_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise Refusal(408, f"the body did not arrive within {_BODY_SECONDS} seconds") from None
