"""The alert agent and the webhooks, on Apache Kafka and on the embedded broker."""

import contextlib
import functools
import json
import random
import subprocess
import sys

import psutil
import pytest
import standardwebhooks

from schemas.settings import Settings
from schemas.topics import Topics
from stream.runtime.kafka import Cluster
from stream.runtime.provision import ensure_topics
from tests.support.alerts import SECRET, Endpoint, at, record
from tests.support.commands import WIREDESK, serving, wait_until, wiredesk
from tests.support.data import EXAMPLES, json_lines
from tests.support.topics import consume, lag, produce
from wiredesk.local import roles
from wiredesk.local.deployment import _start_at_zero, embedded_cluster
from wiredesk.local.supervisor import Supervisor

RULE = '[[rule]]\nname = "bids"\nkeywords = ["bid"]\nwindow = "10m"\n'


def flash(name, headline, **fields):
    return name, {"id": name, "headline": headline, **fields}


def withdrawal(name):
    return name, {"id": name, "status": "withdrawn"}


def told(alerts):
    return sorted(f"{alert['kind']} {alert['id']}" for alert in alerts)


@pytest.fixture(scope="module")
def desk(kafka, tmp_path_factory):
    """Its rule has a sound webhook, and one that answers as `desk.fickle.answer` says."""
    rules = tmp_path_factory.mktemp("desk") / "rules.toml"
    options = ["--kafka", kafka.address, "--prefix", "desk"]
    with Endpoint() as sound, Endpoint() as fickle:
        rules.write_text(
            f'{RULE}webhooks = ["sound", "fickle"]\n'
            f'[[webhook]]\nname = "sound"\nurl = "{sound.url}"\nsecret = "{SECRET}"\n'
            f'[[webhook]]\nname = "fickle"\nurl = "{fickle.url}"\nformat = "slack"\nretry_for = "60s"\n'
        )
        symbols = EXAMPLES.with_name("symbols.csv")
        with serving("agents", "worker", *options, "--model", "none", "--rules", rules, "--symbols", symbols) as desk:
            desk.options, desk.rules, desk.sound, desk.fickle = options, rules, sound, fickle
            desk.send = lambda *messages: produce(kafka.address, "desk.raw", messages)
            yield desk
        assert desk.returncode == 0


def calls_for(endpoint, story):
    return [call for call in endpoint.calls if story.encode() in call.body]


