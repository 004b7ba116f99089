import json
import subprocess
import sys

import jsonschema
import pytest

from schemas.settings import Settings
from stream.runtime.errors import CannotRun
from tests.support.commands import wiredesk
from tests.support.data import EXAMPLES, examples, json_lines
from wiredesk.cli.configuration import load_settings


def imported_by(statement):
    code = f"import sys; {statement}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_help_imports_nothing_heavy():
    assert not imported_by("import wiredesk.cli.app") & {"torch", "faust", "pydantic", "confluent_kafka", "numpy"}


def test_an_agent_process_never_imports_torch():
    assert "torch" not in imported_by("import wiredesk.local.child, wiredesk.local.roles, stream.agent")


def test_the_examples_fit_the_story_schema():
    schema = json.loads(wiredesk("schema", "story").stdout)
    for story in examples():
        jsonschema.validate(story, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"body": "x", "status": "gone"}, schema)


def test_an_option_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / "c.toml").write_bytes(b'\xef\xbb\xbfk = 5\r\nbeams = 2\r\nprefix = "file"\r\ncache-seconds = 9')
    monkeypatch.setenv("WIREDESK_K", "4")
    monkeypatch.setenv("WIREDESK_BEAMS", "3")
    settings = load_settings({"config": tmp_path / "c.toml", "k": 2, "beams": None})
    assert settings == Settings(k=2, beams=3, prefix="file", cache_seconds=9)


def test_a_mistyped_setting_is_named(tmp_path):
    (tmp_path / "c.toml").write_text("modle = 'small'")
    with pytest.raises(CannotRun, match="did you mean model"):
        load_settings({"config": tmp_path / "c.toml"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["serve"], "give --kafka"),
        (["run", "missing.jsonl"], "no such file"),
        (["run", EXAMPLES, "--k", "0"], "bad setting k"),
        (["run", EXAMPLES, "--redis", "hunter2@host"], "write it as redis://"),
        (["run", EXAMPLES, "-o", "missing/out.jsonl"], "cannot write"),
    ],
)
def test_a_job_that_cannot_run_says_why_in_one_line(arguments, message):
    result = wiredesk(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert "hunter2" not in result.stderr


def test_output_never_overwrites_input(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"body": "x"}')
    assert wiredesk("run", "a.jsonl", "-o", tmp_path / "a.jsonl", cwd=tmp_path).returncode == 2
    assert (tmp_path / "a.jsonl").read_text() == '{"body": "x"}'


@pytest.mark.parametrize("command", ["run", "summarize"])
def test_a_broken_symbols_file_stops_the_job_and_rejects_no_story(tmp_path, command):
    (tmp_path / "symbols.csv").write_text("")
    result = wiredesk(command, EXAMPLES, "--model", "none", "--symbols", tmp_path / "symbols.csv")
    assert (result.returncode, result.stderr.count("\n"), "symbols.csv" in result.stderr) == (2, 1, True)


def test_output_is_refused_inside_a_folder_that_is_being_read(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"body": "x"}')
    assert wiredesk("summarize", tmp_path, "-o", tmp_path / "out.jsonl", "--model", "none").returncode == 2


def test_input_that_may_be_under_embargo_is_hidden_whatever_it_was_rejected_for(tmp_path):
    embargo = '"embargoed_until": "2999-01-01T00:00:00Z"'
    lines = [f'{{"body": "Secret", {embargo}', f'{{"body": "Secret {"x" * 2_100_000}", {embargo}}}', '{"body": 1,,}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines))

    def shown(*options):
        wiredesk("summarize", "a.jsonl", "--model", "none", "--dead", "dead", *options, cwd=tmp_path)
        return [bool(letter["original"]) for letter in json_lines((tmp_path / "dead").read_text())]

    assert (shown(), shown("--show-embargoed")) == ([False, False, True], [True, True, True])
