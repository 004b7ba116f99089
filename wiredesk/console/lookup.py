"""`GET /stories/{id}`: the view in Redis, with what the console has read since laid over it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import redis

from schemas.settings import Settings
from stream.runtime.redis_client import cause_of, redis_client
from stream.view import Entry, lease_key, offsets_key, story_key

from .contract import LatestStory, StoryQuery
from .history import History, StoryKey
from .lane import LaneWatch
from .web import Refusal


class Lookup:
    def __init__(self, settings: Settings, has_view: bool) -> None:
        self._prefix = settings.prefix
        self._redis = redis_client(settings.redis) if settings.redis and has_view else None
        self._threads = ThreadPoolExecutor(4)

    async def find(self, story_id: str, query: StoryQuery, lane: LaneWatch) -> LatestStory:
        if query.lane == "replay" and not query.run_id:
            raise Refusal(400, "bad query: a story of the replay lane needs its run_id")
        entry, doubt = None, ""
        if self._redis and query.lane == "live":
            arguments = self._redis, story_id, lane.topic_id, lane.settled_offsets
            entry, doubt = await asyncio.get_running_loop().run_in_executor(self._threads, self._read_view, *arguments)
        if doubt and not query.allow_stale:
            raise Refusal(503, f"{doubt}: try again, or add allow_stale=true")
        if story := _latest(entry, lane.history, (query.run_id, story_id), bool(doubt)):
            return story
        where = "in Redis" if entry else "among the console's latest records"
        raise Refusal(404, f"there is no such story {where}")

    def _read_view(
        self, client: redis.Redis, story_id: str, topic_id: str | None, settled: dict[int, int]
    ) -> tuple[Entry | None, str]:
        """Also why it may be out of date, if it may."""
        try:
            with client.pipeline() as together:
                together.get(story_key(self._prefix, story_id))
                together.exists(lease_key(self._prefix))
                together.hgetall(offsets_key(self._prefix, topic_id))
                value, is_kept, offsets = together.execute()
        except redis.RedisError as error:
            return None, f"Redis does not answer ({cause_of(error)})"
        if not is_kept:
            return Entry.parse(value), "no worker is keeping the view in Redis"
        behind = any(int(offsets.get(b"%d" % number, 0)) < offset for number, offset in settled.items())
        return Entry.parse(value), "the view in Redis is catching up" * behind


def _latest(stored: Entry | None, history: History, key: StoryKey, stale: bool) -> LatestStory | None:
    trace, entry = history.traces.get(key), stored or Entry()
    life = trace.life if trace and not stored else entry.life
    editions = trace.editions if trace else {}
    if stored:
        for edition in editions.values():
            life.add(edition)
    numbers = {edition.event_id: number for number, edition in editions.items()}
    known = {record.event_id: record for record in [entry.record, *entry.flashes] if record}
    standing = {
        edition.event_id: record
        for edition in life.standing
        if (record := known.get(edition.event_id) or history.record_at(numbers.get(edition.event_id, -1)))
    }
    withdrawn = bool(life.withdrawal and not life.standing)
    if not (standing or withdrawn):
        return None
    return LatestStory(
        id=key[1],
        status="withdrawn" if withdrawn else "usable",
        record=standing.pop(life.text.event_id, None) if life.text else None,
        flashes=list(standing.values()),
        source="redis" if stored else "memory",
        stale=stale,
    )
