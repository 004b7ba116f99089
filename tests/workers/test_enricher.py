import pytest
import redis

from tests.support.stories import numbered, request_for
from workers.cache import Cache
from workers.enricher import Enricher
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
    with ModelThread(model, None) as thread:
        enricher = Enricher(thread, cache)
        tickets = enricher.submit([request_for(**numbered(number)) for number in numbers])
        while enricher.busy:
            enricher.collect(0.1)
    return [ticket.record() for ticket in tickets]


def test_each_distinct_miss_is_generated_once_and_cached_with_an_expiry(small_model, generated, redis_server):
    cache, client = Cache(redis_server.url, 600), redis.Redis.from_url(redis_server.url)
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
    cache, client = Cache(redis_server.url, 600), redis.Redis.from_url(redis_server.url)
    enrich(small_model, cache, [1])
    client.set(next(client.scan_iter()), b"\xff{")
    assert not enrich(small_model, cache, [1])[0].cached


def test_stories_go_on_with_redis_down(small_model, redis_server):
    redis_server.kill()
    (record,) = enrich(small_model, Cache(redis_server.url, 600), [1])
    assert record.headline_origin == "model"


def test_a_model_that_raises_is_not_hidden(small_model, monkeypatch):
    monkeypatch.setattr(small_model, "generate", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        enrich(small_model, None, [1])
