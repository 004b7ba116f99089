from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.life import Edition, Life
from schemas.story import Story

GONE = {"status": "withdrawn"}


def at(hour):
    return datetime(2026, 10, 20, hour, tzinfo=UTC)


def editions(messages):
    """They arrive an hour apart, from noon."""
    stories = [Story.model_validate_json(Story(id="a", **fields).to_json()) for fields in messages]
    return [Edition.of(one, one.body or one.headline or "gone", at(12 + n)) for n, one in enumerate(stories)]


def standing(some):
    life = Life()
    for edition in some:
        life.add(edition)
    return [edition.event_id for edition in life.standing]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([{"body": "v2", "version": 2}, {"body": "v1"}], ["v2"]),
        ([{"body": "late", "published_at": at(9)}, {"body": "early", "published_at": at(8)}], ["late"]),
        ([{"body": "v1", "published_at": at(9)}, {"body": "v2", "version": 2, "published_at": at(8)}], ["v2"]),
        ([{"body": "first"}, {"body": "second"}], ["second"]),
        ([GONE | {"version": 1}, {"body": "v1"}], []),
        ([{"body": "v2", "version": 2}, GONE | {"version": 1}], ["v2"]),
        ([{"body": "v5", "version": 5}, GONE], []),
        ([{"body": "v5", "version": 5}, GONE, {"body": "v4", "version": 4}, {"body": "v5", "version": 5}], []),
        ([{"body": "v5", "version": 5}, GONE, {"body": "v6", "version": 6}], ["v6"]),
        ([GONE, {"body": "v1"}], []),
        ([{"body": "a", "published_at": at(8)}, GONE, {"body": "b", "published_at": at(9)}], []),
        ([{"body": "a", "published_at": at(8)}, GONE, {"body": "b", "published_at": at(14)}], ["b"]),
        ([{"body": "a", "published_at": at(9)}, GONE | {"published_at": at(8)}], ["a"]),
        ([{"headline": "ONE"}, {"headline": "TWO"}, {"body": "text"}, {"headline": "ONE"}], ["TWO", "ONE", "text"]),
        ([{"headline": "ONE"}, GONE, {"headline": "TWO"}], []),
    ],
)
def test_what_stands(messages, expected):
    assert standing(editions(messages)) == expected


def test_a_withdrawal_with_no_version_does_not_reach_a_later_one_when_it_is_repeated():
    first, withdrawal, second = editions([{"body": "v1"}, GONE, {"body": "v2", "version": 2}])
    assert standing([first, withdrawal, second, withdrawal, second]) == ["v2"]


@given(st.lists(st.tuples(st.integers(1, 4), st.booleans()), min_size=1, max_size=8, unique=True))
def test_with_versions_the_order_of_arrival_does_not_matter(pairs):
    messages = [{"version": number} | (GONE if gone else {"body": f"v{number}"}) for number, gone in pairs]
    highest, gone = max(pairs)
    assert standing(editions(messages)) == ([] if gone else [f"v{highest}"])


@given(st.lists(st.tuples(st.none() | st.integers(1, 3), st.sampled_from("bhw")), max_size=8), st.integers(0, 8))
def test_editions_that_come_again_change_nothing(kinds, first_repeated):
    messages = [
        {"version": version} | {"b": {"body": f"b{n}"}, "h": {"headline": f"H{n}"}, "w": GONE}[kind]
        for n, (version, kind) in enumerate(kinds)
    ]
    once = editions(messages)
    assert standing(once + once[first_repeated:]) == standing(once)
