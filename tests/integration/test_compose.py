"""Runs docker-compose.yml's commands and variables outside containers."""

import contextlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.commands import serving, wiredesk
from tests.support.data import EXAMPLES, ROOT, examples
from tests.support.servers import KafkaServer, RedisServer
from tests.support.topics import consume
from wiredesk.cli.configuration import load_settings
from wiredesk.local.deployment import free_port


@pytest.fixture(scope="module")
def services(need):
    for command in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(command[0]) and not subprocess.run([*command, "version"], capture_output=True).returncode:
            config = subprocess.check_output([*command, "--profile", "*", "config", "--format", "json"], cwd=ROOT)
            return json.loads(config)["services"]
    return need("Docker Compose is not on PATH")


def test_ports_are_on_loopback_and_every_service_has_a_health_check(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert all(service["healthcheck"]["test"] for service in services.values())


def test_the_gpu_profile_asks_for_pegasus_on_cuda(services, monkeypatch):
    for name, value in services["gpu-worker"]["environment"].items():
        monkeypatch.setenv(name, value)
    settings = load_settings({})
    assert (settings.model, settings.device, services["gpu-worker"]["profiles"]) == ("pegasus", "cuda", ["gpu"])


def test_the_services_work_together(services, kafka):
    ports = {port: str(free_port()) for port in ("19092", "9092", "9093", "6379")}

    def local(value):
        for host in ("kafka:", "0.0.0.0:", "//redis:"):
            value = value.replace(host, "//127.0.0.1:" if "/" in host else "127.0.0.1:")
        for port, free in ports.items():
            value = value.replace(f":{port}", f":{free}")
        return value

    class Broker(KafkaServer):
        def properties(self):
            variables = services["kafka"]["environment"].items()
            named = {name.removeprefix("KAFKA_").lower().replace("_", "."): local(value) for name, value in variables}
            return named | {"log.dirs": self.folder / "data"}

    class Redis(RedisServer):
        def set_up(self):
            return super().set_up() + services["redis"]["command"][1:]

    with Broker(int(ports["9092"])) as broker, Redis(int(ports["6379"])), contextlib.ExitStack() as roles:
        for service in (services["agents"], services["worker"]):
            health_port = str(free_port())
            variables = {name: local(value) for name, value in service["environment"].items()}
            variables |= {"WIREDESK_HEALTH_PORT": health_port, "WIREDESK_MODEL": "small"}
            probe = [
                sys.executable,
                *(part.replace("8080", health_port) for part in service["healthcheck"]["test"][2:]),
            ]
            assert subprocess.run(probe, capture_output=True).returncode != 0
            assert service["command"][0] == "serve"
            roles.enter_context(serving(*service["command"][1:], env=os.environ | variables))
            subprocess.run(probe, check=True)
        assert wiredesk("replay", EXAMPLES, "--lane", "live", "--kafka", broker.address).returncode == 0
        assert len(consume(broker.address, "news.enriched", len(examples()))) == len(examples())
