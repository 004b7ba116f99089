import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.records import MAX_RECORD_BYTES, Position
from schemas.settings import Settings
from schemas.story import Story
from stream.prepare import prepare
from stream.runtime.errors import Rejected
from tests.support.stories import request_for

LEAD = "Acme Plc raised its forecast after profit rose 12% to $4.1 million."
MORE = "Orders from water utilities doubled."


@pytest.mark.parametrize(
    "above",
    [
        "(Corrects profit in paragraph 1 to $4.1 million, not $4.7 million.)\n",
        "(Adds shares and comment) ",
        "[This story was first sent on May 1.]\n\n",
        "CORRECTION: The profit was misstated. It is $4.1 million.\n\n",
        "* Profit up 12%\n* Shares gain.\n\n",
        "Acme Reports Third Quarter Results\n\n",
        "NOT FOR DISTRIBUTION IN THE UNITED STATES.\n\n",
        "Forward-Looking Statements\n\nResults may differ from what is expected.\n\n",
    ],
)
@pytest.mark.parametrize("dateline", ["", "OSLO, May 2 (Reuters) - "])
def test_what_stands_above_the_lead_stays_in_the_body_and_out_of_the_summary(above, dateline):
    request = request_for(body=f"{above}{dateline}{LEAD} {MORE}")
    assert request.summary() == [LEAD, MORE]
    assert request.story.body.split() == f"{above} {LEAD} {MORE}".split()
    assert request.shape == "prose"


@pytest.mark.parametrize(
    "below",
    [
        "About Acme\n\nAcme makes valves. It is based in Oslo.\n\nIt has 900 staff.",
        "About Acme Inc.\n\nAcme makes valves.",
        "About Acme Plc: Acme makes valves.",
        "Cautionary Note Regarding Forward-Looking Statements\n\nResults may differ.",
        "This release contains forward-looking statements. Results may differ.",
        "Media Contact:\nJo Li\n+1 555 0100\njo@example.com",
        "For more information, visit www.example.com.",
        "To contact the reporter on this story: Jo Li in Oslo.",
        "Jo Li in Oslo contributed to this report.",
        "SOURCE Acme Plc",
        "Copyright 2026 Example Wire. All rights reserved.",
        "((jo@example.com; +1 555 0100;))",
        "Sales     12     10\nCosts      5      6",
        "Shr 17 cts vs 13 cts\n    Net 1,204,000 vs 921,000",
    ],
)
def test_what_stands_below_the_story_stays_in_the_body_and_out_of_the_summary(below):
    request = request_for(body=f"{LEAD}\n\n{below}")
    assert (request.summary(), request.shape) == ([LEAD], "prose")
    assert request.story.body.replace("|", "").split() == f"{LEAD} {below}".split()


@pytest.mark.parametrize(
    "sentence",
    [
        "About 200 Acme workers will go.",
        "About Christmas, Acme will close the plant.",
        "The regulator said Acme made false forward-looking statements.",
        "Markets are forward-looking, and we expect a rally.",
        "For more than a year, Acme has lost money.",
        "Contact with the ship was lost.",
        "Copyright holders sued Acme.",
        "Earnings were 17 cts vs 13 cts.",
        "(Borel) shares fell, and so did Acme's (ACM).",
        "Acme Chairman Jo Li and Borel Bank President Sam Roe Will Meet, Acme said",
        "acme said on monday that it would sell its paper unit to borel for cash",
    ],
)
def test_news_that_looks_like_boilerplate_is_summarised(sentence):
    assert " ".join(request_for(body=f"{sentence}\n\n{MORE}").summary()) == f"{sentence} {MORE}"


def test_a_press_release_in_html_is_summarised_from_its_prose():
    request = request_for(
        headline="Acme &amp; Co <b>lifts</b> outlook",
        body=f"""<h1>Acme lifts its outlook.</h1><ul><li>Profit rose.</li></ul>
        <figure><img src="a.png"><figcaption>The plant in Oslo.</figcaption></figure>
        <p>OSLO, May 2, 2026 /PRNewswire/ -- {LEAD}</p><table><tr><td>Sales</td><td>12</td></tr></table>
        <p>Borel <BRL.N> and Pinto <P> fell.</p><p><b>About Acme</b><br>Acme makes valves.</p>""",
    )
    assert request.summary() == [LEAD, "Borel <BRL.N> and Pinto <P> fell."]
    assert (request.story.headline, request.story.tickers) == ("Acme & Co lifts outlook", ["BRL.N", "P"])
    assert "• Profit rose." in request.story.body
    assert "Sales | 12" in request.story.body


