"""Corrections, withdrawals and embargoes, on Apache Kafka and Redis."""

import base64
import json
import time
import uuid
from datetime import UTC, datetime, timedelta

import pytest
import redis
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from tests.support.commands import serving, wait_until, wiredesk
from tests.support.data import json_lines
from tests.support.servers import RedisServer
from tests.support.topics import consume, produce


class Desk:
    def __init__(self, kafka, cache):
        self.kafka, self.redis = kafka.address, redis.Redis.from_url(cache.url)
        self.options = ["--kafka", kafka.address, "--prefix", "life"]

    def send(self, name, *messages):
        """Returns once the view has them."""
        last = uuid.uuid4().hex
        values = [message | {"id": name} if isinstance(message, dict) else message for message in messages]
        produce(self.kafka, "life.raw", [(name, value) for value in [*values, {"id": last, "headline": "LAST"}]])
        wait_until(lambda: self.view(last))

    def view(self, name):
        return json.loads(self.redis.get(f"wiredesk:view:1:life:story:{name}") or "null")

    def all_in_redis(self):
        return b" ".join(filter(None, self.redis.mget(self.redis.keys()))).decode()

    def records(self, name):
        return [record for record in consume(self.kafka, "life.enriched", 0, linger=0.2) if record["id"] == name]

    def dead(self, *arguments):
        return json_lines(wiredesk("dead", *arguments, *self.options).stdout)


@pytest.fixture(scope="module")
def desk(kafka):
    with RedisServer() as cache:
        desk = Desk(kafka, cache)
        with serving("agents", "worker", *desk.options, "--redis", cache.url, "--model", "small"):
            yield desk


def sale(firm, version):
    return {
        "version": version,
        "body": f"{firm} Corp said it sold its paper unit to Borel Inc for {version}5 mln dlrs.",
    }


def test_the_view_keeps_the_newest_version_with_the_flashes_beside_it(desk):
    desk.send("a", {"headline": "ONE"}, {"headline": "TWO"}, sale("Acme", 1), sale("Acme", 3), sale("Acme", 2))
    assert [record["version"] for record in desk.records("a")] == [1, 1, 1, 3, 2]
    assert desk.view("a")["record"]["version"] == 3
    assert [(one["headline"], one["model"]) for one in desk.view("a")["flashes"]] == [("ONE", None), ("TWO", None)]


@pytest.mark.parametrize(("firm", "withdrawal"), [("Zorvex", None), ("Quillon", {"status": "withdrawn"})])
def test_a_withdrawal_leaves_no_text_in_redis_and_a_late_version_does_not_revive_it(desk, firm, withdrawal):
    desk.send(firm.lower(), {"headline": f"{firm} SELLS"}, sale(firm, 2))
    assert any(firm.encode() in value for value in desk.redis.mget(desk.redis.keys("wiredesk:headline:*")))
    desk.send(firm.lower(), withdrawal, sale(firm, 1))
    assert desk.view(firm.lower())["life"]["withdrawal"]["version"] == 2
    assert firm not in desk.all_in_redis()


def test_after_a_flush_no_old_or_withdrawn_text_is_ever_written(desk):
    desk.send("old", sale("Superseded", 1))
    desk.send("gone", sale("Withdrawn", 1), *[{"headline": "Withdrawn"}] * 1200, None)
    desk.send("old", *[{"headline": "FILLER"}] * 1200, sale("Current", 2))
    written = []
    with desk.redis.monitor() as commands:
        desk.redis.flushall()
        produce(desk.kafka, "life.raw", [("old", {"id": "old", "body": "Superseded again."})])
        while not any("Current" in command for command in written[-1:]):
            written.append(commands.next_command()["command"])
        desk.send("old")
        desk.redis.echo("the end")
        while "the end" not in written[-1]:
            written.append(commands.next_command()["command"])
    assert not [command[:80] for command in written if "Superseded" in command or "Withdrawn" in command]
    assert desk.view("old")["record"]["version"] == 2


def test_an_embargoed_story_is_hidden_and_released_once_due_unless_it_has_fallen(desk):
    due = datetime.now(UTC) + timedelta(seconds=8)
    held = {
        "headline": "Secret",
        "body": "A secret.",
        "published_at": "2026-01-01T00:00:00Z",
        "embargoed_until": str(due),
    }
    desk.send("due", held, held)
    desk.send("pulled", held, None)
    desk.send("replaced", held, {"version": 2, "body": "Public."})
    desk.send("extended", held, held | {"version": 2, "embargoed_until": "2999-01-01T00:00:00Z"})
    assert {letter["original"] for letter in desk.dead("list")} == {""}
    assert {one["outcome"] for one in desk.dead("redrive")} == {"not due"}
    assert b"Secret" in base64.urlsafe_b64decode(desk.dead("list", "--show-embargoed")[0]["original"])
    assert "ecret" not in desk.all_in_redis() + json.dumps(consume(desk.kafka, "life.requests", 0))

    time.sleep(max(0, due.timestamp() - time.time()))
    assert sorted(one["outcome"] for one in desk.dead("redrive")) == ["not due", "released", *["superseded"] * 4]
    assert [one["outcome"] for one in desk.dead("redrive")] == ["not due"]
    (record,) = wait_until(lambda: desk.records("due"))
    assert datetime.fromisoformat(record["published_at"]) == due
    assert sum("ecret" in json.dumps(record) for record in consume(desk.kafka, "life.enriched", 0)) == 1


def test_a_story_that_needs_a_setting_is_redriven_with_it(desk):
    desk.send("dated", {"headline": "X", "published_at": "01/02/2026"})
    (letter,) = desk.dead("list", "--reason", "invalid")
    assert [one["outcome"] for one in desk.dead("redrive", "--id", letter["id"])] == ["still bad"]
    assert [one["outcome"] for one in desk.dead("redrive", "--id", letter["id"], "--date-order", "dmy")] == ["released"]
    assert wait_until(lambda: desk.records("dated"))[0]["published_at"].startswith("2026-02-01")


def test_each_item_of_a_message_has_its_own_outcome(desk):
    news = {"T": "n", "headline": "ACME UP", "updated_at": "2026-01-01T00:00:00Z"}
    items = [
        {"T": "success", "msg": "connected"},
        news | {"id": 71},
        news | {"id": 72, "updated_at": "?"},
        news | {"id": 73},
    ]
    desk.send("alpaca", json.dumps(items))
    assert [desk.records(name)[0]["position"]["item"] for name in ("71", "73")] == [1, 3]
    assert [one["position"]["item"] for one in desk.dead("list", "--reason", "invalid")] == [2]


def test_a_letter_whose_sequel_has_expired_is_released_only_by_force(desk):
    desk.send("aged", {"headline": "X", "published_at": "03/04/2026"}, {"headline": "LATER"})
    letter = next(one for one in desk.dead("list") if b"03/04" in base64.urlsafe_b64decode(one["original"]))
    admin, place = AdminClient({"bootstrap.servers": desk.kafka}), letter["position"]
    for reply in admin.delete_records([TopicPartition("life.raw", place["partition"], place["offset"] + 2)]).values():
        reply.result()
    redrive = "redrive", "--id", letter["id"], "--date-order", "dmy"
    assert [one["outcome"] for one in desk.dead(*redrive) + desk.dead(*redrive, "--force")] == [
        "unverified",
        "released",
    ]
