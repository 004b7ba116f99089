import threading
from datetime import timedelta

import pytest
import redis

from stream.runtime.errors import Broken
from stream.runtime.metrics import GIVEN_UP
from tests.support.stories import numbered, request_for
from workers.cache import Cache
from workers.enricher import enricher_for
from workers.model_thread import ModelThread


@pytest.fixture
def generated(small_model, monkeypatch):
    """The texts that reach the real model."""
    texts, generate = [], small_model.generate

    def spy(prompts, beams):
        texts.extend(prompt.text for prompt in prompts if beams == 1)
        return generate(prompts, beams)

    monkeypatch.setattr(small_model, "generate", spy)
    return texts


def enrich(model, cache, numbers):
    with ModelThread(model) as thread:
        enricher = enricher_for(thread, cache)
        tickets = enricher.submit([request_for(**numbered(number)) for number in numbers])
        while enricher.busy:
            enricher.collect(0.1)
    return [ticket.record() for ticket in tickets]


def test_each_distinct_miss_is_generated_once_and_cached_with_an_expiry(small_model, generated, redis_server):
    cache, client = Cache(redis.Redis.from_url(redis_server.url), 600), redis.Redis.from_url(redis_server.url)
    first = enrich(small_model, cache, [1, 2, 1, 1])
    assert len(generated) == 2
    assert [0 < client.ttl(key) <= 600 for key in client.scan_iter()] == [True, True]

    client.config_resetstat()
    second = enrich(small_model, cache, [1, 2, 3])
    assert len(generated) == 3
    assert [record.cached for record in first + second] == [False] * 4 + [True, True, False]
    assert [record.headline for record in second[:2]] == [record.headline for record in first[:2]]
    assert client.info("commandstats")["cmdstat_mget"]["calls"] == 1


def test_a_garbled_cache_entry_is_a_miss(small_model, redis_server):
    cache, client = Cache(redis.Redis.from_url(redis_server.url), 600), redis.Redis.from_url(redis_server.url)
    enrich(small_model, cache, [1])
    client.set(next(client.scan_iter()), b"\xff{")
    assert not enrich(small_model, cache, [1])[0].cached


def test_stories_go_on_with_redis_down(small_model, redis_server):
    redis_server.kill()
    (record,) = enrich(small_model, Cache(redis.Redis.from_url(redis_server.url), 600), [1])
    assert record.headline_origin == "model"


def given_up(cause):
    return GIVEN_UP.labels(cause).collect()[0].samples[0].value


def test_a_story_that_makes_the_model_raise_alone_falls_back_and_is_not_cached(small_model, monkeypatch, redis_server):
    generate, client, before = small_model.generate, redis.Redis.from_url(redis_server.url), given_up("error")

    def raise_on_one(prompts, beams):
        assert not any(" 13 mln" in prompt.text for prompt in prompts)
        return generate(prompts, beams)

    monkeypatch.setattr(small_model, "generate", raise_on_one)
    records = enrich(small_model, Cache(client, 600), range(6))
    assert [record.headline_origin for record in records] == ["model"] * 3 + ["wire"] + ["model"] * 2
    assert (given_up("error") - before, client.dbsize()) == (1, 5)


def test_a_model_that_fails_on_the_probe_too_is_broken(small_model, monkeypatch):
    monkeypatch.setattr(small_model, "generate", lambda *_: 1 / 0)
    with pytest.raises(Broken, match="ZeroDivisionError"):
        enrich(small_model, None, [1])


def test_past_its_deadline_a_story_goes_on_without_the_model_but_still_uses_the_cache(
    small_model, monkeypatch, redis_server
):
    cache, free, generate = Cache(redis.Redis.from_url(redis_server.url), 600), threading.Event(), small_model.generate
    enrich(small_model, cache, [1])
    monkeypatch.setattr(small_model, "generate", lambda *arguments: free.wait() and generate(*arguments))
    requests, before = [request_for(**numbered(number)) for number in (1, 2, 3)], given_up("deadline")
    for request in requests[:2]:
        request.received_at -= timedelta(hours=1)
    with ModelThread(small_model) as thread:
        enricher = enricher_for(thread, cache, deadline=0.3)
        tickets = enricher.submit(requests)
        assert tickets[1].ready
        while enricher.busy:
            enricher.collect(0.05)
        free.set()
    assert [ticket.record().headline_origin for ticket in tickets] == ["model", "wire", "wire"]
    assert given_up("deadline") - before == 2
