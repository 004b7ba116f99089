import pytest

from stream.feeds.web_page import MOST_NODES

PARAGRAPHS = "<p>Acme &lt;ACME.L&gt; said profit rose 12% in the third quarter.</p><p>Sales were flat.</p>"


@pytest.mark.parametrize(
    "page",
    [
        """<html><head><title>Acme gains | Wire</title><script>var a = "<p>x</p>"</script>
        <meta property="article:published_time" content="2026-10-19T06:00:00Z">
        <meta property="article:modified_time" content="2026-10-20T06:00:00Z"></head><body><h1>Wire</h1>
        <nav><p>Home</p></nav><article><h1>Acme gains</h1>%s<div class="share-tools">Post</div>
        <figure><figcaption>A plant</figcaption></figure></article><div><p>More from us.</p></div></body></html>""",
        """<title>Acme gains | Wire</title><script type="application/ld+json">{"datePublished": "2026-10-20",
        "dateModified": "2026-10-20T06:00:00Z"}</script><div><a>Markets</a></div><h1>Acme gains</h1>
        <div class="sidebar-layout"><div>%s</div><div id="comments"><p>First!</p></div></div>""",
        """<title>Acme gains</title><h1>Wire</h1><time datetime="2026-10-20T06:00:00Z">Today</time>
        <main>%s<p hidden>Draft.</p></main><footer><p>Terms of use.</p></footer>""",
        """<header>Wire <time datetime="2026-10-20T06:00:00Z">Today</time></header><h1>Acme gains</h1>%s""",
    ],
    ids=["article", "no article", "main", "bare"],
)
def test_a_page_gives_its_headline_time_and_article(read, page):
    (story,) = read("a.html", page % PARAGRAPHS.replace("&lt;", "<").replace("&gt;", ">"))
    assert (story["headline"], story["published_at"], story["body"]) == (
        "Acme gains",
        "2026-10-20T06:00:00Z",
        PARAGRAPHS,
    )


def test_figures_beside_the_paragraphs_are_kept(read):
    table = "<table><tr><td>Net</td><td>4.1</td></tr></table>"
    assert read("a.html", f"<article><div>{PARAGRAPHS}</div>{table}</article>")[0]["body"].endswith(table)
    assert read("a.html", f"<body><div>{PARAGRAPHS}</div>{table}</body>")[0]["body"].endswith(table)


def test_the_lead_of_a_long_story_is_kept(read):
    lead = "<div><p>" + "Acme agreed to buy Borel. " * 5 + "</p></div>"
    assert read("a.html", f"<body>{lead}<div>{PARAGRAPHS * 50}</div></body>")[0]["body"].startswith(lead)


def test_a_page_is_in_the_charset_that_it_declares_or_else_utf_8(read):
    assert read("a.html", "<p>€4</p>")[0]["body"] == "<p>€4</p>"
    assert read("a.html", '<meta charset="ISO-8859-1"><p>€4</p>'.encode("cp1252"))[0]["body"] == "<p>€4</p>"
    assert "not UTF-8" in read("a.html", b"<p>\x804</p>")[0].detail


@pytest.mark.parametrize(
    "page", ["<p>x</p>" + "<div>" * 5000 + "lost", "<br a b c>" * (MOST_NODES // 4)], ids=["deep", "long"]
)
def test_a_page_past_a_limit_is_refused_rather_than_read_in_part(read, page):
    assert read("a.html", page)[0].reason == "too_large"


@pytest.mark.parametrize(
    ("text", "headline", "body"),
    [
        ("\ufeffAcme gains\r\n\r\nProfit rose.\r\nSales fell.\r\n", "Acme gains", "Profit rose.\nSales fell."),
        ("Profit rose.\n\nSales fell.", None, "Profit rose.\n\nSales fell."),
        ("Profit rose and\nsales fell.", None, "Profit rose and\nsales fell."),
    ],
)
def test_a_text_file_has_a_headline_if_a_short_first_line_stands_alone(read, text, headline, body):
    (story,) = read("a.txt", text)
    assert (story.get("headline"), story["body"]) == (headline, body)


@pytest.mark.parametrize(("name", "around"), [("a.txt", "%s"), ("a.html", "<p>%s</p>")])
def test_a_report_of_100_000_words_passes_and_one_past_the_limit_does_not(read, name, around):
    report = around % ("Consolidated revenue increased substantially. " * 25_000).strip()
    assert read(name, report)[0]["body"] == report
    assert read(name, report * 2)[0].reason == "too_large"
