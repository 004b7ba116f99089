import dataclasses
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.alerts.judge import Judge
from stream.alerts.matcher import Matcher
from stream.alerts.memory import Memory
from stream.alerts.rules import Rule
from tests.support.alerts import record

BID, OTHER_BID, NO_BID = "Acme made a bid for Borel.", "Corex said its bid had lapsed today.", "Acme made no offer."


def judge(memory=None, by_arrival=False, **conditions):
    matcher = Matcher([Rule(name="r", **{"keywords": ["bid"]} | conditions)])
    return Judge(lambda: matcher, memory or Memory(), by_arrival)


def alerts(*records, by=None):
    by = by or judge()
    return [verdict.alert for one in records for verdict in by.consider(one)]


def told(*records, by=None):
    return [f"{alert.kind} {alert.id}{alert.version}" for alert in alerts(*records, by=by)]


def withdrawal(id="a", minute=None, **fields):
    return record(id, minute=minute, status="withdrawn", **fields)


def correction(body, version=2, **fields):
    return record(body=body, version=version, kind="correction", **fields)


def test_an_event_alerts_once_even_with_no_window():
    assert told(record(body=BID), record(body=BID), by=judge(window="0s")) == ["match a1"]


def test_identical_text_alerts_once_within_the_window():
    copies = [record(name, body=BID, minute=minute) for name, minute in zip("abcd", (0, 59, 60, 61), strict=True)]
    assert told(*copies) == ["match a1", "match c1"]


def test_the_same_words_about_another_ticker_are_other_news():
    first, second = alerts(record("a", "BID LAPSES NOW", tickers=["A"]), record("b", "BID LAPSES NOW", tickers=["B"]))
    assert (first.id, second.id, second.duplicate_of) == ("a", "b", None)


def test_a_near_copy_alerts_and_names_its_original():
    texts = "EU APPROVES ACME BID", "EU REJECTS ACME BID", "COREX DROPS BID FOR DUNMERE"
    first, near, unlike = alerts(*(record(name, text) for name, text in zip("abc", texts, strict=True)))
    assert [first.duplicate_of, near.duplicate_of, unlike.duplicate_of] == [None, first.event_id, None]


def test_a_story_that_returns_to_its_first_text_alerts_again():
    bodies = BID, OTHER_BID, BID, BID
    assert told(*(record(body=body, version=n) for n, body in enumerate(bodies, 1))) == [
        f"match a{n}" for n in (1, 2, 3)
    ]


def test_withdrawal_retracts_every_earlier_alert_and_holds_no_text():
    *stories, end = record(headline="BID SEEN"), record(body=BID), withdrawal(headline="Secret bid")
    flash, text, *retractions = alerts(*stories, end, end)
    assert [(one.kind, one.event_id, one.reason, one.retracted_by) for one in retractions] == [
        ("retraction", match.event_id, "withdrawn", end.event_id) for match in (flash, text)
    ]
    assert not any(b"bid" in one.to_json().lower() for one in retractions)


def test_only_an_explicit_correction_that_no_longer_matches_retracts():
    assert told(record(body=BID), correction(NO_BID)) == ["match a1", "retraction a1"]
    assert told(record(body=BID), record(body=NO_BID, version=2)) == ["match a1"]
    assert told(record(body=BID), correction(OTHER_BID)) == ["match a1", "match a2"]


def test_a_correction_that_is_only_less_urgent_retracts_nothing():
    assert told(record(body=BID, urgency=1), correction(BID, urgency=3), by=judge(urgency=1)) == ["match a1"]


def test_a_correction_retracts_a_flash_only_if_it_speaks_for_it():
    flash, other_flash = record(headline="BID SEEN"), record(headline="CHIEF QUITS")
    assert told(flash, correction(NO_BID)) == ["match a1", "retraction a1"]
    assert told(flash, other_flash, correction(NO_BID)) == ["match a1"]
    assert told(flash, record(body="The chief quit."), correction(NO_BID)) == ["match a1"]
    assert told(flash, record(body=BID), correction(NO_BID)) == ["match a1"] * 2 + ["retraction a1"] * 2


def test_what_comes_late_neither_alerts_nor_retracts():
    assert told(record(body=NO_BID, version=2), record(body=BID)) == []
    assert told(withdrawal(), record(body=BID)) == []
    assert told(record(body=BID, version=3), correction(NO_BID), withdrawal(version=2)) == ["match a3"]


def test_a_story_issued_again_after_its_withdrawal_alerts_again():
    records = record(body=BID), withdrawal(version=2), record(body=BID, version=3)
    assert told(*records) == ["match a1", "retraction a1", "match a3"]


