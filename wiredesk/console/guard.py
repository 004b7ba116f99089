"""Decides who may ask, and keeps other sites' pages out."""

import hmac
import ipaddress

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pydantic import SecretStr

from .contract import Problem
from .web import Refusal, answer

PUBLIC = "public"
"""The start of the name of each route that holds no data, so that the page can load and ask for the token."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Server": "wiredesk",
}
_HEADERS_BY_STATUS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def is_loopback(host: str) -> bool:
    """By its spelling alone: what a name resolves to is up to whoever owns the name."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def guard(token: SecretStr | None) -> Middleware:
    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if not token:
                _require_own_address(request)
            if not (request.match_info.route.name or "").startswith(PUBLIC):
                _require_own_page(request)
                if token:
                    _require_token(request, token)
            return await handler(request)
        except Refusal as refusal:
            response = answer(Problem(error=str(refusal)), refusal.status)
            response.headers.update(_HEADERS_BY_STATUS.get(refusal.status, {}))
        except web.HTTPClientError as error:
            response = answer(Problem(error=f"{error.reason.lower()}: see /openapi.json"), error.status)
            response.headers.update({"Allow": error.headers["Allow"]} if "Allow" in error.headers else {})
        return response

    return admit


async def add_safety_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _require_own_address(request: web.Request) -> None:
    """After DNS rebinding, another site's page counts as ours to the browser. Only its Host tells."""
    try:
        host = request.url.host or ""
    except ValueError:
        host = ""
    if not is_loopback(host):
        raise Refusal(403, "without a token, the console answers only as localhost or a loopback address")
    if request.headers.get("Origin") not in (None, f"http://{request.host}"):
        raise Refusal(403, "another site's page may not use the console")


def _require_own_page(request: web.Request) -> None:
    if request.headers.get("Sec-Fetch-Site") not in (None, "none", "same-origin"):
        raise Refusal(403, "another site's page may not use the console")


def _require_token(request: web.Request, token: SecretStr) -> None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode(errors="replace"), token.get_secret_value().encode())
    if not (matches and scheme.lower() == "bearer"):
        raise Refusal(401, "send the console's token as Authorization: Bearer TOKEN")
