import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.text.cleaning import clean_body, clean_headline, text_of
from stream.text.figures import find_figures

NOT_MARKUP = [
    *"<ACME.L> <A> <B> <P> <S> <I> <U> <BR> <BR.N> <TD> <EM> <PRE> <EUR=> <.FTSE> <GOL/> <601398.SS><1398.HK>".split(),
    *["<Acme Bank>", "<B and R Freight Inc.>", "<Li Holdings Ltd>", "<Table Bay Mining>", "<Script Systems>"],
    *[
        "x < y",
        "x<y and y>z",
        "p<q and r=1 or s>2",
        "<Borel Bank, rating=AA>",
        "a <b and c> d",
        "<5%",
        "<jo@example.com>",
        "<https://example.com/?a=1&copy=2>",
    ],
]


def cleaned(body):
    return text_of(clean_body(body))


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>One\n   two.</p><div>Three<p>Four</div>", "One two.\nThree\nFour"),
        ("<P>One.<P>Two.<BR>Three.", "One.\nTwo.\nThree."),
        ("<HTML><BODY>One. <P> Two.</BODY></HTML>", "One.\nTwo."),
        ("One.<br>Two.<br/><br />Three.", "One.\nTwo.\nThree."),
        ("<p>Acme sold its<br>paper unit.</p>", "Acme sold its paper unit."),
        ("Ac<b>me</b> <A HREF=/x>rose</A> <B>5%</B>.", "Acme rose 5%."),
        ('<a href="x">Acme</a> rose.\n\nBorel\n     Bank fell.', "Acme rose.\nBorel Bank fell."),
        ('<p title="a > b" onclick="if(a<b)c()">One.</p>', "One."),
        ('<p><a href="x>One.</a></p><p>Two.</p>', "One.\nTwo."),
        ("<ul><li>One<li><p>Two</p></ul>Three.", "• One\n• Two\nThree."),
        ('<?xml version="1.0"?><!DOCTYPE html><head><title>T</title></head><p>One.</p>', "One."),
        ("<style>p{}</style><script>if(a<b)w('<p>x</p>')</script><nav>Home</nav><p>One.</p>", "One."),
        ("<p>One.<!-- <p>draft</p> --></p><![if !IE]><p><![CDATA[Two.]]></p><![endif]>", "One.\nTwo."),
        ('<div style="display: none"><div>a</div>b</div><p hidden>c</p><p>One.</p>', "One."),
        ("<script><!-- a()</script><p>One.</p><!-- b --><script src=c></script><p>Two.</p>", "One.\nTwo."),
        ("<p>It paid $<del>5</del><ins>6</ins> million.</p>", "It paid $6 million."),
        ("<body.content><p><org>Acme</org>'s <money>$5</money>.</p></body.content>", "Acme's $5."),
        ("<p><x:a>12</x:a><x:b>34</x:b></p>", "12 34"),
        ("<pre>Sales     12    34\nCosts      5     6</pre>", "Sales | 12 | 34\nCosts | 5 | 6"),
    ],
)
def test_markup_becomes_text(body, text):
    assert cleaned(body) == text


@pytest.mark.parametrize("odd", NOT_MARKUP)
@pytest.mark.parametrize("frame", ["{}", "<p>{}</p>", "<P>{}</P>", "<div><b>{}</b></div>", "<B>{}</B>"])
def test_codes_names_and_comparisons_are_not_markup(frame, odd):
    for text in (f"Acme {odd} rose.", f"ACME {odd} BUYS BOREL", f"Acme Inc. {odd} said so."):
        assert cleaned(frame.format(text)) == clean_headline(frame.format(text)) == text


