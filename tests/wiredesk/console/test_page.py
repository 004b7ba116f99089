"""The page, in headless Chromium."""

import base64
import functools
import json
import os
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from schemas.records import Enriched
from tests.support.commands import wait_until, wiredesk
from tests.support.data import EXAMPLES, examples
from tests.support.stories import numbered
from tests.support.topics import produce
from tests.wiredesk.console.client import served
from tests.wiredesk.console.records import alert_for, enriched


@pytest.fixture
def desk(page, console):
    page.goto(console.url)
    expect(page.locator("#connection")).to_have_text("Connected")
    return page


def rows(page, filter_text=None):
    if filter_text is not None:
        page.get_by_label("Filter").fill(filter_text)
    return page.get_by_role("option")


def test_a_replay_arrives_and_can_be_filtered_and_read(desk, console):
    desk.get_by_role("button", name="Replay").click()
    expect(desk.get_by_text("Waiting for stories.")).to_be_visible()
    assert wiredesk("replay", EXAMPLES, *console.options).returncode == 0
    standing = [story for story in examples() if story["id"] != "zelmont-rumour"]
    expect(rows(desk).filter(has_not_text="withdrawn")).to_have_count(len(standing))
    expect(rows(desk, "hlvn.l")).to_have_text([re.compile("08:00:00.*correction"), re.compile("06:00:00.*superseded")])

    rows(desk).last.click()
    expect(desk.locator(".wire-headline")).to_have_text("Halvern lifts outlook")
    expect(desk.locator(".figures b")).to_have_text(["12%", "£4.1 million", "£210 million"])
    expect(desk.locator("#story mark")).to_have_count(3)
    desk.get_by_role("button", name="Open it").click()
    expect(desk.locator(".figures")).to_contain_text("4,700,000 GBP")

    expect(rows(desk, "zelmont").last).to_contain_text("withdrawn")
    desk.get_by_role("button", name="Live").click()
    expect(rows(desk, "hlvn.l")).to_have_count(0)


def test_markup_in_any_field_is_shown_as_text(desk, console, kafka):
    markup = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    # Written straight to the topic, because the agent would clean it.
    texts = dict.fromkeys(["headline", "wire_headline", "body", "source"], markup)
    lists = {name: [markup] for name in ("summary", "tickers", "topics")}
    record = Enriched(**enriched(id=markup, headline="X").model_dump() | texts | lists)
    produce(kafka.address, f"{console.prefix}.enriched", [("k", record.to_json())])
    produce(kafka.address, f"{console.prefix}.alerts", [("k", alert_for(record, rule=markup).to_json())])
    produce(kafka.address, f"{console.prefix}.raw", [("k", f"{{{markup} ü")])

    expect(rows(desk, "<script>").locator(".headline")).to_have_text(markup)
    rows(desk).click()
    for part in ("h2", ".wire-headline", "mark", ".tickers", ".alert"):
        expect(desk.locator(f"#story {part}")).to_have_text(markup)
    desk.get_by_role("button", name="Dead letters 1").click()
    expect(desk.locator(".letter pre")).to_have_text(f"{{{markup} ü")
    assert (desk.locator("main :is(script, img)").count(), desk.evaluate("window.ran")) == (0, None)


def test_highlights_are_right_after_astral_characters(desk, console):
    sentences = ["Shares of 𠮷野家 rose 5% 🚀 on Monday.", "The 🍜 chain opened 12 shops.", "Sales 📈 hit a record."]
    body = " ".join([*sentences, "It named no forecast."])
    console.post({"id": "astral", "headline": "Noodles", "body": body})
    rows(desk, "astral").click()
    expect(desk.locator("#story mark")).to_have_text(sentences)
    expect(desk.locator(".body")).to_have_text(body)


def test_a_rewritten_summary_is_shown_beside_its_sources(desk, console, kafka):
    sources = ["We earned $1 a share.", "We sold $9 million."]
    record = enriched(id="call", headline="Call", body=" ".join(["Hello.", *reversed(sources)]))
    record = record.model_copy(update={"summary": ["EPS $1."], "rewritten": True, "rewritten_from": sources})
    produce(kafka.address, f"{console.prefix}.enriched", [("k", record.to_json())])
    rows(desk, "call").click()
    expect(desk.locator("#story section", has_text="Summary, rewritten")).to_contain_text("EPS $1.")
    expect(desk.locator("#story mark")).to_have_text(sources[::-1])


def test_a_withdrawal_takes_the_text_off_a_paused_tape_and_out_of_the_detail(desk, console):
    console.post({"id": "rumour", "headline": "Secret talks", "body": "Acme is in secret talks for $5 million."})
    rows(desk, "rumour").click()
    desk.get_by_role("button", name="Pause").click()
    expect(desk.locator("#story")).to_contain_text("secret talks")
    console.post({"id": "rumour", "status": "withdrawn"})
    expect(desk.locator("#story")).to_contain_text("withdrawn")
    assert not re.search(r"(?i)secret|\$5", desk.content())
    expect(rows(desk, "secret")).to_have_count(0)


