import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.text.facts.check import first_fault
from stream.text.facts.clauses import cut_to_headline
from stream.text.facts.passage import Passage

RESULTS = (
    "Acme Corp said third-quarter profit rose 12.4 pct to 4.1 mln dlrs from 3.6 mln dlrs, while sales fell in Japan."
)
RATES = (
    "The Bank of Veldoria cut its key rate by 25 basis points to 7.75 pct and sold two mln shares of Borel to Corvane."
)
REFUSAL = "Wexlow Insurance said it will not make an offer for Carrowdale Mutual, and will pay a dividend."
RUMOUR = "Zelmont Media is exploring a sale of its radio stations, and raised 5.5 billion Canadian dlrs in May."
DIVIDEND = "Keldwyn Bank declared a dividend of 11 cents a share against 22 cents, and a two-for-one split."

CASES = {
    RESULTS: {
        "Acme profit rises to $4.1m": None,
        "ACME 3RD QTR PROFIT UP 12 PCT": None,
        "Acme Q3 profit tops $4 million": None,
        "Acme Profit Climbs As Japanese Sales Slide": None,
        "Acme Trumpets Healthier Profit": None,
        "Acme profit rises to $4.2m": "figure",
        "Acme profit rises to $4.1bn": "figure",
        "Acme profit rises to £4.1m": "figure",
        "Acme profit rises to 4.1 mln": "figure",
        "Acme profit rises to $3.6 million": "figure",
        "Acme profit is $3.6 million": "figure",
        "Acme profit rises to 12.4 pct": "figure",
        "Acme profit rises 13%": "figure",
        "Acme profit rises to 4100,000 dlrs": "figure",
        "Acme 2nd quarter profit rises": "figure",
        "Acme profit rises in 1987": "figure",
        "Acme makes billions in profit": "figure",
        "Apple profit rises in quarter": "name",
        "Acme Sales Fall In China": "name",
        "Acme Profit Rises, Boeing Says": "name",
        "Acme sales fall at Shell": "name",
        "Acme (ACM) profit rises": "name",
        "Acme profit rises in U.S.": "name",
        "Acme profit rises in March": "name",
        "Acme profit falls in quarter": "direction",
        "Acme sales rise in Japan": "direction",
        "Acme posts loss for quarter": "direction",
        "Acme profit doubles in quarter": "direction",
        "Acme profit did not rise": "negation",
        "": "form",
        "Acme Acme Acme profit": "form",
        "Acme profit rises to": "form",
        "Acme profit rises and sal…": "form",
    },
    RATES: {
        "Veldoria cuts rate by 25 bps": None,
        "Veldoria sells 2 Mln shares of Borel": None,
        "Corvane buys Borel shares": None,
        "Veldoria cuts rate to 7-3/4%": None,
        "Veldoria cuts rate by 25%": "figure",
        "Veldoria cuts rate to 8%": "figure",
        "Veldoria raises key rate": "direction",
        "Veldoria buys Borel shares": "direction",
        "Corvane sells Borel shares": "direction",
    },
    REFUSAL: {
        "Wexlow won't bid for Carrowdale": None,
        "Wexlow rules out Carrowdale offer": None,
        "Wexlow to pay dividend": None,
        "Wexlow will make offer for Carrowdale": "negation",
        "Wexlow to bid for Carrowdale": "negation",
        "Wexlow will not pay dividend": "negation",
    },
    RUMOUR: {
        "Zelmont may sell radio stations": None,
        "Zelmont raises C$5.5 billion": None,
        "Zelmont raises $5.5 billion": "figure",
        "Zelmont sells radio stations": "hedge",
    },
    "Genrad declined to comment on its stock. The target for November/May has been set at a preliminary 10.2 pct.": {
        "Genrad will not comment on stock": None,
        "Genrad target set at 10.2 pct": None,
        "Genrad comments on its stock": "negation",
    },
    "Corvane said a group led by Borel agreed to acquire Corvane's business, and will pay 2.25 dlrs if Jo Wexlow stays.": {
        "Borel to acquire Corvane": None,
        "Corvane to be acquired by Borel": None,
        "Corvane to acquire Borel": "direction",
        "Borel will pay quarterly": "direction",
        "Borel will pay dlrs": "form",
        "Borel to acquire wexlow business": "form",
        "Jo Wexlow stays at Corvane": "hedge",
    },
    "Pennick raised Acme's rating to A-1-plus from A-1, and declined to comment on whether Borel's had changed.": {
        "Pennick raises Acme to A-1-plus": None,
        "Pennick raises Acme to A-1": "name",
        "Pennick says no change for Borel": "negation",
    },
    "Brindlow Tool and Die will buy up to three mln of its 32.8 mln shares, and earn between 900,000 and 950,000 dlrs.": {
        "Brindlow to buy up to 3 mln shares": None,
        "Brindlow to earn 900,000 to 950,000 dlrs": None,
        "Brindlow to buy 32.8 mln shares": "figure",
        "Brindlow to buy up to 32.8 mln shares": "figure",
        "Brindlow to buy three mln shares": "figure",
        "Brindlow to earn 900,000 dlrs": "figure",
        "Brindlow Tool and Die": "form",
    },
    "Dunmere's copper plant has been purchased by Arkwell Metals.": {
        "Arkwell buys copper plant": None,
        "Dunmere sells copper plant": None,
        "Dunmere buys copper plant": "direction",
    },
    DIVIDEND: {
        "Keldwyn cuts dividend to $0.11": None,
        "Keldwyn sets 2-for-1 split": None,
        "Keldwyn raises its dividend": "direction",
        "Keldwyn sets 1-for-2 split": "figure",
        "Keldwyn sets dividend of $11": "figure",
    },
}


