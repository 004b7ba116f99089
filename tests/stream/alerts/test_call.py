import asyncio
import json
import time
from email.utils import formatdate

import pytest
import standardwebhooks

from schemas.alerts import Alert
from stream.alerts.call import call, new_session
from stream.alerts.payloads import idempotency_key, slack_message
from stream.alerts.rules import Webhook
from stream.alerts.webhooks import backoff_seconds
from tests.support.alerts import SECRET, START, Endpoint

ALERT = Alert(
    rule="deals",
    kind="match",
    id="a",
    event_id="e",
    lane="live",
    run_id=None,
    published_at=START,
    emitted_at=START,
    tickers=["ACME.L"],
    headline="Acme bids £4.1 million",
    wire_headline=None,
    matched={},
)


def send(url):
    async def once():
        async with new_session() as session:
            return await call(session, Webhook.model_validate({"name": "w", "url": url, "secret": SECRET}), ALERT)

    return asyncio.run(once())


def test_the_standard_webhooks_library_accepts_the_signature():
    with Endpoint() as endpoint:
        assert send(endpoint.url) is None
    (made,) = endpoint.calls
    assert Alert.model_validate(standardwebhooks.Webhook(SECRET).verify(made.body, made.headers)) == ALERT


def test_the_idempotency_key_follows_the_alerts_identity():
    changes = {}, {"emitted_at": START.replace(year=2030)}, {"rule": "x"}, {"kind": "retraction"}, {"event_id": "x"}
    keys = [idempotency_key(ALERT.model_copy(update=change)) for change in changes]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 4


@pytest.mark.parametrize(
    ("status", "retry_after", "is_final", "seconds"),
    [
        (500, "", False, 0),
        (429, "7", False, 7),
        (503, "9" * 400, False, 3600),
        (408, "soon", False, 0),
        (404, "", True, 0),
    ],
)
def test_the_answer_says_whether_and_when_to_try_again(status, retry_after, is_final, seconds):
    with Endpoint(lambda _: (status, {"Retry-After": retry_after})) as endpoint:
        assert send(endpoint.url) == (f"HTTP {status}", is_final, seconds)


def test_retry_after_may_be_a_date():
    with Endpoint(lambda _: (503, {"Retry-After": formatdate(time.time() + 600, usegmt=True)})) as endpoint:
        assert 500 < send(endpoint.url).retry_after <= 600


def test_a_redirect_is_not_followed():
    with Endpoint() as other, Endpoint(lambda _: (307, {"Location": other.url})) as endpoint:
        assert send(endpoint.url) == ("HTTP 307", True, 0)
    assert not other.calls


def test_a_refused_connection_does_not_name_the_address():
    with Endpoint() as endpoint:
        pass
    assert send(endpoint.url) == ("ClientConnectorError", False, 0)


def test_waits_double_up_to_a_minute():
    for failures, least in {1: 0.5, 2: 1, 5: 8, 5000: 60}.items():
        assert least <= backoff_seconds(failures) <= 1.25 * least


def test_story_text_cannot_become_markup_a_link_or_a_mention():
    text = "<!channel> @here *AT&T* <https://x.example|bid> www.x.example 4.1%"
    message = json.loads(slack_message(ALERT.model_copy(update={"wire_headline": text, "id": text, "tickers": [text]})))
    objects = [message["blocks"][0]["text"], *message["blocks"][1]["elements"]]
    assert {one["type"] for one in objects} == {"plain_text"}
    assert message["mrkdwn"] is False
    for shown in [message["text"], *(one["text"] for one in objects)]:
        assert not any(mark in shown for mark in ("<", ">", "@here", "://", "x.example"))
    assert message["text"].replace("\u200b", "") == (
        "deals: &lt;!channel&gt; @here *AT&amp;T* &lt;https://x.example|bid&gt; www.x.example 4.1%"
    )


def test_a_long_headline_fits_slacks_limit():
    message = json.loads(slack_message(ALERT.model_copy(update={"wire_headline": "&" * 400 + " &&&&&&&&" * 100})))
    assert len(message["blocks"][0]["text"]["text"]) <= 3000