def test_a_standing_copy_takes_the_place_of_a_withdrawn_story():
    copies = [record(name, body=BID, minute=minute) for minute, name in enumerate("abcd")]
    assert told(*copies, withdrawal("b"), withdrawal("a")) == ["match a1", "retraction a1", "match c1"]


def test_a_copy_that_has_been_corrected_itself_takes_no_place():
    records = record("a", "BID SEEN"), record("b", "BID SEEN"), correction(NO_BID, id="b"), withdrawal("a")
    assert told(*records) == ["match a1", "retraction a1"]


def test_a_copy_from_an_earlier_window_takes_no_place():
    records = [record(f"{name}{hour}-", body=BID, minute=60 * hour) for hour in range(30) for name in "ab"]
    assert told(*records, withdrawal("a29-"))[30:] == ["retraction a29-1", "match b29-1"]


def test_runs_share_nothing():
    records = record(body=BID, run_id="1"), withdrawal(run_id="2"), record(body=BID, run_id="3")
    assert [(alert.kind, alert.run_id) for alert in alerts(*records)] == [("match", "1"), ("match", "3")]


def test_age_is_the_delay_on_arrival_and_nothing_in_story_time():
    story = record(body=BID)
    ages = [story.model_copy(update={"received_at": story.published_at + timedelta(seconds=n)}) for n in (300, 301)]
    assert [told(one, by=judge(by_arrival=True, max_age="5m")) for one in ages] == [["match a1"], []]
    assert told(story, by=judge(max_age="5m")) == ["match a1"]


def test_the_oldest_alerts_are_forgotten_past_the_limit():
    stories = [record(name, body=f"{name} {BID}") for name in "abc"]
    found = told(*stories, *map(withdrawal, "abc"), by=judge(Memory(most_alerts=2, most_stories=2)))
    assert found[3:] == ["retraction b1", "retraction c1"]


steps = st.tuples(
    st.sampled_from("abc"),
    st.sampled_from([BID, BID, OTHER_BID, NO_BID, None]),
    st.integers(1, 3),
    st.sampled_from(["story", "correction", "flash"]),
)


def history(steps):
    return [
        record(name, body=body, version=version, kind=kind) if body else withdrawal(name, 0, version=version)
        for name, body, version, kind in steps
    ]


@given(st.lists(steps, max_size=12))
def test_each_alert_is_unique_and_a_retraction_follows_its_match(steps):
    found = [alert.identity for alert in alerts(*history(steps))]
    assert len(set(found)) == len(found)
    assert all((rule, event, "match") in found[: n + 1] for n, (rule, event, _) in enumerate(found))


@given(st.lists(steps, max_size=12))
def test_withdrawing_every_story_leaves_no_alert_standing(steps):
    kinds = [alert.kind for alert in alerts(*history(steps), *map(withdrawal, "abc"))]
    assert kinds.count("match") == kinds.count("retraction")


@given(st.lists(steps, max_size=12))
def test_a_record_that_comes_twice_changes_nothing(steps):
    records = history(steps)
    assert told(*(one for one in records for _ in range(2))) == told(*records)


def restarted(committed, settled, ahead):
    fresh = judge(memory := Memory())
    for verdicts, take in (settled, memory.restore), (ahead, fresh.ahead.add):
        for verdict in verdicts:
            take(verdict._replace(event=dataclasses.replace(verdict.event, rules={})))
    for one in committed:
        fresh.recall(one, 0)
    return fresh


@settings(max_examples=600)
@given(st.lists(steps, min_size=4, max_size=12), st.integers(0, 6), st.randoms(use_true_random=False))
def test_a_crash_at_any_point_changes_no_alert(steps, committed, chance):
    records, first = history(steps), judge()
    settled, later = (
        [v for one in part for v in first.consider(one)] for part in (records[:committed], records[committed:])
    )
    ahead = later[: chance.randint(0, len(later))]
    after = alerts(*records[committed:], by=restarted(records[:committed], settled, ahead))
    assert sorted(alert.identity for alert in after) == sorted(
        verdict.alert.identity for verdict in later[len(ahead) :]
    )


def test_an_alert_that_does_not_recur_after_a_crash_is_still_retracted():
    one, other = record("a", body=BID), record("b", body=BID)
    after = told(other, one, withdrawal("a"), by=restarted([], [], judge().consider(one)))
    assert after == ["match b1", "retraction a1"]


@pytest.mark.parametrize("was_sent", [True, False])
def test_a_copy_that_was_committed_before_its_twin_still_takes_its_place(was_sent):
    one, copy = record("a", body=BID), record("b", body=BID, minute=1)
    after = told(one, withdrawal("a"), by=restarted([copy], [], judge().consider(one) if was_sent else []))
    assert after == ["match a1", "retraction a1", "match b1"][was_sent:]
