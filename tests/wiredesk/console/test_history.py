"""What the console keeps, and what a client that reads it slowly or late gets."""

import io

import pytest

from schemas.records import Position
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Rejected
from tests.wiredesk.console.client import events_in
from tests.wiredesk.console.records import alert_for, enriched, read
from wiredesk.console.backlog import Backlog
from wiredesk.console.history import MOST_LETTERS, History
from wiredesk.console.meter import Meter

RUMOUR = {"id": "rumour", "headline": "Secret talks", "body": "Acme is in secret talks."}
WITHDRAWAL = {"id": "rumour", "status": "withdrawn"}


def history_of(*stories, **limits):
    history = History(Backlog(**limits))
    for story in stories:
        history.add_record(enriched(**story))
    return history


def others(count):
    return [{"id": f"other-{number}", "headline": "OTHER"} for number in range(count)]


def letter(original, reason="invalid", key=None, offset=0):
    position = Position(partition=0, offset=offset)
    return dead_letter(Rejected(reason, "why"), "agent", "raw", original, key=key, position=position)


def test_a_withdrawal_takes_the_text_out_of_records_alerts_and_letters():
    history = history_of(RUMOUR)
    history.add_alert(alert_for(enriched(**RUMOUR)))
    history.add_letter(letter(b"secret, and broken", key=b"rumour"))
    history.add_record(enriched(**WITHDRAWAL))
    history.add_alert(alert_for(enriched(**RUMOUR), kind="retraction"))
    events = read(history)
    assert [event.kind for event in events] == ["alert", "dead", "story", "alert"]
    assert "secret" not in repr([events, history.letters]).lower()


def test_a_withdrawn_story_that_is_sent_again_much_later_stays_out():
    history = history_of(RUMOUR, WITHDRAWAL, *others(30), RUMOUR, most_events=10)
    assert "Secret" not in repr(read(history))


def test_a_newer_version_survives_an_older_withdrawal():
    events = read(history_of(RUMOUR | {"version": 3}, WITHDRAWAL | {"version": 2}))
    assert events[0].data["record"]["headline"] == "Secret talks"
    assert events[1].data["standing"] == [events[0].data["record"]["event_id"]]


def test_a_version_that_comes_late_does_not_stand():
    newer, older = read(history_of(RUMOUR | {"version": 2}, RUMOUR))
    assert older.data["standing"] == [newer.data["record"]["event_id"]]


def test_a_slow_client_is_told_what_it_skipped_and_still_hears_of_withdrawals():
    withdrawal, skipped, *rest = read(history_of(RUMOUR, WITHDRAWAL, *others(30), most_events=10), cursor=1)
    assert withdrawal.data["record"]["status"] == "withdrawn"
    assert (skipped.kind, skipped.data) == ("skipped", {"count": 20, "withdrawals_lost": False})
    assert [event.data["record"]["id"] for event in rest] == [f"other-{number}" for number in range(20, 30)]


def test_a_client_is_told_when_withdrawals_were_lost_too():
    withdrawals = [WITHDRAWAL | {"id": str(number)} for number in range(50)]
    skipped, *rest = read(history_of(*withdrawals, most_bytes=20_000))
    assert skipped.data == {"count": 50 - len(rest), "withdrawals_lost": True}


def test_memory_is_bounded_by_bytes_and_by_count():
    long_ones = [{"id": str(number), "headline": "Long", "body": "word " * 2000} for number in range(20)]
    history = history_of(*long_ones, most_bytes=100_000)
    assert sum(len(history.backlog.data(number)) for number in range(20)) in range(70_000, 100_000)
    assert len(history_of(*others(50), most_events=10).traces) == 10


def test_records_that_the_console_skipped_may_have_withdrawn_what_it_holds():
    history, alert = history_of(RUMOUR), alert_for(enriched(**RUMOUR))
    history.note_gap(7, withdrawals_lost=True)
    history.add_alert(alert)
    skipped, late_alert = read(history, history.backlog.first)
    assert skipped.data == {"count": 7, "withdrawals_lost": True}
    assert (late_alert.data["rule"], late_alert.data["headline"]) == ("deals", None)


def test_an_alert_that_overtakes_its_story_keeps_its_text():
    history = history_of()
    history.add_alert(alert_for(enriched(**RUMOUR)))
    assert read(history)[0].data["headline"] == "Secret talks"


@pytest.mark.parametrize("last_id", ["0badcafe-3", "nonsense", "-"])
def test_an_id_from_before_a_restart_is_answered_with_a_skip(last_id):
    notice, cursor = history_of(*others(5)).backlog.start(last_id, 2)
    assert (next(events_in(io.BytesIO(notice))).data, cursor) == ({"count": None, "withdrawals_lost": True}, 3)


@pytest.mark.parametrize(
    "hidden",
    [
        letter(b'{"body": "secret"}', "embargoed"),
        letter(b'{"body": "secret' + b" " * 5000 + b'", "embargoed_until": "soon"}'),
        letter(b'{"body": "secret' + b" " * 50_000 + b'", "embargoed_until": "2099-01-01T00:00:00Z"}', "too_large"),
    ],
)
def test_a_letter_that_may_be_under_embargo_shows_no_text(hidden):
    history = history_of()
    history.add_letter(hidden)
    assert history.letters[hidden.id].original == b""
    assert read(history)[0].data["original"] == ""


def test_only_the_latest_letters_are_kept_and_each_once():
    history = history_of()
    for offset in [*range(MOST_LETTERS + 5), MOST_LETTERS]:
        history.add_letter(letter(b"x", offset=offset))
    assert [one.position.offset for one in history.letters.values()] == list(range(5, MOST_LETTERS + 5))


def test_a_sample_has_the_latency_and_the_cache_hits_of_its_second():
    meter, record = Meter(), enriched(**RUMOUR)
    start = record.received_at.replace(microsecond=0)
    for milliseconds in range(200):
        times = {"received_at": start, "emitted_at": start.replace(microsecond=milliseconds * 1000)}
        use = {"model": "small" if milliseconds < 40 else None, "cached": milliseconds < 10}
        meter.count(record.model_copy(update=times | use))
    meter.close_sample(3, 0)
    meter.close_sample(None, 0)
    busy, idle = meter.samples
    assert (busy.latency_median_ms, busy.latency_p99_ms) == pytest.approx((100, 198))
    assert (busy.cache_hits, busy.cache_lookups, busy.lag) == (10, 40, 3)
    assert (idle.records_per_second, idle.latency_median_ms) == (0, None)
