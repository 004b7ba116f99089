"""The HTTP interface of `serve`, on Apache Kafka and Redis."""

import contextlib
import json
import os
import socket
from urllib.parse import quote

import jsonschema
import openapi_spec_validator
import pytest
from aiokafka.partitioner import DefaultPartitioner
from redis import Redis

from tests.support.commands import wait_until, wiredesk
from tests.support.stories import numbered
from tests.support.topics import consume, produce
from tests.wiredesk.console.client import served
from tests.wiredesk.console.records import alert_for, enriched
from wiredesk.console.events import MOST_CLIENTS

TOKEN = "correct-horse-battery-staple"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def next_of(events, kind):
    return next(event for event in events if event.kind == kind)


def published(console, story):
    with console.events() as events:
        assert console.post(story).status == 202
        return next(one for one in events if one.kind == "story" and one.data["record"]["id"] == story["id"])


def latest(console, story_id, headers=None):
    answer = console.get(f"/stories/{quote(story_id, safe='')}", headers)
    return answer.json if answer.status == 200 else None


def assert_documented(console, model, value):
    components = console.get("/openapi.json").json["components"]
    jsonschema.validate(value, {"$ref": f"#/components/schemas/{model}", "components": components})


@pytest.fixture(scope="module")
def guarded(console):
    """A second console, with a token, that starts after a story has come and another has gone."""
    published(console, numbered(900))
    for story in [{"id": "gone", "headline": "UNTRUE"}, {"id": "gone", "status": "withdrawn"}]:
        published(console, story)
    variables = os.environ | {"WIREDESK_TOKEN": TOKEN}
    with served("console", *console.options, "--redis", console.redis.url, env=variables) as client:
        yield client


def test_the_openapi_document_is_valid(console):
    document = console.get("/openapi.json").json
    openapi_spec_validator.validate(document)
    assert set(document["paths"]) == {"/stories", "/stories/{id}", "/events", "/stats", "/dead-letters"}


def test_a_post_is_on_the_topic_under_its_id_once_it_is_answered(console, kafka):
    answer = console.post([numbered(1), numbered(2)])
    assert answer.status == 202
    assert_documented(console, "Accepted", answer.json)
    raw = {story["id"]: story for story in consume(kafka.address, f"{console.prefix}.raw", 2, linger=0.1)}
    for accepted in answer.json["stories"]:
        partition = DefaultPartitioner()(accepted["id"].encode(), [0, 1, 2, 3], [0, 1, 2, 3])
        assert raw[accepted["id"]]["_partition"] == accepted["partition"] == partition
        record = wait_until(lambda: latest(console, accepted["id"]))["record"]  # noqa: B023
        assert (record["event_id"], record["position"]["offset"]) == (accepted["event_id"], accepted["offset"])


def test_a_post_may_be_in_a_wire_format(console):
    nitf = '<nitf><head><docdata><doc-id id-string="n-1"/></docdata></head><body><body.content><p>Acme fell.</p>'
    answer = console.post(f"{nitf}</body.content></body></nitf>", {"Content-Type": "application/xml"})
    assert [story["id"] for story in answer.json["stories"]] == ["n-1"]


@pytest.mark.parametrize(
    ("body", "headers", "status", "words"),
    [
        ("{oops", {}, 400, "not JSON"),
        ("", {}, 400, "nothing was published"),
        ({"id": "empty"}, {}, 422, "body or a headline"),
        ([{"id": "half", "headline": "SOUND"}, {"headline": "X", "urgency": 77}], {}, 422, "item 2: urgency"),
        ({"body": "<p></p>"}, {}, 422, "no text"),
        ("", {"Content-Length": "2000001"}, 413, "2,000,000 bytes"),
        (iter([b" " * 100_000] * 21), {}, 413, "2,000,000 bytes"),
        (numbered(3), {"Content-Type": "text/plain"}, 415, "application/json"),
        (numbered(3), {"Content-Encoding": "gzip"}, 415, "uncompressed"),
        (numbered(3), {"Origin": "http://other.example"}, 403, "another site"),
        (numbered(3), {"Origin": "null"}, 403, "another site"),
    ],
)
def test_a_bad_post_is_refused_with_its_cause(console, body, headers, status, words):
    answer = console.post(body, headers)
    assert (answer.status, words in answer.json["error"]) == (status, True), answer.text


def test_a_refused_post_publishes_none_of_its_stories(console):
    assert console.post([{"id": "whole", "headline": "REFUSED"}, {"id": "empty"}]).status == 422
    published(console, {"id": "whole", "headline": "ACCEPTED"})
    assert [one["headline"] for one in wait_until(lambda: latest(console, "whole"))["flashes"]] == ["ACCEPTED"]


def test_an_embargoed_story_is_held_and_its_text_appears_nowhere(console, kafka):
    with console.events() as events:
        answer = console.post({"id": "held", "headline": "SECRET", "embargoed_until": "2099-01-01T00:00:00Z"})
        assert answer.json["stories"][0]["held_until"] == "2099-01-01T00:00:00Z"
        assert next_of(events, "dead").data["original"] == ""
    letters = console.get("/dead-letters").json
    assert_documented(console, "DeadLetters", letters)
    assert [(one["reason"], one["original"]) for one in letters["letters"]] == [("embargoed", "")]
    assert console.get("/stories/held").status == 404

    produce(kafka.address, f"{console.prefix}.redriven", [(letters["letters"][0]["id"], {"outcome": "released"})])
    wait_until(lambda: not console.get("/dead-letters").json["letters"])


