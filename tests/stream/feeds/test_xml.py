from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.records import DeadLetter
from schemas.settings import Settings
from stream.feeds import xml_documents
from stream.feeds.files import Inputs
from stream.feeds.items import Skipped

NITF = """<nitf xmlns="http://iptc.org/std/NITF/2006-10-18/"><head>{head}</head><body>
<body.head><hedline><hl1>Acme
 gains</hl1></hedline><byline>By Jo Li</byline></body.head>
<body.content><p><org>Acme</org> &lt;ACME.L&gt; rose
  10<sup>2</sup>.</p><media><media-caption>A plant</media-caption></media><hl2>More</hl2></body.content>
</body></nitf>"""
NITF_BODY = "<p>Acme &lt;ACME.L&gt; rose 10<sup>2</sup>.</p><h2>More</h2>"
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:at="http://purl.org/atompub/tombstones/1.0"
 xmlns:media="http://search.yahoo.com/mrss/" xml:lang="en"><title>Wire</title>
<entry><id>a</id><media:title>A plant</media:title><title>Up</title><published>2026-10-20T06:00:00Z</published>
<updated>2026-10-20T07:00:00Z</updated><summary>Short.</summary><category term="earn"/>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Sales <b>rose</b>.</p></div></content></entry>
<at:deleted-entry ref="b" when="2026-10-20T08:00:00Z"/></feed>"""


def g2(meta="", content="<inlineData>Sales rose.</inlineData>", nature="text"):
    return f"""<newsItem xmlns="http://iptc.org/std/nar/2006-10-01/" guid="urn:a" version="3" xml:lang="en">
<itemMeta><itemClass qcode="ninat:{nature}"/><provider qcode="nprov:WIRE"/>
<versionCreated>2026-10-20T08:00:00+02:00</versionCreated>{meta}</itemMeta>
<contentMeta><urgency>2</urgency><subject qcode="R:ACME.L"/><subject qcode="m:1"><name>earnings</name></subject>
<headline>Up</headline></contentMeta><contentSet>{content}</contentSet></newsItem>"""


def rss(*items):
    start = '<?xml version="1.0"?>\n<rss xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel>'
    return "\n".join([f"{start}<title>Wire</title><language>en</language>", *items, "</channel></rss>"])


def item(number, text="Rose."):
    return f"<item><guid>{number}</guid><c:encoded>{text}</c:encoded></item>"


def test_newsml_g2_with_nitf(read, send):
    document = g2('<signal qcode="sig:correction"/>', f"<inlineXML>{NITF.format(head='')}</inlineXML>")
    assert read("a.xml", "\ufeff\n" + document) == send(document)
    assert send(document) == [
        {
            "id": "urn:a",
            "version": 3,
            "kind": "correction",
            "published_at": "2026-10-20T06:00:00Z",
            "headline": "Up",
            "body": NITF_BODY,
            "source": "wire",
            "language": "en",
            "urgency": 2,
            "tickers": ["ACME.L"],
            "topics": ["earnings"],
        }
    ]


def test_each_item_of_a_news_message_has_its_own_outcome(send):
    xhtml = "<inlineXML><html><head><title>T</title></head><body><p>Rose.</p></body></html></inlineXML>"
    items = [
        "<packageItem/>",
        g2(content=xhtml),
        g2(nature="picture"),
        g2('<pubStatus qcode="stat:withheld"/>'),
        g2('<pubStatus qcode="stat:draft"/>'),
        g2("<embargoed/>"),
    ]
    package, story, photo, withheld, draft, embargoed = send(
        f"<newsMessage><itemSet>{''.join(items)}</itemSet></newsMessage>"
    )
    assert (package, photo) == (Skipped("control"), Skipped("media"))
    assert (story["body"], withheld["status"], "body" in withheld) == ("<p>Rose.</p>", "withdrawn", False)
    assert (draft.reason, embargoed.reason) == ("invalid", "embargoed")


def test_a_story_that_was_under_embargo_is_replayed_from_the_embargos_end(tmp_path):
    (tmp_path / "a.xml").write_text(g2("<embargoed>2020-01-02T00:00:00Z</embargoed>").replace("2026", "2019"))
    (story,) = Inputs([tmp_path / "a.xml"], Settings())
    assert story.published_at == datetime(2020, 1, 2, tzinfo=UTC)


def test_nitf_alone(read):
    head = '<docdata management-status="embargoed"><doc-id id-string="n1"/><date.issue norm="20261020T080000+0200"/>'
    (story,) = read("a.xml", NITF.format(head=head + '<date.release norm="20261021T000000Z"/></docdata>'))
    times = {"published_at": "2026-10-20T06:00:00Z", "embargoed_until": "2026-10-21T00:00:00Z"}
    assert story == {"id": "n1", "headline": "Acme gains", "body": NITF_BODY} | times
    assert read("a.xml", NITF.format(head=head + "</docdata>"))[0].reason == "embargoed"


def test_rcv1(read):
    document = """<?xml version="1.0" encoding="iso-8859-1" ?>
