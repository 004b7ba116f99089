"""`run --console`, on the embedded broker."""

import signal
import socket
import subprocess

from playwright.sync_api import expect

from tests.support.commands import WIREDESK, wiredesk
from tests.support.data import EXAMPLES, examples, json_lines
from tests.wiredesk.console.client import Client
from wiredesk.local.deployment import free_port


def test_the_tape_is_there_after_the_last_story_until_ctrl_c(page, tmp_path):
    client, output, bad = Client(free_port()), tmp_path / "out.jsonl", tmp_path / "bad.jsonl"
    bad.write_text("{oops\n")
    options = ["--model", "none", "--speed", "50000", "-o", output, "--console", "--console-port", str(client.port)]
    options += ["--rules", EXAMPLES.with_name("rules.toml")]
    with subprocess.Popen([WIREDESK, "run", EXAMPLES, bad, *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(f"the console is at {client.url}" in line for line in process.stderr)
            assert any("until Ctrl-C" in line for line in process.stderr)
            assert len(json_lines(output.read_text())) == len(examples())

            page.goto(client.url)
            expect(page.get_by_role("option")).to_have_count(len(examples()) - 1)
            expect(page.locator("#dead-count")).to_have_text("1")
            assert "radio stations" not in page.content()
            page.get_by_role("button", name="Alerts").click()
            expect(page.get_by_role("option").filter(has_text="Norvale").locator(".alert")).to_have_text(
                ["deals", "big money"]
            )
            expect(page.get_by_role("option").filter(has_text="withdrawn").locator(".retracted")).to_have_text("deals")
            found = client.get("/stories/halvern-q3").json
            assert (found["record"]["version"], found["source"]) == (2, "memory")
            assert client.post({"headline": "NOT KEPT"}).status == 409
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 1


def test_a_taken_port_is_named_before_any_story_is_sent():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = wiredesk("run", EXAMPLES, "--model", "none", "--console", "--console-port", port)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"cannot listen on 127.0.0.1:{port}: Address already in use" in result.stderr
