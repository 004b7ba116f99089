import logging

import pytest

from stream.alerts.rules_file import parse_rules, parse_webhooks
from stream.runtime.errors import CannotRun
from stream.watched import BadLine, Watched, load
from tests.support.alerts import SECRET

GOOD = '[[rule]]\nname = "deals"  # urgency = 1\nkeywords = [\n  "bid",\n]\n\n'
SECOND = GOOD + '[[rule]]\nname = "other"\n'
HOOK = GOOD + '[[webhook]]\nname = "desk"\n'


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "line 1: there is no [[rule]]"),
        (GOOD[:-4], "line 4: this is not TOML"),
        (SECOND + "keywords = [bid]", "line 9: this is not TOML"),
        (SECOND, "line 7: rule: it would match every story"),
        (SECOND + 'keyword = ["x"]', "line 9: unknown key 'keyword': did you mean keywords?"),
        (SECOND + 'tickers = "X"', "line 9: tickers: Input should be a valid list"),
        (SECOND + "tickers = []", "line 9: tickers: List should have at least 1 item"),
        (SECOND + 'keywords = ["merg*"]', "line 9: keywords: there are no wildcards"),
        (SECOND + 'keywords = ["-"]', "line 9: keywords: it holds no word"),
        (GOOD + "urgency = true", "line 7: urgency: Input should be a valid integer"),
        (SECOND + "max_age = 5", "line 9: max_age: write a length of time"),
        (SECOND + '[[rule.figures]]\nunit = "$"\nabove = "1,5 billion"', "line 11: above: write one amount"),
        (SECOND + 'figures = { above = "$1 bilion" }', "line 9: above: write one amount"),
        (SECOND + 'figures = { above = "$1", below = "5%" }', "line 9: figures: it names two units"),
        (SECOND + 'figures = { above = 1, unit = "bucks" }', "line 9: figures: no figure has the unit 'bucks'"),
        (SECOND + "figures = { above = 5, below = 1 }", "line 9: figures: no figure can be both"),
        (SECOND + 'urgency = 1\nwebhooks = ["desk"]', "line 10: webhooks: each must be"),
        (GOOD + GOOD, "line 8: another rule is named 'deals'"),
        (GOOD + "[[rule]]\nurgency = 1", "line 7: name is missing"),
        (GOOD + '[[rules]]\nname = "x"', "line 7: unknown key 'rules': did you mean rule?"),
        ('\n[rule]\nname = "x"', "line 2: start each rule with [[rule]]"),
        ("version = 2\n" + GOOD, "line 1: version: Input should be 1"),
        (HOOK + 'url = "hooks.example/private"', "line 9: url: it is no http:// or https:// address"),
        (HOOK + 'url = "https://hooks.example/private"', "line 7: webhook: it needs a secret"),
        (HOOK + 'url = "env:X"\nsecret = "private"', "line 10: secret: make one with"),
    ],
)
def test_a_fault_names_its_line_and_no_secret(text, fault):
    with pytest.raises(BadLine) as raised:
        parse_rules(text)
    assert str(raised.value).startswith(fault)
    assert "private" not in str(raised.value)


def test_only_the_sender_needs_the_variables(monkeypatch):
    text = HOOK + f'url = "env:DESK_URL"\nsecret = "{SECRET}"'
    assert SECRET not in repr(parse_rules(text))
    with pytest.raises(BadLine, match="line 9: url: the variable that it names is not set"):
        parse_webhooks(text)
    monkeypatch.setenv("DESK_URL", "https://hooks.example/x")
    assert list(parse_webhooks(text)) == ["desk"]


def test_a_file_saved_on_windows_is_read_and_utf16_is_refused(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(path, parse_rules).rule[0].keywords == ["bid"]
    path.write_bytes(GOOD.encode("utf-16"))
    with pytest.raises(CannotRun, match="save the text as UTF-8"):
        load(path, parse_rules)


def test_only_a_finished_and_sound_edit_replaces_the_rules(tmp_path, caplog):
    path = tmp_path / "rules.toml"
    path.write_text(GOOD)
    watched = Watched(path, parse_rules)

    def names_after(text, looks=3):
        path.unlink() if text is None else path.write_text(text)
        for _ in range(looks):
            watched.look()
        return [rule.name for rule in watched.value.rule]

    for broken in (SECOND + "urgency = 0", "", None):
        assert names_after(broken) == ["deals"]
    errors = [entry.message for entry in caplog.records if entry.levelno == logging.ERROR]
    assert len(errors) == 3
    assert errors[0].startswith(f"{path}, line 9: urgency")
    assert names_after(GOOD.replace("deals", "half"), looks=1) == ["deals"]
    assert names_after(SECOND + "urgency = 1") == ["deals", "other"]
    assert names_after("rule = []") == []