def test_the_keyboard_filters_pauses_and_moves(desk, console):
    def post(number):
        console.post({"id": "keys", "headline": f"KEYED {number}"})

    for number in (1, 2):
        post(number)
    desk.keyboard.type("/keyed")
    expect(rows(desk)).to_have_count(2)
    for key in ("Enter", "ArrowDown", "Space"):
        desk.keyboard.press(key)
    expect(desk.locator("#story h2")).to_have_text("KEYED 1")
    post(3)
    expect(desk.locator("#waiting")).to_have_text("↑ 1 new story")
    expect(rows(desk)).to_have_count(2)
    for key in ("Space", "Escape"):
        desk.keyboard.press(key)
    expect(rows(desk).locator(".headline")).to_have_text(["KEYED 3", "KEYED 2", "KEYED 1"])
    expect(desk.locator("#story")).to_be_hidden()


def test_an_alert_marks_its_story_until_it_is_retracted(desk, console, kafka):
    console.post([numbered(1), numbered(2)])
    desk.get_by_role("button", name="Alerts").click()
    for kind, mark in [("match", ".alert"), ("retraction", ".retracted")]:
        alert = alert_for(enriched(**numbered(2)), kind=kind)
        produce(kafka.address, f"{console.prefix}.alerts", [("k", alert.to_json())])
        expect(rows(desk, "story-").locator(mark)).to_have_text("deals")
    rows(desk).click()
    expect(desk.locator(".facts")).to_contain_text("story-2")


def test_a_filtered_story_outlasts_a_flood_and_the_page_stays_small(desk, console, kafka):
    console.post({"id": "needle", "headline": "NEEDLE"})
    expect(rows(desk, "needle")).to_have_count(1)
    record = enriched(id="hay", headline="HAY")
    flood = [record.model_copy(update={"id": f"hay-{number}"}) for number in range(6000)]
    flood.append(enriched(id="last", headline="LAST NEEDLE"))
    produce(kafka.address, f"{console.prefix}.enriched", [("k", one.to_json()) for one in flood])
    expect(rows(desk).locator(".headline")).to_have_text(["LAST NEEDLE", "NEEDLE"])
    expect(rows(desk, "hay-5999")).to_have_count(1)
    expect(rows(desk, "hay-0")).to_have_count(0)
    assert 10 < rows(desk, "").count() < 60


def test_a_skip_is_announced_and_clears_what_may_have_been_withdrawn(page, console):
    def story(name):
        record = enriched(id=name, headline=name)
        return "story", {"standing": [record.event_id], "record": record.model_dump(mode="json")}

    skips = [("skipped", {"count": 600, "withdrawals_lost": lost}) for lost in (True, False)]
    events = [story("BEFORE"), skips[0], story("BETWEEN"), skips[1], story("AFTER")]
    stream = "".join(f"event: {kind}\ndata: {json.dumps(data)}\n\n" for kind, data in events)
    bodies = iter([stream])
    page.route("**/events?*", lambda route: route.fulfill(body=next(bodies, "")))
    page.goto(console.url)
    expect(page.locator("#notice")).to_contain_text("1,200 records were skipped")
    expect(rows(page).locator(".headline")).to_have_text(["AFTER", "BETWEEN"])


def test_a_narrow_window_shows_the_story_over_the_tape(desk, console):
    desk.set_viewport_size({"width": 360, "height": 700})
    console.post({"id": "narrow", "headline": "Wide " * 40, "body": "W" * 300, "tickers": list("ABCDEFG")})
    rows(desk, "narrow").click()
    assert desk.locator("#detail").bounding_box()["width"] == 360
    assert desk.evaluate("[document.body, detail].map((pane) => pane.scrollWidth)") == [360, 360]
    desk.get_by_label("Close the story").click()
    expect(desk.locator("#detail")).to_be_hidden()


def test_the_page_of_another_site_can_neither_post_nor_read(page, console, tmp_path):
    attempts = """async (url) => {
        const body = JSON.stringify({id: "forged", headline: "FORGED"});
        const json = {"Content-Type": "application/json"};
        const results = await Promise.allSettled([
            fetch(url + "stories", {method: "POST", body, mode: "no-cors"}).then((reply) => reply.json()),
            fetch(url + "stories", {method: "POST", body, headers: json}),
            fetch(url + "stats"),
        ]);
        return results.map(({status}) => status);
    }"""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        assert page.evaluate(attempts, console.url) == ["rejected"] * 3
        site.shutdown()
    console.post({"id": "forged", "headline": "GENUINE"})
    flashes = wait_until(lambda: console.get("/stories/forged").json.get("flashes"))
    assert [flash["headline"] for flash in flashes] == ["GENUINE"]


def test_the_page_asks_for_the_token_and_shows_when_the_console_is_gone(page, console):
    token, addresses = base64.b64encode(os.urandom(18)).decode(), []
    page.on("request", lambda request: addresses.append(request.url))
    with served("console", *console.options, env=os.environ | {"WIREDESK_TOKEN": token}) as guarded:
        page.goto(guarded.url)
        for attempt, note in [("a-wrong-token", "until you close this tab"), (token, "was refused")]:
            expect(page.get_by_role("dialog")).to_contain_text(note)
            page.get_by_label("Token", exact=True).fill(attempt)
            page.keyboard.press("Enter")
        console.post({"id": "private", "headline": "BEHIND THE TOKEN"})
        expect(rows(page, "behind")).to_have_count(1)
    expect(page.locator("#connection")).to_have_text("Disconnected, retrying")
    assert all(address.startswith(guarded.url) and token not in address for address in addresses)
