import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.settings import Settings
from schemas.story import Story
from stream.feeds.items import Skipped
from stream.feeds.messages import MOST_ITEMS, read_message
from stream.runtime.errors import Rejected

SETTINGS = Settings()
MRN = {
    "altId": "nL1",
    "id": "L1_take",
    "takeSequence": 3,
    "versionCreated": "2026-10-20T06:00:00.000Z",
    "pubStatus": "stat:usable",
    "headline": "Acme lifts outlook",
    "body": "Profit rose.",
    "language": "EN",
    "provider": "NS:RTRS",
    "urgency": 3,
    "subjects": ["R:ACME.L", "N2:RES", "P:42"],
}
NINJS = {"uri": "urn:a", "version": "4", "versioncreated": "2026-10-20T08:00:00+02:00", "headline": "Up"}


def benzinga(action, **content):
    data = {"action": action, "id": 77, "timestamp": "2026-10-20T06:00:00.123456789Z", "content": content or None}
    return {"api_version": "websocket/v1", "kind": "News/v1", "data": data}


def test_mrn_story(send):
    assert send(MRN) == send({"guid": "g", "timestamps": [], "data": MRN})
    assert send(MRN) == [
        {
            "id": "nL1",
            "published_at": "2026-10-20T06:00:00Z",
            "headline": "Acme lifts outlook",
            "body": "Profit rose.",
            "source": "reuters",
            "language": "en",
            "urgency": 3,
            "tickers": ["ACME.L"],
            "topics": ["RES"],
        }
    ]


@pytest.mark.parametrize(
    ("change", "kind", "status"),
    [
        ({"body": "", "urgency": 1}, "flash", None),
        ({"headline": "CORRECTED-Acme lifts outlook"}, "correction", None),
        ({"headline": "CORRECTED-ACME UP", "body": "", "urgency": 1}, "flash", None),
        ({"pubStatus": "stat:canceled"}, None, "withdrawn"),
        ({"pubStatus": "stat:withdrawn", "versionCreated": "garbled"}, None, "withdrawn"),
    ],
)
def test_mrn_life_of_a_story(send, change, kind, status):
    (story,) = send(MRN | change)
    assert (story["id"], story.get("kind"), story.get("status")) == ("nL1", kind, status)
    assert ("headline" in story) == (status is None)


def test_ninjs_versions_give_the_same_story(send):
    one = NINJS | {"body_text": "Sales rose.", "body_html": "<p>Sales rose.</p>", "embargoed": "2026-10-21T00:00:00Z"}
    one["organisation"] = [{"name": "Acme", "symbols": [{"ticker": "ACME", "exchange": "XLON"}]}]
    three = {
        "uri": "urn:a",
        "version": "4",
        "versionCreated": "2026-10-20T06:00:00Z",
        "embargoedUntil": "2026-10-21T00:00:00Z",
        "headlines": [{"role": "sub", "value": "Much"}, {"role": "main", "value": "Up"}],
        "bodies": [{"contentType": "text/html", "value": "Sales rose."}],
        "organisations": [{"symbols": [{"symbolType": "isin", "symbol": "GB00"}, {"symbol": "ACME"}]}],
    }
    assert send(one) == send(three)
    assert send(one) == [
        {
            "id": "urn:a",
            "version": 4,
            "published_at": "2026-10-20T06:00:00Z",
            "headline": "Up",
            "body": "<p>Sales rose.</p>",
            "tickers": ["ACME"],
            "embargoed_until": "2026-10-21T00:00:00Z",
        }
    ]


def test_ninjs_with_only_nitf(send):
    nitf = "<nitf><body><body.content><p><org>Acme</org> rose.</p></body.content></body></nitf>"
    assert send(NINJS | {"body_nitf": nitf})[0]["body"] == "<p>Acme rose.</p>"


@pytest.mark.parametrize("status", ["withheld", "canceled"])
def test_ninjs_withdrawal_holds_whatever_its_embargo(send, status):
    (story,) = send(NINJS | {"pubStatus": status, "embargoed": "soon"})
    assert story == {"id": "urn:a", "version": 4, "status": "withdrawn", "published_at": "2026-10-20T06:00:00Z"}


