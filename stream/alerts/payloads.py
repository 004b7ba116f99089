"""What a webhook is sent: the alert or a Slack message, signed as Standard Webhooks says."""

import base64
import hashlib
import hmac
import html
import json
import re

from schemas.alerts import Alert
from stream.text.cleaning import clean_line

_LONGEST_LINE = 500  # Escaping may make it five times as long, and Slack takes 3,000.
# Slack's look-alikes find mentions and addresses even in plain text. A zero-width space hides them.
_LINKABLE = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=\w\.)(?=[^\W\d]{2})")


def idempotency_key(alert: Alert) -> str:
    return "msg_" + hashlib.sha256(json.dumps(alert.identity).encode()).hexdigest()[:32]


def signed_headers(message_id: str, body: bytes, key: bytes | None, now: float) -> dict[str, str]:
    headers = {
        "content-type": "application/json",
        "user-agent": "wiredesk",
        "idempotency-key": message_id,
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now)),
    }
    if key:
        signature = hmac.digest(key, f"{message_id}.{int(now)}.".encode() + body, "sha256")
        headers["webhook-signature"] = "v1," + base64.b64encode(signature).decode()
    return headers


def slack_message(alert: Alert) -> bytes:
    headline = alert.wire_headline or alert.headline
    if alert.kind == "retraction":
        title = f"RETRACTED, {alert.rule}: the story was {alert.reason}" + (f" to: {headline}" if headline else "")
    else:
        title = f"{alert.rule}: {headline}"
    details = [
        " ".join(alert.tickers),
        ", ".join(alert.matched.get("keywords", []) + alert.matched.get("figures", [])),
        "near-copy of an earlier alert" if alert.duplicate_of else "",
        f"{alert.published_at:%Y-%m-%d %H:%M:%S %Z}" if alert.published_at else "",
        f"story {alert.id}",
    ]
    blocks = [
        {"type": "section", "text": _plain_text(title)},
        {"type": "context", "elements": [_plain_text(detail) for detail in details if detail.strip()]},
    ]
    inert = {"mrkdwn": False, "link_names": False, "unfurl_links": False, "unfurl_media": False}
    return json.dumps({"text": _escaped(title), "blocks": blocks, **inert}).encode()


def _plain_text(text: str) -> dict[str, object]:
    return {"type": "plain_text", "text": _escaped(text), "emoji": False}


def _escaped(text: str) -> str:
    line = clean_line(text)
    if len(line) > _LONGEST_LINE:  # Between words, since a figure that is cut short is a wrong one.
        line = line[:_LONGEST_LINE].rsplit(" ", 3)[0] + " …"
    return html.escape(_LINKABLE.sub("\u200b", line), quote=False)