@pytest.mark.parametrize("text", ["<P> said it rose.", "<B> RAISES PAYOUT", "Acme Inc. <P> Chief Jo Li left."])
def test_a_code_may_open_a_sentence(text):
    assert cleaned(text) == cleaned(f"<p>{text}</p>") == text


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("AT&amp;T &pound;5&nbsp;m &#8364;6 &#x41;", "AT&T £5 m €6 A"),
        ("&amp;lt;b&amp;gt; &amp;amp;", "&lt;b&gt; &amp;"),
        ("&lt;b&gt;x&lt;/b&gt; &lt;ACME.L&gt;", "<b>x</b> <ACME.L>"),
        ("R&D; S&P &notes; ?a=1&copy=2", "R&D; S&P &notes; ?a=1&copy=2"),
        ("10&#150;12", "10–12"),
    ],
)
def test_entities_are_decoded_once(written, text):
    assert cleaned(written) == cleaned(f"<p>{written}</p>") == clean_headline(written) == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<table><tr><th>Sales<td>12<td>345<tr><td>Costs<td>6<td>7</table>", "Sales | 12 | 345\nCosts | 6 | 7"),
        ("<td>12</td><td>34</td>", "12 | 34"),
        (
            "<tr><td><p>Loss</p></td><td>$</td><td>(1,204</td><td>)</td><td> </td><td>5</td><td>%</td>",
            "Loss | $(1,204) | 5%",
        ),
        ("<tr><td>12<br>34</td><td>5<br>million</td></tr>", "12 | 34 | 5 | million"),
        ("<table><tr><td><p>One.</p><p>Two.</p></td></tr></table>", "One.\nTwo."),
    ],
)
def test_cells_stay_apart(body, text):
    assert cleaned(body) == text


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("$12<sup>3</sup>", [12]),
        ("$4.1 million<sup>1</sup>", [4_100_000]),
        ("$4.1m<sup>2</sup>", [4_100_000]),
        ("$4.1 million<sup>(1,2)</sup>", [4_100_000]),
        ("$5<sup>b</sup>", [5]),
        ('$12<span style="vertical-align: super">3</span>', [12]),
        ("<sup>1</sup>25%", [25]),
        ("2<sup>1</sup>/<sub>2</sub>%", [2.5]),
        ("100 m<sup>2</sup>", [100]),
        ("5 x 10<sup>6</sup> tonnes", []),
    ],
)
def test_a_superscript_never_changes_a_figure(written, values):
    assert [figure.value for figure in find_figures(cleaned(f"<p>It was {written} then.</p>"))] == values


@pytest.mark.parametrize("tag", ["div", "b", "td", "li", "blockquote", "x-y"])
def test_deep_nesting_loses_no_text(tag):
    text = cleaned(f"<p>Top.</p>{f'<{tag}>' * 5000}Deep.{f'</{tag}>' * 5000}<p>Last.</p>")
    assert text.replace("• ", "").replace(" | ", "\n") == "Top.\nDeep.\nLast."


@pytest.mark.parametrize(
    "opening", ["<head>", "<nav>", "<script>", "<div hidden>", "<nav><nav></nav>", "<h1>", "<sup>"]
)
def test_an_element_left_open_does_not_swallow_the_story(opening):
    assert cleaned(f"<p>One.</p>{opening}<p>Sales were 12.</p>") == "One.\nSales were 12."


def test_a_story_that_is_all_hidden_is_shown():
    assert cleaned("<script>x()</script><noscript><p>Acme rose.</p></noscript>") == "Acme rose."


TEXTS = st.lists(st.sampled_from(["Acme", "rose", "4.1", "&", "&amp;", "<", ">", "<b>", "<P>", "é"]), min_size=1).map(
    " ".join
)
TREES = st.recursive(
    TEXTS.map(lambda text: (f" {html.escape(text)} ", text)),
    lambda trees: st.builds(
        lambda tag, parts: (f"<{tag}>{''.join(p[0] for p in parts)}</{tag}>", " ".join(p[1] for p in parts)),
        st.sampled_from(["p", "div", "span", "em", "h2", "DIV", "section", "x-y"]),
        st.lists(trees, min_size=1, max_size=3),
    ),
    max_leaves=8,
)


@given(TREES)
def test_every_word_of_a_page_comes_out_once_and_in_order(tree):
    page, text = tree
    assert cleaned(page).split() == text.split()