@pytest.mark.parametrize(
    ("message", "reason", "cause"),
    [
        (NINJS | {"pubstatus": "draft"}, "invalid", "'draft' is neither usable nor withdrawn"),
        (NINJS | {"embargoed": "noon on Friday"}, "embargoed", "cannot be read"),
        (NINJS | {"embargoed": "2999-01-01T00:00:00Z", "urgency": 99}, "embargoed", "urgency"),
        ({"body": "x", "Embargo": True}, "embargoed", "cannot be read"),
        (NINJS | {"bodies": "text"}, "invalid", "bodies: Input should be a valid list"),
        (MRN | {"pubStatus": "stat:pending"}, "invalid", "'pending'"),
        ({"Type": "Update", "Fields": {"FRAGMENT": "H4sI"}}, "invalid", "compressed fragment"),
        (benzinga("drafted", title="x"), "invalid", "'drafted'"),
        ({"title": "x", "payload": {"words": "word " * 20}}, "invalid", "give --field body=payload.NAME"),
        ({"Body": "x", "BODY": "y"}, "invalid", "could both be its body"),
        ({"body": "x", "schema_version": 2}, "invalid", "schema_version"),
        ("{", "undecodable", "not JSON"),
        ("7", "invalid", "must be a JSON object"),
        ("[" * 100_000, "undecodable", "recursion limit"),
        ([{"body": "x"}] * (MOST_ITEMS + 1), "too_large", "1,000 items"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_unclear_is_not_published(send, message, reason, cause):
    (rejection,) = send(message)
    assert rejection.reason == reason
    assert cause in rejection.detail


@pytest.mark.parametrize(
    ("written", "zone", "end"),
    [
        ("2026-10-20T06:00:00", None, "2026-10-20T18:00:00Z"),
        ("2026-10-20", None, "2026-10-21T11:59:59.999999Z"),
        ("2026-10-20T06:00:00", "Europe/Paris", "2026-10-20T04:00:00Z"),
    ],
)
def test_an_embargo_with_no_zone_ends_when_it_has_ended_everywhere(send, written, zone, end):
    assert send({"body": "x", "embargoed_until": written}, timezone=zone)[0]["embargoed_until"] == end


def test_benzinga(send):
    (story,) = send(benzinga("Updated", title="Up", body="<p>Rose.</p>", stocks=[{"name": "ACME"}], channels=["News"]))
    assert story == {
        "id": "77",
        "published_at": "2026-10-20T06:00:00.123456Z",
        "headline": "Up",
        "body": "<p>Rose.</p>",
        "source": "benzinga",
        "tickers": ["ACME"],
        "topics": ["News"],
    }
    assert send(benzinga("created", title="Up", securities=[{"symbol": "ACME"}]))[0]["tickers"] == ["ACME"]
    assert send(benzinga("deleted"))[0]["status"] == "withdrawn"


def test_each_item_of_an_alpaca_array_has_its_own_outcome(send):
    news = {"T": "n", "id": 5, "headline": "Up", "summary": "Rose.", "content": "", "symbols": ["ACME"]}
    news |= {"created_at": "2026-10-20T06:00:00Z", "updated_at": "2026-10-20T07:00:00Z"}
    control, story, broken, flash = send([{"T": "success", "msg": "ok"}, news, {"T": "n"}, news | {"summary": ""}])
    assert (control, broken.detail, flash["kind"]) == (Skipped("control"), "id: Field required", "flash")
    expected = {"id": "5", "published_at": "2026-10-20T07:00:00Z", "headline": "Up", "body": "Rose."}
    assert story == expected | {"tickers": ["ACME"]}


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ([], "control"),
        ("pong", "control"),
        ({"Type": "Ping"}, "control"),
        ({"type": "heartbeat"}, "control"),
        (benzinga("created", rating="buy") | {"kind": "data/v2.1/calendar/ratings"}, "control"),
        (NINJS | {"type": "picture"}, "media"),
    ],
)
def test_what_is_no_story_is_skipped(send, message, kind):
    assert send(message) == [Skipped(kind)]


@pytest.mark.parametrize("extra", [{"T": "x"}, {"Type": "Status"}, {"type": "ping"}, {"data": [{"a": 1}]}])
def test_a_story_never_passes_for_a_control_message_or_an_envelope(send, extra):
    assert send({"id": "1", "article": "Rose."} | extra) == [{"id": "1", "body": "Rose."}]


def test_a_withdrawal_needs_no_body_whatever_else_it_holds(send):
    message = {"id": "1", "status": "Deleted", "note": "word " * 20, "items": []}
    assert send(message) == [{"id": "1", "status": "withdrawn"}]


def test_fields_follow_dotted_paths(send):
    message = {"doc": {"parts": ["One.", "Two."], "Heads": ["Up"]}, "firms": [{"ric": "A.L"}], "k": 1, "status": 200}
    fields = {"id": "k", "body": "doc.parts", "headline": "doc.heads.0", "tickers": "firms.ric", "status": ""}
    assert send(message, fields=fields) == [{"id": "1", "headline": "Up", "body": "One.\n\nTwo.", "tickers": ["A.L"]}]


def test_everyday_names_and_the_latest_of_several_times(send):
    message = {"ID": 7, "Title": "Up", "TEXT": "Rose.", "Symbols": "A, B", "urgency": "N/A", "embargo": False}
    message |= {"published": "2026-10-20 06:00", "updated_at": "2026-10-20 07:00", "source": {"name": "Wire"}}
    expected = {"id": "7", "published_at": "2026-10-20T07:00:00Z", "headline": "Up", "body": "Rose.", "source": "Wire"}
    assert send(message) == [expected | {"tickers": ["A", "B"]}]


def test_an_id_written_with_a_decimal_point_is_the_same_id(send):
    stories = send([{"id": 5.0, "body": "x"}, {"T": "n", "id": 5.0, "headline": "x"}])
    assert [story["id"] for story in stories] == ["5", "5"]


def test_a_tombstone_withdraws_its_key():
    assert read_message(b"a", None, SETTINGS) == [Story(id="a", status="withdrawn")]
    assert [read_message(key, None, SETTINGS)[0].reason for key in (None, b"\xff")] == ["invalid", "undecodable"]


STORIES = st.builds(
    Story,
    id=st.text(min_size=1),
    version=st.integers(0, 9),
    status=st.sampled_from(["usable", "withdrawn"]),
    headline=st.sampled_from(["", "Up", "REFILE-Up"]),
    body=st.text().map(lambda text: text + "."),
    published_at=st.none() | st.datetimes(max_value=datetime(9000, 1, 1), timezones=st.just(UTC)),
    source=st.sampled_from([None, "wire"]),
)
FIELD_NAMES = st.sampled_from(["id", "headline", "body", "source", "status"])


@given(STORIES, st.dictionaries(FIELD_NAMES, FIELD_NAMES | st.just("article")))
def test_our_own_json_reads_back_whatever_fields_are_mapped(story, fields):
    (again,) = read_message(None, story.to_json(), SETTINGS.model_copy(update={"fields": fields}))
    assert again.model_dump() == story.model_dump()


KEYS = st.sampled_from(
    "id body title date status embargoed altId uri bodies body_html headlines T data action content kind Type type "
    "items symbols url text summary subjects version".split()
)
LEAVES = st.none() | st.booleans() | st.integers() | st.sampled_from(["", "n", "x", "<html>", "2026-10-20", "deleted"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=6))


@given(st.binary() | st.dictionaries(KEYS, VALUES).map(lambda value: json.dumps(value).encode()))
def test_any_message_has_an_outcome_that_is_no_fault_of_ours(value):
    outcomes = read_message(None, value, SETTINGS)
    assert outcomes
    assert not [each.detail for each in outcomes if isinstance(each, Rejected) and each.reason == "failed"]
