import gzip
import random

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
from workers.compose import compose

HEADERS = [
    "Norvale plc Annual Report 2026  {page}",
    "{page} | Norvale plc",
    "Page {page} of 99",
    "{page}",
    "Strategic report\n\n{page}",
    "Norvale plc Annual Report and Accounts",
]


@pytest.mark.parametrize("header", HEADERS)
def test_a_pdfs_text_gives_the_clean_texts_sentences_and_summary(header):
    paged, clean = (request_for(body=annual_report(6000, one)) for one in (header, None))
    assert paged.sentence_texts() == clean.sentence_texts()
    assert paged.summary() == clean.summary()


def test_a_report_is_summarised_by_its_results_each_once():
    request = request_for(body=annual_report(3000))
    assert sorted(sentence for sentence in request.summary() if "at a cost of" not in sentence) == sorted(RESULTS)
    assert compose(request, None).headline.startswith(("Group revenue rose 12%", "Adjusted earnings per share"))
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


@pytest.mark.parametrize("row", ["Depots\n\n{}\n\n{}\n\n", "Depots\n{}\nVans\n{}\n", "Depots\n\n{}\n\nVans\n\n{}\n\n"])
def test_no_cell_of_a_long_table_is_taken_for_a_page_number(row):
    chance = random.Random(1)
    text = "".join(row.format(chance.randrange(40), chance.randrange(40)) for _ in range(3000))
    assert without_page_furniture(text) == text


def test_nearly_every_earnings_call_is_known_for_one(data):
    calls = json_lines(gzip.decompress((data / "ectsum" / "valid.jsonl.gz").read_bytes()).decode())
    assert sum(request_for(body=call["text"]).extractor == "results" for call in calls) > 0.98 * len(calls)


def test_the_reported_quarter_is_not_one_of_a_forecast_or_a_comparison():
    told = "Third quarter sales rose from the second quarter. Q3 was good. We expect more in Q4, as in every Q4."
    assert reported_quarter(f"{told} " * 2) == "Q3"
    assert reported_quarter(told) is reported_quarter("Q3 was good. Q2 was long. " * 9) is None


@pytest.mark.parametrize(
    ("sentence", "quarter"),
    [
        ("Sales rose 4% on last year.", "Q3"),
        ("Sales rose 4% from the second quarter.", "Q3"),
        ("We expect fourth-quarter sales of $4 million.", "Q4"),
        ("We expect sales of $4 million.", None),
        ("We see EPS of $0.54 and $0.56 for the third and fourth quarters.", None),
        ("That yields EPS of $5.07 to $5.37.", None),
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
        ("Q3 earnings per share $cents", "form"),
        ("", "form"),
    ],
)
def test_a_rewrite_is_checked_as_a_headline_is(rewrite, kind):
    fault = rewrite_fault(rewrite, "Third quarter sales rose 4% to $12 million from $11 million, and EPS was $0.31.")
    assert (fault and fault.kind) == kind


EARNINGS = "We had sales of $365 million, income of $9 million or $0.25 per share, and adjusted EPS of $0.31."
GUIDANCE = "We expect EPS to range from $2.85 to $3.10, or $3.00 to $3.25 on an adjusted basis."


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        (EARNINGS, "Revenue was $365 million", "Revenue was $9 million"),
        (EARNINGS, "Earnings per share $0.25", "Adjusted earnings per share $0.25"),
        (EARNINGS, "Adjusted earnings per share $0.31", "Earnings per share $0.31"),
        (EARNINGS, "Reports sales of $365 million", "Sees sales of $365 million"),
        ("We lost $0.39 per share.", "Loss per share $0.39", "Earnings per share $0.39"),
        ("Loss was $0.19 per share versus income of $0.31.", "Loss per share $0.19", "Earnings per share $0.31"),
        ("Sales increased $13 million, or 27%.", "Sales rose by $13 million", "Sales rose 27% to $13 million"),
        ("We had $4 million of losses and $9 million in sales.", "Sales were $9 million", "Sales were $4 million"),
        ("Excluding $4 million of costs, EPS was $0.12.", "Adjusted EPS $0.12", "Reports EPS $0.12"),
        ("Q4 sales were $2 million, and for the year $7 million.", "Q4 sales $2 million", "Q4 sales $7 million"),
        ("In Q4 of 2026 EPS was $1, and $3 for the full year.", "FY EPS $3", "FY EPS $1"),
        ("Our prior outlook was EPS of $7.40, and we now expect EPS of $7.90.", "Sees EPS $7.90", "Sees EPS $7.40"),
        ("We expect 3% sales growth and 8% EPS growth.", "Sees sales growth of 3%", "Sees sales growth of 8%"),
        ("Sales rose 1.7% on the year and 3.3% on the quarter.", "Sales rose 1.7%", "Sales rose 1.7% to 3.3%"),
        ("EPS was $1.68, and tax impacted EPS about $0.06.", "EPS was $1.68", "EPS was $0.06"),
        ("EPS was $0.39, compared to $0.96 in Q4.", "EPS was $0.39", "Q4 EPS $0.39"),
        ("EPS was $0.02 higher at $0.64.", "EPS was $0.64", "EPS was $0.02"),
        (GUIDANCE, "Expects EPS of $2.85 to $3.10", "EPS of $2.85 to $3.10"),
        (GUIDANCE, "Sees EPS $2.85 to $3.10", "Sees EPS $2.85 to $3.25"),
        (GUIDANCE, "Sees adjusted EPS $3.00 to $3.25", "Sees adjusted EPS $2.85 to $3.10"),
    ],
)
def test_an_amount_in_a_rewrite_measures_what_it_does_in_the_source(source, right, wrong):
    assert rewrite_fault(right, source) is None
    assert rewrite_fault(wrong, source).kind == "figure"