<newsitem itemid="9" date="1997-01-31" xml:lang="en"><title>UK: Up</title><headline>Up</headline>
<text><p>Profit was £4.</p></text><metadata><codes class="bip:countries:1.0"><code code="UK"/></codes>
<codes class="bip:topics:1.0"><code code="C15"/></codes></metadata></newsitem>""".encode("latin-1")
    story = {"id": "9", "published_at": "1997-01-31T23:59:59.999999Z", "headline": "Up"}
    story |= {"body": "<p>Profit was £4.</p>", "source": "reuters", "language": "en", "topics": ["C15"]}
    assert read("9newsML.xml", document) == [story]
    assert read("joined.xml", document + b"\n" + document) == [story, story]


@pytest.mark.parametrize("document", [ATOM, ATOM + "<"], ids=["whole", "item by item"])
def test_atom(read, document):
    story, deleted = read("a.atom", document)
    assert story == {
        "id": "a",
        "published_at": "2026-10-20T07:00:00Z",
        "headline": "Up",
        "body": "<div><p>Sales rose.</p></div>",
        "source": "Wire",
        "language": "en",
        "topics": ["earn"],
    }
    assert deleted == {"id": "b", "status": "withdrawn", "published_at": "2026-10-20T08:00:00Z"}


def test_rss_passes_html_on_unless_a_broken_tag_would_hide_the_text(read):
    sound = "<item><description><![CDATA[<p>Acme <ACME.L> rose.</p>]]></description>"
    sound += "<pubDate>Tue, 20 Oct 2026 02:00:00 EDT</pubDate></item>"
    broken = '<item><description>Fell.</description><c:encoded>&lt;a href="x&gt;Fell far.</c:encoded></item>'
    first, second = read("a.rss", rss(sound, broken))
    assert (first["body"], first["published_at"]) == ("<p>Acme <ACME.L> rose.</p>", "2026-10-20T06:00:00Z")
    assert second["body"] == "Fell."


@pytest.mark.parametrize("broken", [item(2, "<p>"), item(2, "\x01"), item(2).removesuffix("</item>"), item(2)[6:]])
def test_a_broken_item_costs_only_itself(read, broken):
    first, letter, last = read("a.xml", rss(item(1), broken, item(3, "AT&T&nbsp;&amp;"), f"<!-- {item(4)} -->"))
    assert first == {"id": "1", "body": "Rose.", "source": "Wire", "language": "en"}
    assert (letter.reason, last["body"]) == ("undecodable", "AT&T&nbsp;&")


@pytest.mark.parametrize("lost", [16, 30])
def test_a_feed_cut_short_is_reported_once(read, lost):
    outcomes = read("a.xml", rss(item(1), item(2))[:-lost])
    assert [isinstance(outcome, DeadLetter) for outcome in outcomes] == [False] * (len(outcomes) - 1) + [True]


def test_a_feed_larger_than_any_record_is_streamed(read):
    *stories, letter = read(
        "a.xml", rss(*(item(number, "x" * 50_000) for number in range(50)), item(0, "x" * 3_000_000))
    )
    assert [story["id"] for story in stories] == [str(number) for number in range(50)]
    assert (letter.reason, letter.source[-8:]) == ("too_large", "a.xml:53")


def test_entities_are_never_expanded(read, send, tmp_path):
    (tmp_path / "outside").write_text('<!ENTITY e "outside text">')
    outside = (tmp_path / "outside").as_uri()
    laughs = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for declarations in (f'<!ENTITY e SYSTEM "{outside}">', '<!ENTITY e "x">', laughs + '<!ENTITY e "&e9;">'):
        document = f"<!DOCTYPE newsItem [{declarations}]>" + g2(content="<inlineData>&e;</inlineData>")
        for (refusal,) in (read("a.xml", document), send(document)):
            assert "declares XML entities" in refusal.detail
    document = f'<!DOCTYPE newsitem SYSTEM "{outside}"><newsitem><text><p>A &e; B</p></text></newsitem>'
    assert send(document)[0]["body"] == "<p>A &e; B</p>"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (g2(content="<a>" * 5000 + "</a>" * 5000), "depth"),
        ("<prices><item><title>x</title></item></prices>", "<prices> is not the root"),
        ("", "XML is broken"),
    ],
    ids=["deep", "foreign", "empty"],
)
def test_a_refusal_names_its_cause(read, document, cause):
    (letter,) = read("a.xml", document)
    assert cause in letter.detail


@given(
    st.lists(st.lists(st.sampled_from(["<item>", "</item>", "<!--", "-->", "&", "é", "x" * 3000]))),
    st.integers(1, 9000),
)
def test_items_are_found_wherever_chunks_end(texts, chunk_bytes):
    bodies = ["".join(text) + "." for text in texts]
    items = [item(n, f"<![CDATA[{body}]]>" if n % 2 else escape(body)) for n, body in enumerate(bodies)]
    content = rss(*items).encode()
    chunks = (content[start : start + chunk_bytes] for start in range(0, len(content), chunk_bytes))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xml_documents, "MAX_STORY_BYTES", 200)
        entries = list(xml_documents.read_document(chunks, Settings()))
    assert [(entry.line, entry.outcome.body) for entry in entries] == list(enumerate(bodies, 3))
