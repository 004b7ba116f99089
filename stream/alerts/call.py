"""One call of a webhook. Nothing that it returns or raises holds the address or the secret."""

import contextlib
import time
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from typing import NamedTuple

import aiohttp

from schemas.alerts import Alert

from .payloads import idempotency_key, signed_headers, slack_message
from .rules import Webhook, key_in, url_in

TIMEOUT_SECONDS = 10
_LONGEST_RETRY_AFTER = 3600
_WORTH_RETRYING = HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS


class Failure(NamedTuple):
    cause: str
    is_final: bool = False
    retry_after: float = 0


def new_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS), cookie_jar=aiohttp.DummyCookieJar())


async def call(session: aiohttp.ClientSession, webhook: Webhook, alert: Alert) -> Failure | None:
    body = slack_message(alert) if webhook.format == "slack" else alert.to_json()
    key = key_in(webhook.secret) if webhook.secret else None
    headers = signed_headers(idempotency_key(alert), body, key, time.time())
    try:
        async with session.post(url_in(webhook.url), data=body, headers=headers, allow_redirects=False) as response:
            status, wait = response.status, _seconds(response.headers.get("Retry-After", ""))
    except Exception as error:  # Its message would name the address.
        return Failure(type(error).__name__)
    if 200 <= status < 300:
        return None
    return Failure(f"HTTP {status}", status < 500 and status not in _WORTH_RETRYING, wait)


def _seconds(retry_after: str) -> float:
    """It is a number of seconds, or a date."""
    seconds = 0.0
    with contextlib.suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - time.time() if date else int(retry_after)
    return max(0, min(seconds, _LONGEST_RETRY_AFTER))
