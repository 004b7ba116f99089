"""SASL and TLS, against a broker and a Redis that demand them."""

import os

import psutil
import pytest
import redis
from confluent_kafka.admin import AclBinding, AdminClient

from schemas.settings import Settings
from schemas.topics import LANES, Topics
from stream.runtime.kafka import Cluster
from stream.runtime.provision import ensure_topics
from tests.support.commands import serving, wait_until, wiredesk
from tests.support.data import EXAMPLES, examples
from tests.support.secure import PASSWORD, SecureKafka, SecureRedis, make_certificates
from tests.support.topics import consume


@pytest.fixture(scope="module")
def servers(tmp_path_factory, kafka):
    folder = make_certificates(tmp_path_factory.mktemp("certificates"))
    with SecureKafka(folder) as broker, SecureRedis(folder) as cache:
        yield folder, broker, cache


def environment(servers, prefix, way="PLAIN", **changes):
    folder, broker, cache = servers
    if way == "mutual":
        own = {"kafka": broker.mutual, "kafka_cert_file": "client.crt", "kafka_key_file": "client.key"}
        own["kafka_key_password"] = PASSWORD
    else:
        own = {"kafka": broker.sasl, "kafka_sasl": way, "kafka_username": "desk", "kafka_password": PASSWORD}
    settings = {"kafka_ca_file": "ca.crt", "redis": cache.url, "prefix": prefix, "model": "none"} | own | changes
    return {"cwd": folder, "env": os.environ | {f"WIREDESK_{name.upper()}": value for name, value in settings.items()}}


def replay_through(servers, prefix, options):
    with serving("agents", "worker", **options) as process:
        assert wiredesk("replay", EXAMPLES, "--lane", "live", "--wait", **options).returncode == 0
        wait_until(lambda: redis.Redis.from_url(servers[2].url).keys(f"*{prefix}:story:*"))
        commands = [
            " ".join(one.cmdline()) for one in (psutil.Process(process.pid), *psutil.Process(process.pid).children())
        ]
        assert PASSWORD not in " ".join(commands) + process.log()
    assert len(consume(servers[1].address, f"{prefix}.enriched", 0)) == len(examples())


@pytest.mark.parametrize("way", ["PLAIN", "SCRAM-SHA-256", "scram-sha-512", "mutual"])
def test_both_clients_connect_from_one_set_of_settings(servers, prefix, way):
    replay_through(servers, prefix, environment(servers, prefix, way))


@pytest.mark.parametrize(
    ("way", "changes", "message"),
    [
        ("PLAIN", {"kafka_password": "hunter2-wrong"}, "Invalid username or password"),
        ("SCRAM-SHA-512", {"kafka_password": "hunter2-wrong"}, "invalid credentials"),
        ("PLAIN", {"kafka_ca_file": "stranger.crt"}, "certificate verify failed"),
        ("mutual", {"kafka_key_password": "hunter2-wrong"}, "kafka_key_password must be right"),
        ("mutual", {"kafka_cert_file": "stranger.crt", "kafka_key_file": "stranger.key"}, "cannot connect to Kafka"),
        ("PLAIN", {"kafka_username": "guest"}, "cannot create the topic"),
        ("PLAIN", {"redis": lambda url: url.replace(PASSWORD, "hunter2-wrong")}, "Redis refused"),
        ("PLAIN", {"redis": lambda url: url.replace("ca.crt", "stranger.crt")}, "certificate verify failed"),
        ("PLAIN", {"redis": lambda url: url.replace(PASSWORD, "hunter2/#")}, "escape the password"),
    ],
)
def test_a_refusal_is_one_line_with_no_secret(servers, prefix, way, changes, message):
    changes = {name: value(servers[2].url) if callable(value) else value for name, value in changes.items()}
    result = wiredesk("serve", **environment(servers, prefix, way, **changes), timeout=60)
    assert (result.returncode, result.stderr.count("\n"), message in result.stderr) == (2, 1, True), result.stderr
    assert "hunter2" not in result.stderr


def test_where_creating_topics_is_forbidden_those_that_were_made_are_used(servers, prefix):
    address = servers[1].address
    for lane in LANES:
        ensure_topics(Cluster(address), Topics.of(prefix, lane), Settings())
    rights = [("topic", "read"), ("topic", "write"), ("group", "read")]
    admin = AdminClient({"bootstrap.servers": address})
    acls = [AclBinding(kind, prefix, "prefixed", "User:guest", "*", right, "allow") for kind, right in rights]
    for reply in admin.create_acls(acls).values():
        reply.result()
    replay_through(servers, prefix, environment(servers, prefix, kafka_username="guest"))
