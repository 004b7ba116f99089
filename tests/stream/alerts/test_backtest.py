import gzip
import random

import pytest

from stream.alerts.backtest import Backtest
from stream.alerts.matcher import Matcher
from tests.support.alerts import record
from tests.support.commands import wiredesk
from tests.support.data import EXAMPLES, json_lines

RULES = EXAMPLES.with_name("rules.toml")


@pytest.fixture(scope="module")
def enriched(tmp_path_factory):
    path = tmp_path_factory.mktemp("alerts") / "enriched.jsonl"
    wiredesk("summarize", EXAMPLES, "--model", "none", "--symbols", EXAMPLES.with_name("symbols.csv"), "-o", path)
    return path


def test_the_example_rules_find_the_example_stories(enriched):
    result = wiredesk("alerts", RULES, enriched)
    assert (result.returncode, result.stderr) == (0, "31 records, 0 rejected: 12 matches, 1 retractions\n")
    found = {}
    for alert in json_lines(result.stdout):
        found.setdefault(alert["rule"], []).append("-" * (alert["kind"] == "retraction") + alert["id"])
    assert found == {
        "watchlist": ["halvern-q3", "keldwyn-flash", "keldwyn-div", "halvern-q3"],
        "deals": ["norvale-bid", "zelmont-rumour", "-zelmont-rumour"],
        "big money": ["norvale-bid", "sarnex-bond", "caldrith-rating"],
        "urgent dividends": ["keldwyn-flash"],
        "distress": ["caldrith-rating", "mossgate-ch11"],
    }


def test_a_bad_line_is_named_and_the_rest_is_judged(enriched, tmp_path):
    lines = enriched.read_text().splitlines()
    text = "\r\n".join(["{oops", lines[0].replace("06:00:00Z", "06:00:00"), "", *lines[1:]])
    (tmp_path / "in.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    result = wiredesk("alerts", RULES, "in.gz", "-o", "out", cwd=tmp_path)
    assert (result.returncode, len(json_lines((tmp_path / "out").read_text()))) == (1, 12)
    assert [line[:21] for line in result.stderr.splitlines()[:2]] == ["in.gz:1: Invalid JSON", "in.gz:2: a time names"]


def test_raw_stories_and_overwriting_the_input_are_refused(enriched):
    for arguments, fault in [([EXAMPLES], "give enriched records"), ([enriched, "-o", enriched], "would overwrite")]:
        result = wiredesk("alerts", RULES, *arguments)
        assert (result.returncode, result.stderr.count("\n")) == (2, 1)
        assert fault in result.stderr


def test_the_order_of_the_file_changes_nothing(tmp_path):
    records = [record(name, "BID", minute=minute) for name, minute in {"b": 0, "a": 0, "c": 40, "d": 80}.items()]
    records.append(record("d", minute=None, status="withdrawn"))
    matcher, path = Matcher.parse('rule = [{name = "r", keywords = ["bid"]}]'), tmp_path / "in.jsonl"
    for seed in range(20):
        random.Random(seed).shuffle(records)
        path.write_bytes(b"\n".join(one.to_json() for one in records))
        found = [(alert.kind, alert.id) for alert in Backtest(matcher, False, print).run(path)]
        assert found == [("match", "a"), ("match", "d"), ("retraction", "d")]
