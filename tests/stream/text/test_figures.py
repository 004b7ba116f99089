import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.text.figures import find_figures
from stream.text.tickers import find_tickers, without_codes


def amounts(text):
    return [(figure.value, figure.unit) for figure in find_figures(text) if figure.kind == "amount"]


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("$4.1m", 4_100_000, "$"),
        ("4.1 mln dlrs", 4_100_000, "$"),
        ("4.1-MLN-DLR", 4_100_000, "$"),
        ("US$2bn", 2e9, "USD"),
        ("C$ 30 million", 30e6, "CAD"),
        ("5.5 billion Canadian dlrs", 5.5e9, "CAD"),
        ("EUR750 million", 750e6, "EUR"),
        ("Rs 500 crore", 5e9, "rupee"),
        ("₹2,50,000", 250_000, "INR"),
        ("two mln", 2e6, None),
        ("a billion yen", 1e9, "JPY"),
        ("twenty-five basis points", 25, "bp"),
        ("three hundred million euros", 3e8, "EUR"),
        ("two hundred and fifty million dollars", 2.5e8, "$"),
        ("two and a half billion dollars", 2.5e9, "$"),
        ("half a billion dollars", 5e8, "$"),
        ("half a percentage point", 0.5, "pp"),
        ("a quarter of a billion dlrs", 2.5e8, "$"),
        ("25bps", 25, "bp"),
        ("1.5 percentage points", 1.5, "pp"),
        ("7-3/4 pct", 7.75, "%"),
        ("7 3/4 per cent", 7.75, "%"),
        ("7¾%", 7.75, "%"),
        ("3/10 pct", 0.3, "%"),
        (".5 pct", 0.5, "%"),
        ("-0.3%", -0.3, "%"),
        ("minus 2 pct", -2, "%"),
        ("-$4 million", -4e6, "$"),
        ("$(0.12)", -0.12, "$"),
        ("17 cts", 0.17, "$"),
        ("20.9p", 0.209, "GBP"),
        ("1,204,000", 1_204_000, None),
        ("two mln common shares", 2e6, "share"),
        ("400,000 barrels per day", 400_000, "bpd"),
    ],
)
def test_one_amount(text, value, unit):
    sentence = f"It was {text} then."
    (figure,) = find_figures(sentence)
    assert (figure.kind, figure.value, figure.unit, sentence[figure.start : figure.end]) == (
        "amount",
        value,
        unit,
        text,
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4 to 5 mln dlrs", [(4e6, "$"), (5e6, "$")]),
        ("$4-5 million", [(4e6, "$"), (5e6, "$")]),
        ("$4-$5 million", [(4e6, "$"), (5e6, "$")]),
        ("3-4 pct", [(3, "%"), (4, "%")]),
        ("150,000 and 200,000 tonnes", [(150_000, "tonne"), (200_000, "tonne")]),
        ("31.4 mln tonnes from 33 mln", [(31.4e6, "tonne"), (33e6, "tonne")]),
        ("rose 5 to 600 mln dlrs", [(5, None), (6e8, "$")]),
        ("rose 12 pct to 121.5", [(12, "%"), (121.5, None)]),
        ("rose 12% to 4.1 mln", [(12, "%"), (4.1e6, None)]),
        ("in 1986 to 2,100 mln dlrs", [(2.1e9, "$")]),
    ],
)
def test_ranges_and_comparisons(text, expected):
    assert amounts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "G-7",
        "B737",
        "601398.SS",
        "May 7-8",
        "1986/87",
        "3rd quarter",
        "Q3",
        "4800,000",
        "4,1 pct",
        "2-for-1",
        "COVID-19",
        "at 10:30",
    ],
)
def test_what_is_no_amount(text):
    assert amounts(text) == []


@given(
    st.lists(st.sampled_from([*"0123456789.,-/$£%½ ", " to ", "two", " mln", "İ", "q", " half a ", "for", "9" * 400]))
)
def test_any_text_gives_finite_figures_in_order(pieces):
    text = "".join(pieces)
    figures = find_figures(text)
    assert all(0 <= figure.start < figure.end <= len(text) and math.isfinite(figure.value) for figure in figures)
    assert [figure.end for figure in figures] == sorted({figure.end for figure in figures})


def test_tickers():
    text = (
        "ICBC <601398.SS><1398.HK>, <Luso Bank>, <Luso>, Corsair (NASDAQ:CRSR), (ACME.L), $TSLA, (U.K.), US$5, <BRKa.N>"
    )
    assert find_tickers(text) == ["601398.SS", "1398.HK", "CRSR", "ACME.L", "TSLA", "BRKa.N"]
    assert without_codes("Acme <ACM> and <Luso Bank> (NYSE: LB) met") == "Acme and Luso Bank met"
