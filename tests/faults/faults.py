"""The faults. Each gets the trial while a burst of stories is under way, and returns when the fault has ended."""

import hashlib
import json
import signal
import time

import redis
from confluent_kafka import Producer
from confluent_kafka.admin import NewTopic

from tests.support.commands import wait_until
from tests.support.topics import configure, consume

from .rig import PARTITIONS

PAST_THE_SESSION_SECONDS = 14
PAST_THE_POLL_INTERVAL_SECONDS = 35
PAST_A_RESTART_SECONDS = 6
FAULTS = {}


def fault(may_repeat=False):
    """`may_repeat`: it forces a worker's handover, so that without --exactly-once records may come twice."""

    def register(function):
        function.may_repeat = may_repeat
        FAULTS[function.__name__] = function
        return function

    return register


def freeze(process, seconds):
    process.send_signal(signal.SIGSTOP)
    try:
        time.sleep(seconds)
    finally:
        process.send_signal(signal.SIGCONT)


def restart(host):
    assert host.stop() == 0
    host.start()


def unseen(trial, name, firm="Acme"):
    """A story that must go to the model, on each partition."""
    names = [f"{name}-{partition}" for partition in range(PARTITIONS)]
    for partition, story_id in enumerate(names):
        body = f"{firm} Corp said it sold its {name} unit to Borel Inc for {partition + 2} mln dlrs in cash."
        trial.feed.send_one({"id": story_id, "headline": "Unit sold", "body": body}, partition)
    return [(story_id, 1) for story_id in names]


@fault()
def agent_killed(trial):
    trial.rig.agents[0].child("live agent").kill()


@fault()
def agent_terminated(trial):
    restart(trial.rig.agents[1])


@fault()
def agent_frozen(trial):
    freeze(trial.rig.agents[0].child("live agent"), PAST_THE_SESSION_SECONDS)


def switch_once(trial, name):
    host = trial.rig.agents[0]
    (host.switches / name).touch()
    wait_until(lambda: not (host.switches / name).exists())
    return host


@fault()
def rebalances_overlap(trial):
    """As an agent sees it: a new generation begins while a batch is on its way, and the flow does not stop."""
    agent = trial.rig.agents[0].child("live agent")
    host = switch_once(trial, "overlap")
    trial.wait_for_probes()
    assert host.child("live agent") == agent


@fault()
def agent_stalled(trial):
    switch_once(trial, "stall")


