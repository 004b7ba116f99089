"""What a rules file may say."""

import base64
import contextlib
import math
import os
import re
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    SecretStr,
    StringConstraints,
    field_validator,
    model_validator,
)

from stream.text import units
from stream.text.figures import find_figures
from stream.text.phrases import phrase_of

MOST_RULES = 50_000
MOST_WEBHOOKS = 50
MOST_THRESHOLDS = 10

Scope = Literal["text", "headline", "summary"]

UNITS = units.MONEY | {*units.RATES.values(), *units.MEASURES.values()}
_CONDITIONS = "tickers", "keywords", "exclude", "topics", "source", "urgency", "max_age", "figures"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_SHORTEST_KEY = 24


def _duration(value: Any) -> timedelta:
    if not (written := isinstance(value, str) and re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhd])", value)):
        raise ValueError('write a length of time as "90s", "15m", "2h" or "1d"')
    return timedelta(seconds=float(written[1]) * _SECONDS[written[2]])


def _check_words(text: str) -> str:
    if not phrase_of(text):
        raise ValueError("it holds no word")
    if "*" in text:
        raise ValueError("there are no wildcards: list each form of the word")
    return text


def _amount(value: Any) -> tuple[float, str | None]:
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300:
        return float(value), None
    text = value.strip() if isinstance(value, str) else ""
    for mention in find_figures(text, 1):
        if mention.end - mention.start == len(text) and mention.kind in ("amount", "date"):
            return mention.value, mention.unit
    raise ValueError('write one amount, such as 1e9, "$1 billion" or "5%"')


Duration = Annotated[timedelta, BeforeValidator(_duration)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=256)]
Texts = Annotated[list[Text], Field(min_length=1)]
Words = Annotated[list[Annotated[Text, AfterValidator(_check_words)]], Field(min_length=1)]
Amount = Annotated[tuple[float, str | None], BeforeValidator(_amount)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, hide_input_in_errors=True)


class Threshold(_Table):
    """One figure must lie between the bounds."""

    above: Amount = (-math.inf, None)
    below: Amount = (math.inf, None)
    unit: str | None = None

    @model_validator(mode="after")
    def _settle_unit(self) -> Self:
        if not self.model_fields_set & {"above", "below"}:
            raise ValueError("give above, below or both")
        if self.above[0] >= self.below[0]:
            raise ValueError("no figure can be both above the one and below the other")
        if len(named := {self.above[1], self.below[1], self.unit} - {None}) > 1:
            raise ValueError("it names two units")
        self.unit = next(iter(named), None)
        if self.unit is not None and self.unit not in UNITS:
            raise ValueError(f"no figure has the unit {self.unit!r}: use $, a code such as EUR, %, bp or a measure")
        return self

    def admits(self, value: float, unit: str | None) -> bool:
        return self.above[0] < value < self.below[0] and counts_as(self.unit, unit)


def counts_as(wanted: str | None, unit: str | None) -> bool:
    return wanted is None or units.unit_agrees(wanted, unit)


class Rule(_Table):
    name: Text
    tickers: Texts = Field(default_factory=list)
    keywords: Words = Field(default_factory=list)
    exclude: Words = Field(default_factory=list)
    scope: Scope = "text"
    topics: Texts = Field(default_factory=list)
    source: Texts = Field(default_factory=list)
    urgency: int | None = Field(None, ge=1, le=9)
    max_age: Duration | None = None
    figures: list[Threshold] = Field(default_factory=list, min_length=1, max_length=MOST_THRESHOLDS)
    window: Duration = timedelta(hours=1)
    webhooks: list[str] = Field(default_factory=list, max_length=MOST_WEBHOOKS)

    @field_validator("source", "figures", mode="before")
    @classmethod
    def _accept_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | dict) else value

    @model_validator(mode="after")
    def _require_condition(self) -> Self:
        if self.model_fields_set.isdisjoint(_CONDITIONS):
            raise ValueError(f"it would match every story: give one of {', '.join(_CONDITIONS)}")
        return self


class Webhook(_Table):
    """`url` and `secret` may each be "env:NAME". Only whoever sends needs the variable."""

    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    url: SecretStr
    secret: SecretStr | None = None
    format: Literal["json", "slack"] = "json"
    retry_for: Duration = timedelta(minutes=15)

    @field_validator("url", "secret")
    @classmethod
    def _check_literal(cls, value: SecretStr, field: Any) -> SecretStr:
        if not value.get_secret_value().startswith("env:"):
            (url_in if field.field_name == "url" else key_in)(value)
        return value

    @model_validator(mode="after")
    def _require_secret(self) -> Self:
        if self.format == "json" and not self.secret:
            raise ValueError("it needs a secret to sign with")
        return self


class RulesFile(_Table):
    version: Literal[1] = 1
    rule: list[Rule] = Field(max_length=MOST_RULES)
    webhook: list[Webhook] = Field(default_factory=list, max_length=MOST_WEBHOOKS)


def url_in(setting: SecretStr) -> str:
    url = _revealed(setting)
    with contextlib.suppress(ValueError):
        return str(HttpUrl(url))
    raise ValueError("it is no http:// or https:// address")


def key_in(setting: SecretStr) -> bytes:
    secret = _revealed(setting)
    with contextlib.suppress(ValueError):
        if len(key := base64.b64decode(secret.removeprefix("whsec_"), validate=True)) >= _SHORTEST_KEY:
            return key
    raise ValueError("make one with: echo whsec_$(openssl rand -base64 32)")


def _revealed(setting: SecretStr) -> str:
    text = setting.get_secret_value()
    if not text.startswith("env:"):
        return text
    if not (value := os.environ.get(text.removeprefix("env:"), "").strip()):
        raise ValueError("the variable that it names is not set")
    return value