def test_a_replay_at_any_speed_gives_the_back_tests_alerts_and_calls_no_webhook(desk, kafka, tmp_path):
    chance, stories = random.Random(7), []
    for number in range(600):  # Chains of copies under many ids, with ties in time.
        text = f"{chance.choice(['ACME', 'BOREL', 'COREX'])} {chance.choice(['RAISES', 'DROPS'])} BID FOR DUNMERE"
        stories.append({"id": f"s{number}", "headline": text, "published_at": at(number // 3)})
        if number % 7 == 6:
            stories.append({"id": f"s{number - 5}", "status": "withdrawn", "published_at": at(number // 3)})
    chance.shuffle(stories)
    archive, enriched = tmp_path / "archive.jsonl", tmp_path / "enriched.jsonl"
    archive.write_text("\n".join(map(json.dumps, stories)))
    wiredesk("summarize", archive, "--model", "none", "-o", enriched)
    expected = json_lines(wiredesk("alerts", desk.rules, enriched).stdout)
    assert {(alert["kind"], bool(alert["duplicate_of"])) for alert in expected} == {
        ("match", False),
        ("match", True),
        ("retraction", False),
    }

    runs = [wiredesk("replay", archive, *desk.options, *speed).stdout.strip() for speed in ([], ["--speed", 5000])]
    found = consume(kafka.address, "desk.replay.alerts", 2 * len(expected))

    def essence(alerts):
        same = "rule", "kind", "id", "event_id", "published_at", "duplicate_of", "retracted_by", "matched"
        return sorted(json.dumps([alert[field] for field in same]) for alert in alerts)

    for run_id in runs:
        assert essence(alert for alert in found if alert["run_id"] == run_id) == essence(expected)
    wait_until(lambda: not lag(kafka.address, "desk.replay.alerters", "desk.replay.enriched"))
    assert not calls_for(desk.sound, "DUNMERE")


def test_an_agent_killed_in_a_replay_leaves_no_story_unalerted_and_no_alert_unretracted(kafka, prefix, tmp_path):
    """Another copy of a text may alert than in the back-test."""
    chance, stories, withdrawn = random.Random(1), {}, {}
    for number in range(3000):
        text = f"FIRM {chance.randrange(30)} RAISES BID"
        stories[f"s{number}"] = {"id": f"s{number}", "headline": text, "published_at": at(number // 10)}
        if number % 7 == 6:
            withdrawn[name] = {
                "id": (name := f"s{number - 5}"),
                "status": "withdrawn",
                "published_at": at(number // 10 + 2),
            }
    (archive := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, [*stories.values(), *withdrawn.values()])))
    (rules := tmp_path / "rules.toml").write_text(RULE)
    options, topics = ["--kafka", kafka.address, "--prefix", prefix], Topics.of(prefix, "replay")
    with serving("agents", "worker", *options, "--model", "none", "--rules", rules) as process:
        with subprocess.Popen([WIREDESK, "replay", archive, *options, "--speed", "3000", "--wait"]):
            consume(kafka.address, topics.alerts, 200, linger=0)
            next(one for one in psutil.Process(process.pid).children() if "replay alert agent" in one.cmdline()).kill()
        wait_until(lambda: not lag(kafka.address, topics.alert_group, topics.enriched))
    alerts = consume(kafka.address, topics.alerts, 200)
    matched, retracted = (
        {alert["id"] for alert in alerts if alert["kind"] == kind} for kind in ("match", "retraction")
    )
    assert retracted == matched & withdrawn.keys()
    standing = {(stories[name]["headline"], int(name[1:]) // 10) for name in matched - retracted}
    for name in stories.keys() - withdrawn.keys():
        minute = int(name[1:]) // 10
        assert any((stories[name]["headline"], minute + gap) in standing for gap in range(-9, 10)), name


def test_retry_after_is_honoured_in_order_and_delays_no_other_webhook(desk):
    def is_done(endpoint):
        return any(b"retract" in call.body.lower() for call in calls_for(endpoint, "patient"))

    desk.fickle.answer = lambda _: (200, {}) if is_done(desk.sound) and len(waits) > 0 else refuse()
    waits = []

    def refuse():
        waits.append(2)
        return 429, {"Retry-After": "2"}

    desk.send(flash("patient", "KELDWYN MAKES BID"), withdrawal("patient"))
    wait_until(lambda: is_done(desk.fickle))
    match, retraction = (standardwebhooks.Webhook(SECRET).verify(c.body, c.headers) for c in desk.sound.calls[-2:])
    assert (match["kind"], match["tickers"], retraction["kind"]) == ("match", ["KLDW"], "retraction")
    *tries, last = calls_for(desk.fickle, "patient")
    assert len({call.headers["webhook-id"] for call in tries}) == 1
    assert tries[1].time - tries[0].time >= 2
    assert last.json["text"] == "RETRACTED, bids: the story was withdrawn"


def test_an_undelivered_alert_is_dead_lettered_and_redriven_unless_retracted(desk, kafka):
    def letters():
        return json_lines(wiredesk("dead", "list", "--reason", "undelivered", *desk.options).stdout)

    desk.fickle.answer = lambda _: (404, {})
    desk.send(flash("kept", "FIRST BID"), flash("gone", "SECOND BID"))
    consume(kafka.address, "desk.dead", 2, linger=0)
    assert [(one["stage"], one["detail"]) for one in letters()] == [
        ("webhook", "the webhook fickle did not take it: HTTP 404")
    ] * 2
    desk.fickle.answer = lambda _: (200, {})
    desk.send(withdrawal("gone"))
    wait_until(lambda: len(calls_for(desk.fickle, "story gone")) == 2)

    result = wiredesk("dead", "redrive", *desk.options)
    assert sorted(line["outcome"] for line in json_lines(result.stdout)) == ["released", "superseded"]
    wait_until(lambda: len(calls_for(desk.fickle, "story kept")) == 2)
    assert (letters(), len(calls_for(desk.sound, '"kept"'))) == ([], 1)
    assert "private-path" not in desk.log()


def test_a_broken_edit_leaves_the_old_rules_and_a_sound_one_replaces_them(desk):
    sound = desk.rules.read_text()
    desk.rules.write_text(sound.replace("keywords", "keyword"))
    wait_until(lambda: "line 3: unknown key 'keyword'" in desk.log())
    desk.send(flash("old-rules", "THIRD BID"))
    wait_until(lambda: calls_for(desk.sound, "old-rules"))

    # From here on the fickle webhook is given up on after a second.
    desk.rules.write_text(sound.replace('["bid"]', '["bid", "offer"]').replace('"60s"', '"1s"'))
    wait_until(lambda: desk.log().count(f"read {desk.rules} again") == 3)
    desk.fickle.answer = lambda _: (503, {})
    desk.send(flash("new-rules", "AN OFFER"))
    wait_until(lambda: calls_for(desk.sound, "new-rules"))
    wait_until(lambda: "HTTP 503" in wiredesk("dead", "list", *desk.options).stdout)


def test_the_example_consumer_prints_each_alert_once(desk, kafka):
    desk.send(flash("shown", "FOURTH BID"), withdrawal("shown"))
    command = [sys.executable, EXAMPLES.with_name("consumer.py"), kafka.address, "desk.alerts"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as consumer, contextlib.ExitStack() as cleanup:
        cleanup.callback(consumer.kill)
        lines = (line for line in consumer.stdout if "shown" in line)
        assert [next(lines), next(lines)] == [
            "match\tbids\tshown\tFOURTH BID\n",
            "retraction\tbids\tshown\twithdrawn\n",
        ]


@contextlib.contextmanager
def alert_agent(settings, cluster):
    with Supervisor() as children:
        children.start("alert agent", functools.partial(roles.alert_agent, settings, cluster, "live"))
        wait_until(lambda: children.check() or not children.unready())
        yield


def test_a_standby_takes_over_with_all_that_the_first_agent_knew(kafka, prefix, tmp_path):
    (rules := tmp_path / "rules.toml").write_text(RULE)
    settings = Settings(kafka=kafka.address, prefix=prefix, rules=rules)
    cluster, topics = Cluster.connect(settings), Topics.of(prefix, "live")
    ensure_topics(cluster, topics, settings)

    def judged(*records):
        produce(kafka.address, topics.enriched, [(one.id, one.to_json()) for one in records])
        wait_until(lambda: not lag(kafka.address, topics.alert_group, topics.enriched))

    first, late = record("first", "ACME BID"), record("late", "LATE BID")
    with contextlib.ExitStack() as standby:
        with alert_agent(settings, cluster):
            judged(first, record("newer", body="No offer.", version=2), record("late", status="withdrawn"))
            standby.enter_context(alert_agent(settings, cluster))
            judged(*(record(f"copy{n}", "ACME BID", minute=n) for n in range(1, 6)))
        judged(first, late, record("newer", body="A bid."), record("copy6", "ACME BID", minute=6))
        judged(record("first", status="withdrawn"))
    assert told(consume(kafka.address, topics.alerts, 3)) == ["match copy1", "match first", "retraction first"]


def test_the_agent_runs_on_the_embedded_broker_by_story_time(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(RULE + 'max_age = "1m"')
    settings, topics = Settings(rules=rules), Topics.of("news", "live")
    with embedded_cluster() as cluster:
        _start_at_zero(cluster, topics.alert_group, topics.enriched, ensure_topics(cluster, topics, settings))
        messages = [record("a", "ACME BID").to_json(), b"no record", record("a", status="withdrawn").to_json()]
        produce(cluster.address, topics.enriched, [("a", message) for message in messages])
        with alert_agent(settings, cluster):
            assert told(consume(cluster.address, topics.alerts, 2)) == ["match a", "retraction a"]


def test_serve_refuses_a_broken_file_in_one_line(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(RULE + "urgency = 0")
    result = wiredesk("serve", "agents", "--rules", rules)
    assert (result.returncode, result.stderr) == (
        2,
        f"wiredesk: {rules}, line 5: urgency: Input should be greater than or equal to 1\n",
    )
