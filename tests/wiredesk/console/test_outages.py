"""A broker that drops records or goes away."""

import asyncio

import pytest

from schemas.topics import Topics
from tests.support.topics import produce
from tests.wiredesk.console.records import enriched, read
from wiredesk.console import publisher, reader
from wiredesk.console.lane import LaneWatch
from wiredesk.console.web import Refusal
from wiredesk.local.deployment import embedded_cluster

TOPICS = Topics.of("news", "live")


def events_after_a_pause(count, body):
    """The events of a console that was held up while `count` stories came."""
    record = enriched(id="story", headline="Busy").model_copy(update={"body": body})
    messages = [("one-partition", record.model_copy(update={"id": str(n)}).to_json()) for n in range(count)]

    async def watch(cluster):
        lane = LaneWatch(cluster, TOPICS)
        await lane.recall()
        produce(cluster.address, TOPICS.enriched, messages)
        following = asyncio.create_task(lane.run())
        while (None, str(count - 1)) not in lane.history.traces:
            assert not following.done()
            await asyncio.sleep(0.02)
        return read(lane.history)

    with embedded_cluster() as cluster:
        return asyncio.run(watch(cluster))


@pytest.mark.parametrize(
    ("count", "body", "most_behind"), [(80, "x" * 100_000, 1000), (600, "x", 100)], ids=["dropped", "far behind"]
)
def test_a_console_that_falls_behind_skips_ahead_and_says_so(monkeypatch, count, body, most_behind):
    monkeypatch.setattr(reader, "MOST_BEHIND", most_behind)
    skipped, *stories = events_after_a_pause(count, body)
    assert skipped.data == {"count": count - len(stories), "withdrawals_lost": True}
    assert [int(story.data["record"]["id"]) for story in stories] == list(range(skipped.data["count"], count))


def test_a_post_is_never_answered_as_accepted_while_kafka_is_down(monkeypatch):
    monkeypatch.setattr(publisher, "ACKNOWLEDGE_SECONDS", 1)
    answers = [True, True, False]

    async def post_around_an_outage():
        with embedded_cluster() as cluster:
            sender = publisher.Publisher(cluster, TOPICS.raw, lambda: answers.pop(0))
            sending = asyncio.create_task(sender.run())
            (first, second) = await sender.publish([(b"key", b"1"), (b"key", b"2")])
            assert (first, second) == ((first[0], 0), (first[0], 1))
        for status, words in [(504, "may or may not be published"), (503, "nothing was published")]:
            with pytest.raises(Refusal, match=words) as refusal:
                await sender.publish([(b"key", b"3")])
            assert refusal.value.status == status
        sending.cancel()

    asyncio.run(post_around_an_outage())
