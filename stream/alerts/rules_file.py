"""Reads a rules file, and names the line of its first fault."""

import difflib
import re
import tomllib
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from schemas.settings import Settings
from stream.symbols import parse_symbols
from stream.watched import BadLine, load

from .rules import Rule, RulesFile, Threshold, Webhook, key_in, url_in

_Place = Sequence[str | int]

_SYNTAX_ERROR = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
_TABLE_HEADER = re.compile(r"""\s*\[\[\s*["']?(rule|webhook)["']?\s*\]\]""")
_STRING_OR_COMMENT = re.compile(r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+')(\s*=)?|#.*""")
_TABLES: dict[str, type[BaseModel]] = {"rule": Rule, "webhook": Webhook, "figures": Threshold}


def check_files(settings: Settings) -> None:
    """Before any process starts, so that a broken file gives one line."""
    if settings.rules:
        load(settings.rules, parse_webhooks)
    if settings.symbols:
        load(settings.symbols, parse_symbols)


def parse_rules(text: str) -> RulesFile:
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        fault, line = found.groups() if (found := _SYNTAX_ERROR.fullmatch(str(error))) else (str(error), 1)
        raise BadLine(int(line or text.rstrip().count("\n") + 1), f"this is not TOML: {fault}") from None
    if not tables:
        raise BadLine(1, "there is no [[rule]]: to have none, write rule = []")
    try:
        rules = RulesFile.model_validate(tables)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing.
        first = min(error.errors(include_input=False), key=lambda fault: fault["type"] != "extra_forbidden")
        raise BadLine(_line_of(first["loc"], text), _describe(first)) from None
    _check_names(rules, text)
    return rules


def parse_webhooks(text: str) -> dict[str, Webhook]:
    """Unlike `parse_rules`, it needs the variables that hold addresses and secrets."""
    webhooks = parse_rules(text).webhook
    for number, webhook in enumerate(webhooks):
        for key, setting, read in ("url", webhook.url, url_in), ("secret", webhook.secret, key_in):
            try:
                if setting:
                    read(setting)
            except ValueError as error:
                raise BadLine(_line_of(("webhook", number, key), text), f"{key}: {error}") from None
    return {webhook.name: webhook for webhook in webhooks}


def _check_names(rules: RulesFile, text: str) -> None:
    for kind, tables in ("rule", rules.rule), ("webhook", rules.webhook):
        first: dict[str, int] = {}
        for number, name in enumerate(table.name for table in tables):
            if first.setdefault(name, number) != number:
                raise BadLine(_line_of((kind, number, "name"), text), f"another {kind} is named {name!r}")
    known = {webhook.name for webhook in rules.webhook}
    for number, rule in enumerate(rules.rule):
        if not known.issuperset(rule.webhooks):  # The entry is not shown: it may be an address.
            raise BadLine(_line_of(("rule", number, "webhooks"), text), "webhooks: each must be a [[webhook]]'s name")


def _describe(fault: ErrorDetails) -> str:
    *parents, key = [part for part in fault["loc"] if isinstance(part, str)]
    if fault["type"] == "extra_forbidden":
        keys = list((_TABLES[parents[-1]] if parents else RulesFile).model_fields)
        likely = difflib.get_close_matches(key.lower(), keys, 1)
        return f"unknown key {key!r}: " + (f"did you mean {likely[0]}?" if likely else f"use {', '.join(keys)}")
    if fault["type"] == "missing":
        return f"{key} is missing"
    if fault["type"] in ("list_type", "model_type") and not parents:
        return f"start each {key} with [[{key}]]"
    return f"{key}: {fault['msg'].removeprefix('Value error, ')}"


def _line_of(place: _Place, text: str) -> int:
    """tomllib keeps no positions. This finds the table by counting headers, and then each key after the one before."""
    lines = text.split("\n")
    start, end = 0, len(lines)
    headers = [(number, found[1]) for number, line in enumerate(lines) if (found := _TABLE_HEADER.match(line))]
    own = [number for number, kind in headers if kind == place[0]]
    if len(place) > 1 and isinstance(place[1], int) and place[1] < len(own):
        start, place = own[place[1]], place[2:]
        end = next((number for number, _ in headers if number > start), end)
    for key in (part for part in place if isinstance(part, str)):
        pattern = re.compile(rf"""(?<![\w-]){re.escape(key)}["']?\s*[=.\]]""")
        start = next((number for number in range(start, end) if pattern.search(_keys_in(lines[number]))), start)
    return start + 1


def _keys_in(line: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[1] else "", line)