def leading_alert_agent(trial):
    """The one that works, while the other stands by."""
    agents = [host.child("live alert agent") for host in trial.rig.agents]
    before = [agent.cpu_times().user for agent in agents]
    trial.feed.send(trial.burst // 2)
    trial.wait_for_probes()
    trial.get_under_way()
    return max(zip(agents, before, strict=True), key=lambda pair: pair[0].cpu_times().user - pair[1])[0]


@fault()
def alert_agent_killed(trial):
    leading_alert_agent(trial).kill()


@fault()
def alert_agent_frozen(trial):
    freeze(leading_alert_agent(trial), PAST_THE_SESSION_SECONDS)


@fault(may_repeat=True)
def worker_killed(trial):
    trial.rig.workers[0].child("worker").kill()


@fault()
def worker_terminated(trial):
    restart(trial.rig.workers[1])


@fault(may_repeat=True)
def worker_frozen(trial):
    freeze(trial.rig.workers[0].child("worker"), PAST_THE_SESSION_SECONDS)


@fault()
def worker_joins_and_leaves(trial):
    third = trial.rig.add_host("worker")
    third.wait_until_ready()
    trial.get_under_way()
    assert third.stop() == 0


@fault(may_repeat=True)
def every_broker_killed(trial):
    for broker in trial.rig.brokers:
        broker.kill()
    time.sleep(5)
    for broker in trial.rig.brokers:
        broker.launch()
    for broker in trial.rig.brokers:
        broker.wait_until_up()


@fault(may_repeat=True)
def one_broker_killed(trial):
    """The leader of a raw partition. Work must go on before it is back."""
    raw = trial.rig.topic("raw")
    broker = trial.rig.brokers[trial.rig.admin.list_topics(timeout=10).topics[raw].partitions[0].leader - 1]
    broker.kill()
    trial.wait_for_probes()
    broker.start()


def refuse(trial, hosts):
    """These hosts date some records too far ahead for the brokers.

    A tighter limit on the topic would not do: Kafka then refuses its own transaction markers, and drops them.
    """
    refusals = trial.rig.logs().count("Kafka refused")
    for host in hosts:
        (host.switches / "skew").touch()
    trial.feed.send(trial.burst // 4)
    wait_until(lambda: trial.rig.logs().count("Kafka refused") > refusals)
    time.sleep(PAST_A_RESTART_SECONDS)
    for host in hosts:
        (host.switches / "skew").unlink()


@fault()
def requests_refused(trial):
    refuse(trial, trial.rig.agents)


@fault(may_repeat=True)
def records_refused(trial):
    refuse(trial, trial.rig.workers)


@fault()
def redis_killed(trial):
    trial.rig.redis.kill()
    trial.wait_for_probes()
    trial.rig.redis.start()


@fault()
def redis_flushed(trial):
    redis.Redis.from_url(trial.rig.redis.url).flushall()


@fault()
def redis_hung(trial):
    trial.rig.redis.process.send_signal(signal.SIGSTOP)
    try:
        unseen(trial, "hung")
        trial.wait_for_probes()
    finally:
        trial.rig.redis.process.send_signal(signal.SIGCONT)


@fault()
def redis_full(trial):
    client = redis.Redis.from_url(trial.rig.redis.url)
    client.config_set("maxmemory", 1)
    unseen(trial, "full")
    trial.wait_for_probes()
    assert "errorstat_OOM" in client.info("errorstats")
    client.config_set("maxmemory", 0)


@fault()
def slow_batch(trial):
    switches = trial.rig.workers[0].switches
    (switches / "slow").touch()
    unseen(trial, "slow")
    wait_until((switches / "stuck").exists)
    time.sleep(PAST_THE_POLL_INTERVAL_SECONDS)
    (switches / "slow").unlink()


@fault()
def story_that_makes_the_model_raise(trial):
    poisoned, others = unseen(trial, "glue", firm="Poison"), unseen(trial, "paint")
    trial.wait_for_probes()
    assert [trial.records.first[key]["headline_origin"] for key in poisoned] == ["wire"] * PARTITIONS
    assert "model" in [trial.records.first[key]["headline_origin"] for key in others]


@fault()
def broken_model(trial):
    host = trial.rig.workers[0]
    (host.switches / "broken").touch()
    unseen(trial, "broken")
    assert host.process.wait(60) == 2
    assert "fails even on a known-good story" in host.log()
    (host.switches / "broken").unlink()
    host.start()


@fault()
def undecodable_and_oversized_input(trial):
    for value in (b"\xff\xfe\x00", b"[1", json.dumps({"body": "x" * 2_100_000}).encode()):
        trial.feed.send_bytes("bad", value)
        trial.bad_input.add(hashlib.sha256(value).hexdigest())


@fault()
def aborted_transaction(trial):
    producer = Producer({"bootstrap.servers": trial.rig.address, "transactional.id": f"{trial.rig.prefix}.feed"})
    producer.init_transactions(30)
    producer.begin_transaction()
    for partition in range(PARTITIONS):
        producer.produce(trial.rig.topic("raw"), json.dumps({"id": "aborted", "headline": "X"}), partition=partition)
    producer.flush(30)
    trial.feed.send(100)
    producer.abort_transaction(30)


@fault()
def compacted_input(trial):
    """While the agents are away, the broker removes drafts from what they have yet to read."""
    rig, raw = trial.rig, trial.rig.topic("raw")

    def drafts():
        trial.feed.send_one({"id": f"roll-{len(trial.feed.sent)}", "headline": "ROLLS THE SEGMENT"})
        return sum(story.get("headline") == "DRAFT" for story in consume(rig.address, raw, 0, parse=_lenient))

    with trial.feed.paused():
        trial.wait_for_probes()
        for host in rig.agents:
            assert host.stop() == 0
        for number in range(50):
            trial.feed.send_bytes(
                f"final-{number}", json.dumps({"id": f"final-{number}", "version": 0, "headline": "DRAFT"})
            )
            trial.feed.send_one({"id": f"final-{number}", "headline": "FINAL"})
        configure(rig.address, raw, {"cleanup.policy": "compact", "segment.ms": 500, "min.cleanable.dirty.ratio": 0})
        wait_until(lambda: not drafts())
        configure(rig.address, raw, {"cleanup.policy": "delete", "segment.ms": 7 * 24 * 3600 * 1000})
        for host in rig.agents:
            host.start()


@fault()
def raw_topic_recreated(trial):
    """The agents sleep through it, so the new topic has offsets that they think they have read."""
    rig, raw = trial.rig, trial.rig.topic("raw")
    agents = [host.child("live agent") for host in rig.agents]
    with trial.feed.paused():
        trial.wait_for_probes()
        for agent in agents:
            agent.suspend()
        try:
            rig.admin.delete_topics([raw])[raw].result()
            wait_until(
                lambda: not rig.admin.create_topics([NewTopic(raw, PARTITIONS, len(rig.brokers))])[raw].exception()
            )
            trial.feed.reconnect()
            trial.feed.send(trial.burst)
            trial.feed.flush()
        finally:
            for agent in agents:
                agent.resume()


def _lenient(value):
    return json.loads(value) if value.startswith(b'{"id"') else {}
