import json

import pytest

from stream.feeds.json_lines import parse_story
from stream.runtime.errors import Rejected


def parse(**fields):
    return parse_story(json.dumps(fields).encode())


def test_a_missing_id_comes_from_the_content():
    assert parse(body="One.").id == parse(body="One.", id=None).id != parse(body="Two.").id


def test_the_fingerprint_ignores_spelling_and_notices_any_change():
    story = parse(id="7", body="One.", published_at="2026-10-20T06:00:00Z")
    same = parse(published_at="2026-10-20T08:00:00+02:00", TEXT="One.", Id=7, version=1, url="x", tickers=None)
    assert story.fingerprint() == same.fingerprint()
    assert story.fingerprint() != story.model_copy(update={"version": 2}).fingerprint()


def test_the_fingerprint_is_stable_between_releases():
    assert parse(id="7", body="One.").fingerprint() == "fb6b6f6298c0f4f6b711d17d0755f911"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"id": "1"}, "needs a body or a headline"),
        ({"body": " \n"}, "needs a body or a headline"),
        ({"status": "withdrawn"}, "needs the id"),
        ({"body": "x", "published_at": "2026-10-20T06:00:00"}, "published_at: Input should have timezone"),
        ({"body": "x", "published_at": 20261020}, "published_at: a bare number is ambiguous"),
        ({"body": "x", "embargoed_until": "20991020"}, "embargoed_until: a bare number is ambiguous"),
        ({"body": "x", "published_at": "0001-01-01T00:00:00+05:00"}, "out of range"),
        ({"body": "x", "schema_version": 2}, "schema_version"),
        ({"headline": "x", "content": "word " * 20}, "'content' holds text"),
        ({"Body": "x", "text": "y"}, "two fields could be its body"),
    ],
)
def test_a_refusal_names_its_cause(fields, cause):
    with pytest.raises(ValueError, match=r"validation error") as caught:
        parse(**fields)
    assert cause in Rejected.because_of(caught.value).detail