def test_the_latest_result_follows_corrections_and_a_withdrawal(console):
    story = numbered(4) | {"id": "https://wire.example/a b?c=ü{1}"}
    published(console, story | {"version": 2, "headline": "Right"})
    published(console, story | {"headline": "Late and wrong"})
    found = wait_until(lambda: latest(console, story["id"]))
    assert (found["record"]["wire_headline"], found["source"], found["stale"]) == ("Right", "redis", False)
    assert_documented(console, "LatestStory", found)
    published(console, {"id": story["id"], "status": "withdrawn"})
    found = wait_until(lambda: latest(console, story["id"]))
    assert (found["status"], found["record"], found["flashes"]) == ("withdrawn", None, [])


def test_events_go_on_after_the_last_id(console, kafka):
    first = published(console, numbered(5))
    published(console, numbered(6))
    produce(kafka.address, f"{console.prefix}.alerts", [("k", alert_for(enriched(**numbered(6))).to_json())])
    with console.events(headers={"Last-Event-ID": first.id}) as events:
        story, alert, stats = (next_of(events, kind).data for kind in ("story", "alert", "stats"))
    assert (story["record"]["id"], alert["id"], alert["rule"]) == ("story-6", "story-6", "deals")
    for model, value in {"StoryEvent": story, "Alert": alert, "Sample": stats}.items():
        assert_documented(console, model, value)


def test_a_client_that_does_not_read_holds_up_nobody_and_is_told_what_it_missed(console, kafka):
    record = enriched(**numbered(7)).model_copy(update={"lane": "replay", "run_id": "flood"})
    flood = [("k", record.model_copy(update={"id": str(number)}).to_json()) for number in range(20_000)]
    with console.events("lane=replay") as slow:
        produce(kafka.address, f"{console.prefix}.replay.enriched", flood)
        wait_until(lambda: console.get("/stories/19999?lane=replay&run_id=flood").status == 200)
        seen = skipped = 0
        while seen + skipped < len(flood):
            event = next(slow)
            seen, skipped = seen + (event.kind == "story"), skipped + event.data.get("count", 0)
    assert skipped
    assert event.data["record"]["id"] == "19999"


@pytest.mark.parametrize(
    "path", ["/events?lane=fast", "/events?history=-1", "/stats?lnae=replay", "/stories/a?lane=replay"]
)
def test_a_bad_query_is_refused(console, path):
    assert console.get(path).json["error"].startswith("bad query")


@pytest.mark.parametrize("path", ["/", "/events", "/stories/story-1"])
def test_a_rebound_name_gets_nothing(console, path):
    assert console.get(path, {"Host": f"localhost.other.example:{console.port}"}).status == 403


def test_every_answer_forbids_inline_scripts_and_shares_nothing(console):
    for path in ("/", "/stats", "/static/main.js", "/static/../server.py"):
        headers = console.get(path, {"Host": "localhost:9"}).headers
        assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]
        assert "Access-Control-Allow-Origin" not in headers
    assert console.get("/static/../server.py").status == 404


def test_all_data_needs_the_token_and_it_stays_out_of_the_log(guarded):
    for headers in [{}, {"Authorization": f"Bearer {TOKEN}x"}, {"Authorization": "Bearer ü"}]:
        paths = "/events", "/stats", "/dead-letters", "/stories/story-900"
        assert {guarded.get(path, headers).status for path in paths} == {401}
        assert guarded.post(numbered(8), headers).status == 401
    assert guarded.get("/").status == guarded.get("/stats", BEARER | {"Host": "desk.example"}).status == 200
    with socket.create_connection(("127.0.0.1", guarded.port)) as connection:
        connection.sendall(f"GET /stats HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\x01\r\n\r\n".encode())
        assert b" 400 " in connection.recv(100)
    assert TOKEN not in guarded.process.log()


def test_a_console_that_starts_late_recalls_the_tape_without_withdrawn_text(guarded):
    with guarded.events("history=1000", BEARER) as events:
        past = json.dumps(list(iter(lambda: (one := next(events)).kind != "stats" and one, False)))
    assert "story-900" in past
    assert "UNTRUE" not in past


def test_streams_past_the_limit_are_refused(guarded):
    def is_full():
        response = streams.enter_context(guarded.open("GET", "/events", None, BEARER))
        return response.status == 503

    with contextlib.ExitStack() as streams:
        assert any(is_full() for _ in range(MOST_CLIENTS + 1))
        assert guarded.get("/stats", BEARER).status == 200


def test_an_open_address_without_a_token_is_refused(console):
    result = wiredesk("serve", "console", *console.options, "--host", "0.0.0.0")
    assert (result.returncode, "set WIREDESK_TOKEN" in result.stderr) == (2, True)


def test_a_view_that_may_be_behind_is_not_passed_off_as_the_latest(kafka, prefix, redis_server):
    with served("console", "--kafka", kafka.address, "--prefix", prefix, "--redis", redis_server.url) as alone:

        def refusal():
            answer = alone.get("/stories/story-9")
            return answer.json["error"] if answer.status == 503 else ""

        produce(kafka.address, f"{prefix}.enriched", [("k", enriched(**numbered(9)).to_json())])
        assert "no worker is keeping the view" in refusal()
        Redis(port=redis_server.port).set(f"wiredesk:view:1:{prefix}:lease", "rebuilding")
        wait_until(lambda: "catching up" in refusal())
        redis_server.kill()
        assert "Redis does not answer" in refusal()
        found = alone.get("/stories/story-9?allow_stale=true").json
        assert (found["record"]["id"], found["source"], found["stale"]) == ("story-9", "memory", True)