def test_the_story_resumes_at_the_heading_after_boilerplate():
    assert request_for(body=f"{LEAD}\n\nAbout Acme\n\nAcme makes valves.\n\nOutlook\n\n{MORE}").summary() == [
        LEAD,
        MORE,
    ]


@pytest.mark.parametrize(
    ("body", "summary", "shape"),
    [
        (
            "May 2 (Reuters) - Acme Plc:\n* SALES $5 MLN\n* SEES GROWTH\nSource text: [ID:1]",
            ["SALES $5 MLN", "SEES GROWTH"],
            "fragment",
        ),
        ("<table><tr><td>Sales<td>12<tr><td>Costs<td>5</table>", ["Sales | 12", "Costs | 5"], "table"),
        (
            f"Shr 17 cts vs 13 cts\n    Net 5 vs 4\n    NOTE: Restated.\n    {LEAD}",
            ["Shr 17 cts vs 13 cts", "Net 5 vs 4"],
            "table",
        ),
        ("Year ended May 2.\n    Shr 17 cts vs 13 cts", ["Year ended May 2.", "Shr 17 cts vs 13 cts"], "table"),
        (f"Sales     12     10\n\n{LEAD}", [LEAD], "prose"),
        ("(This story is withdrawn.)", ["(This story is withdrawn.)"], "fragment"),
        ("About Acme\n\nAcme makes valves.", ["About Acme", "Acme makes valves."], "fragment"),
        ("OSLO, May 2 (Reuters) -", ["OSLO, May 2 (Reuters) -"], "fragment"),
        ("Reuters", ["Reuters"], "fragment"),
    ],
)
def test_a_story_with_little_or_no_prose_makes_do_with_what_it_has(body, summary, shape):
    request = request_for(body=body)
    assert (request.summary(), request.shape) == (summary, shape)


def test_textrank_chooses_from_all_the_prose_and_from_nothing_else():
    filler = [f"Item{n} stands{n} alone{n}." for n in range(10)]
    central = "Item7 meets item8 and item9."
    body = "\n\n".join(["* Item1 item2 item3 item4 item5.", *filler, central])
    request = prepare(Story(body=body), Settings(extractor="textrank", k=1), Position(partition=0, offset=0))
    assert request.summary() == [central]


def test_a_headline_over_a_bare_sign_off_is_a_flash():
    assert request_for(headline="ACME HALTED", body=" Reuter\n").shape == "flash"


def test_markup_with_no_text_is_rejected():
    with pytest.raises(Rejected, match="no text"):
        request_for(body='<p><img src="a.png"></p>')


def test_text_with_no_stops_is_cut_between_phrases_and_never_inside_a_figure():
    request = request_for(body="acme sold the paper unit for 4.1 million dollars " * 2000)
    assert max(map(len, request.summary())) < 600
    assert {(figure.value, figure.unit) for figure in request.figures} == {(4_100_000, "$")}


def test_countless_tiny_sentences_still_fit_a_message():
    assert len(request_for(body="Up! " * 300_000).to_json()) < MAX_RECORD_BYTES


PIECES = [
    *"<p> </p> <P> <br> <li> <td> <tr> <sup> </sup> <pre> <h1> </h1> <nav> </nav> <!-- -->".split(),
    *"<![ < > &amp; &#0; &#10;".split(),
    *[
        "\n",
        "\n\n",
        "    ",
        " ",
        "\t",
        "\x00",
        "\xa0",
        "* ",
        "-",
        "(",
        ")",
        "|",
        ". ",
        "。",
        "12",
        " vs ",
        "Reuter",
        "•",
    ],
    *[LEAD, "About Acme", "By Jo Li", "NOTE: ", "OSLO (AP) -- ", "Contact: ", "(Adds comment) "],
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25))
def test_any_body_with_text_has_a_summary_in_its_own_words(pieces):
    request = request_for(body="Acme " + "".join(pieces))
    body, summary = request.story.body, request.summary()
    edges = [edge for span in request.sentences for edge in span]
    assert edges == sorted(edges)
    assert summary
    assert all(sentence == sentence.strip() != "" and "\n" not in sentence for sentence in summary)
    assert all(line == " ".join(line.split()) != "" for line in body.split("\n"))
