import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.settings import Settings
from stream.text.facts.rewrites import rewrite_fault
from stream.text.pages import without_page_furniture
from stream.text.periods import reported_quarter, with_quarter
from tests.support.data import examples, json_lines
from tests.support.reports import RESULTS, annual_report
from tests.support.stories import request_for

HEADERS = [
    "Norvale plc Annual Report 2026  {page}",
    "{page} | Norvale plc",
    "Page {page} of 99",
    "{page}",
    "Strategic report\n\n{page}",
    "Norvale plc Annual Report and Accounts",
]


def sentences(request):
    return [request.story.body[slice(*span)] for span in request.sentences]


@pytest.mark.parametrize("header", HEADERS)
def test_a_pdfs_text_gives_the_clean_texts_sentences_and_summary(header):
    paged, clean = (request_for(body=annual_report(6000, one)) for one in (header, None))
    assert sentences(paged) == sentences(clean)
    assert paged.summary() == clean.summary()


def test_a_report_is_summarised_by_its_results_each_once():
    request = request_for(body=annual_report(3000))
    assert [sentence for sentence in request.summary() if "at a cost of" not in sentence] == RESULTS
    assert (request.extractor, len(request.extract) < 5) == ("results", True)


@settings(max_examples=15)
@given(st.integers(20, 1000), st.integers(0, 99))
def test_a_summary_keeps_within_the_most_words(most, seed):
    request = request_for(Settings(max_words=most), body=annual_report(9000, seed=seed))
    assert 0 < len(" ".join(request.summary()).split()) <= most


def test_a_longer_report_gets_a_longer_summary():
    short, long = (len(request_for(body=annual_report(words)).extract) for words in (3000, 30_000))
    assert long > 5 * short


def test_news_keeps_its_lead_however_long():
    feature = "Acme said it lost $4 million on the deal. We regret it, its chairman said. " * 400
    bodies = [feature, *(story["body"] for story in examples() if story.get("body") and "embargoed_until" not in story)]
    assert {request_for(body=body).extractor for body in bodies} == {"lead-3"}


def test_a_tables_recurring_rows_and_numbers_are_no_page_furniture():
    prose = "\n".join(["The depots were reviewed again this year, as they are in each year."] * 15)
    text = "\n".join(f"{prose}\nTotal {total}\n\nSales\n\n{total}\n7\n8" for total in (412, 38, 977, 120, 65, 301))
    assert without_page_furniture(text) == text


def test_nearly_every_earnings_call_is_known_for_one(data):
    calls = json_lines(gzip.decompress((data / "ectsum" / "valid.jsonl.gz").read_bytes()).decode())
    assert sum(request_for(body=call["text"]).extractor == "results" for call in calls) > 0.98 * len(calls)


def test_the_reported_quarter_is_not_one_of_a_forecast_or_a_comparison():
    told = "Third quarter sales rose from the second quarter. Q3 was good. We expect more in Q4, as in every Q4."
    assert reported_quarter(told) == "Q3"
    assert reported_quarter("Q3 was good. Q3 was long. Q2 was good. Q2 was short.") is None


@pytest.mark.parametrize(
    ("sentence", "quarter"),
    [
        ("Sales rose 4% on last year.", "Q3"),
        ("Sales rose 4% from the second quarter.", "Q3"),
        ("We expect fourth-quarter sales of $4 million.", "Q4"),
        ("We expect sales of $4 million.", None),
        ("Sales for the year were $4 million.", None),
        ("Sales in the first nine months were $4 million.", None),
    ],
)
def test_a_sentence_gets_a_quarter_only_if_it_can_mean_no_other_time(sentence, quarter):
    assert with_quarter(sentence, "Q3") == (f"{quarter} quarter: {sentence}" if quarter else sentence)


@pytest.mark.parametrize(
    ("rewrite", "kind"),
    [
        ("Q3 sales rose 4% to $12 million; Q3 earnings per share $0.31", None),
        ("Q3 sales $21 million", "figure"),
        ("Q2 sales $12 million", "figure"),
        ("Q3 sales $11 million", "figure"),
        ("Q3 sales fell 4%", "direction"),
        ("Borel Q3 sales $12 million", "name"),
        ("Q3 sales $12 million versus", "form"),
        ("Q3 earnings share share $0.31", "form"),
        ("", "form"),
    ],
)
def test_a_rewrite_is_checked_as_a_headline_is(rewrite, kind):
    fault = rewrite_fault(rewrite, "Third quarter sales rose 4% to $12 million from $11 million, and EPS was $0.31.")
    assert (fault and fault.kind) == kind
