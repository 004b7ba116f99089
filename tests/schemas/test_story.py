from datetime import UTC, datetime

import pytest

from schemas.story import Story
from stream.runtime.errors import Rejected


def test_a_missing_id_comes_from_the_content():
    assert Story(body="One.").id == Story(body="One.", id=None).id != Story(body="Two.").id


def test_the_fingerprint_ignores_spelling_and_notices_any_change():
    story = Story(id="7", body="One.", published_at="2026-10-20T06:00:00Z")
    same = Story(published_at="2026-10-20T08:00:00+02:00", body="One.", id=7, version=1, url="x", tickers=None)
    assert story.fingerprint() == same.fingerprint()
    assert story.fingerprint() != story.model_copy(update={"version": 2}).fingerprint()


def test_the_fingerprint_is_stable_between_releases():
    assert Story(id="7", body="One.").fingerprint() == "fb6b6f6298c0f4f6b711d17d0755f911"


@pytest.mark.parametrize(
    ("headline", "kind"),
    [
        ("CORRECTED-Acme gains", "correction"),
        ("REFILE-UPDATE 1-Acme gains", "correction"),
        ("UPDATE 2-CORRECTED (OFFICIAL)-Acme gains", "correction"),
        ("(CORRECTED) - ACME GAINS", "correction"),
        ("UPDATE 2-Acme gains", "story"),
        ("CORRECTION IN STOCKS DEEPENS", "story"),
    ],
)
def test_the_wires_mark_makes_a_correction(headline, kind):
    assert Story(headline=headline, body="One.").kind == kind


def test_a_story_is_public_only_from_the_end_of_its_embargo():
    written, due, now = (datetime(2026, 10, day, tzinfo=UTC) for day in (1, 2, 3))
    assert Story(body="x", published_at=written, embargoed_until=due).public_at(now) == due
    assert Story(body="x", published_at=now, embargoed_until=due).public_at(now) == now
    assert Story(id="1", status="withdrawn", published_at=written, embargoed_until=due).public_at(now) == written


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
    ],
)
def test_a_refusal_names_its_cause(fields, cause):
    with pytest.raises(ValueError, match=r"validation error") as caught:
        Story(**fields)
    assert cause in Rejected.because_of(caught.value).detail
