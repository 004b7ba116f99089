import pytest

from stream.feeds.messages import read_message
from stream.runtime.errors import Rejected
from tests.support.stories import SETTINGS, request_for


def test_the_summary_is_the_first_three_sentences():
    request = request_for(body="OSLO, May 2 (Reuters) - Acme Inc. said one thing. Then two. Then three. Then four.")
    assert request.summary() == ["Acme Inc. said one thing.", "Then two.", "Then three."]
    assert request.extractor == "lead-3"


@pytest.mark.parametrize(
    ("fields", "shape"),
    [
        ({"body": "Acme Corp said it sold its paper unit for 45 mln dlrs."}, "prose"),
        ({"body": "Acme Corp said profit was 17 cts a share vs 13 cts, and sales 4.1 mln vs 3.9 mln."}, "prose"),
        ({"headline": "ACME HALTED"}, "flash"),
        ({"body": "Shr 17 cts vs 13 cts\n    Net 1,204,000 vs 921,000"}, "table"),
        ({"body": "Qtly div 20 cts vs 20 cts prior\n    Pay April 15\n    Record March 30"}, "table"),
        ({"body": "https://example.com/report"}, "fragment"),
        ({"body": "Die Acme AG hat den Umsatz im dritten Quartal mit der Hilfe von Exporten gesteigert."}, "foreign"),
        ({"body": "アクメは第3四半期の利益が12%増加したと発表した。"}, "foreign"),
        ({"body": "Acme Corp said it sold its paper unit for 45 mln dlrs.", "language": "fr"}, "foreign"),
        ({"body": "Acme Corp said it sold its paper unit for 45 mln dlrs.", "language": "EN"}, "prose"),
    ],
)
def test_only_english_prose_is_meant_for_the_model(fields, shape):
    assert request_for(**fields).shape == shape


def test_a_withdrawal_carries_no_text():
    request = request_for(id="a", status="withdrawn", headline="Wrong", body="It was wrong.")
    assert b"rong" not in request.to_json()


def test_a_tombstone_withdraws_its_key():
    (story,) = read_message(b"a", None, SETTINGS)
    assert (story.id, story.status) == ("a", "withdrawn")


def test_a_story_under_embargo_is_held_back():
    with pytest.raises(Rejected, match="under embargo until 2999"):
        request_for(body="Secret.", embargoed_until="2999-01-01T00:00:00Z")
    assert request_for(body="Public.", embargoed_until="2001-01-01T00:00:00Z").summary() == ["Public."]


def test_figures_are_the_summarys_amounts_and_tickers_come_from_feed_and_text():
    body = "Acme <ACME.L> said on May 3 that 2026 profit rose 12% to £4.1 million in one unit. B. Two. Three. Four. $9."
    request = request_for(headline="Acme buys Borel (NYSE: BRL)", body=body, tickers=["X.N", "ACME.L"])
    assert [tuple(figure.model_dump().values()) for figure in request.figures] == [
        ("12%", 12, "%"),
        ("£4.1 million", 4_100_000, "GBP"),
    ]
    assert request.story.tickers == ["X.N", "ACME.L", "BRL"]


def test_another_languages_figures_are_not_misread():
    assert request_for(body="Der Umsatz stieg auf 1.410 Millionen Euro.", language="de").figures == []
    assert request_for(headline="Umsatz 1.410 Millionen Euro", language="de").figures == []