@pytest.mark.parametrize(
    ("story", "headline", "kind"),
    [pytest.param(story, *case, id=case[0]) for story, cases in CASES.items() for case in cases.items()],
)
def test_verdicts(story, headline, kind):
    fault = first_fault(Passage(headline), Passage(story))
    assert (fault and fault.kind) == kind


@given(st.integers(11, 99_999), st.integers(11, 99_999), st.sampled_from(["mln dlrs", "billion yen", "pct"]))
def test_a_figure_passes_only_if_it_is_the_storys(told, stated, unit):
    story = Passage(f"Acme said its debt is {told / 100:,.2f} {unit}.")
    assert (first_fault(Passage(f"Acme debt is {stated / 100:,.2f} {unit}"), story) is None) == (told == stated)


WORDS = " ".join([*CASES, "up down not may ( ) \" ' - . , … İ $ U.S. G7"]).split()


@given(st.lists(st.sampled_from(WORDS), max_size=12), st.lists(st.sampled_from(WORDS), min_size=1, max_size=60))
def test_any_words_get_a_verdict_and_any_lead_a_short_headline(headline, story):
    fault = first_fault(Passage(" ".join(headline)), Passage(" ".join(story)))
    assert fault is None or fault.detail
    assert 0 < len(cut_to_headline(" ".join(story))) <= 100


@pytest.mark.parametrize(
    ("lead", "headline"),
    [
        (
            "Tollgrove Retail posted a first-half loss of £27 million, as shoppers cut back on furniture and other large purchases",
            "Tollgrove Retail posted a first-half loss of £27 million",
        ),
        (
            "Newspaper reports that Acme has agreed to buy Borel Industries, the largest maker of valves in the region, are not true",
            "Newspaper reports that Acme has agreed to buy Borel Industries, the largest maker… are not true…",
        ),
        (
            "The Veldorian state pension fund for teachers and other public employees sold foreign bonds worth 4.1 mln dlrs today",
            "The Veldorian state pension fund for teachers and other public employees sold foreign bonds worth…",
        ),
        (
            "The Veldorian state pension fund for teachers and other employees sold bonds worth between 4 and 5 mln dlrs today",
            "The Veldorian state pension fund for teachers and other employees sold bonds worth…",
        ),
    ],
)
def test_a_cut_lead_keeps_its_sense_and_its_figures_whole(lead, headline):
    assert cut_to_headline(lead) == headline
