"""Finds the rules that a record satisfies. Each condition is asked once, for all the rules together."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import NamedTuple, get_args

from schemas.records import Enriched, Figure
from stream.text.phrases import Phrase, Phrases, phrase_of, tokens_of

from .rule_sets import Limits, Lists, members, set_of
from .rules import Rule, Scope, Threshold, counts_as
from .rules_file import parse_rules

_LABELS = "tickers", "topics", "source"


class Match(NamedTuple):
    rule: Rule
    matched: dict[str, list[str]]


class Reading:
    """A record, with its text split only when a rule needs it, and only once."""

    def __init__(self, record: Enriched) -> None:
        self.record = record
        source = [record.source] if record.source else []
        self.labels = {
            name: {label.casefold(): label for label in labels}
            for name, labels in zip(_LABELS, (record.tickers, record.topics, source), strict=True)
        }
        self.phrases: dict[Scope, set[Phrase]] = {}
        self._tokens: dict[Scope, list[str]] = {}

    def tokens(self, scope: Scope) -> list[str]:
        if scope not in self._tokens:
            headline = self.record.wire_headline or ""
            if scope == "text":
                text = f"{headline}\n{self.record.body or ''}"
            else:
                text = (
                    "\n".join(self.record.own_sentences()) if scope == "summary" and self.record.summary else headline
                )
            self._tokens[scope] = tokens_of(text.casefold())
        return self._tokens[scope]


class Matcher:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules, numbered = rules, list(enumerate(rules))
        self._numbers = {rule.name: number for number, rule in numbered}
        self._labels = {
            name: Lists((number, map(str.casefold, getattr(rule, name))) for number, rule in numbered)
            for name in _LABELS
        }
        self._urgency = Limits((number, rule.urgency) for number, rule in numbered if rule.urgency)
        self._age = Limits((n, rule.max_age.total_seconds()) for n, rule in numbered if rule.max_age is not None)
        self._figures = _Thresholds(numbered)
        self._words = [_Words(scope, numbered) for scope in get_args(Scope)]
        self._keywords = {number: spelt for words in self._words for number, spelt in words.spellings.items()}
        self._all = (1 << len(rules)) - 1

    @classmethod
    def parse(cls, text: str) -> "Matcher":
        return cls(parse_rules(text).rule)

    def match(self, reading: Reading, age: timedelta) -> list[Match]:
        """In the order of the file."""
        rules = _narrow(self._all, self._urgency.users, self._urgency.at_least(reading.record.urgency or math.inf))
        rules = _narrow(rules, self._age.users, self._age.at_least(age.total_seconds()))
        return [self._explain(number, reading) for number in members(self._by_content(rules, reading))]

    def refuted(self, reading: Reading, names: Iterable[str]) -> set[str]:
        """Those of these rules that the content fails. Being late or less urgent makes no story untrue."""
        asked = set_of([self._numbers[name] for name in names if name in self._numbers])
        return {self.rules[number].name for number in members(asked ^ self._by_content(asked, reading))}

    def _by_content(self, rules: int, reading: Reading) -> int:
        for name, lists in self._labels.items():
            rules = lists.narrow(rules, reading.labels[name])
        if rules & self._figures.users:
            rules = _narrow(rules, self._figures.users, self._figures.met_by(reading.record.figures))
        for words in self._words:
            if rules & words.users:
                found = reading.phrases[words.scope] = words.phrases.among(reading.tokens(words.scope))
                rules = words.wanted.narrow(words.wanted_with_ticker.narrow(rules, found), found)
                rules ^= words.unwanted.having(rules, found)
        return rules

    def _explain(self, number: int, reading: Reading) -> Match:
        rule, record, matched = self.rules[number], reading.record, {}
        for name, labels in reading.labels.items():
            if listed := self._labels[name].own.get(number):
                matched[name] = [label for key, label in labels.items() if key in listed]
        if rule.keywords:
            spellings = self._keywords[number]
            matched["keywords"] = sorted(spellings[phrase] for phrase in spellings.keys() & reading.phrases[rule.scope])
        if rule.urgency:
            matched["urgency"] = [str(record.urgency)]
        if rule.figures:
            matched["figures"] = [
                figure.text
                for figure in record.figures
                if any(threshold.admits(figure.value, figure.unit) for threshold in rule.figures)
            ]
        return Match(rule, matched)


def _narrow(rules: int, with_condition: int, satisfied: int) -> int:
    return rules ^ (rules & (with_condition ^ satisfied))


class _Words:
    def __init__(self, scope: Scope, rules: list[tuple[int, Rule]]) -> None:
        own, phrase = [(number, rule) for number, rule in rules if rule.scope == scope], functools.cache(phrase_of)
        self.scope = scope
        self.spellings = {number: {phrase(words): words for words in rule.keywords} for number, rule in own}
        # Kept apart, since the tickers leave few of them to be asked about.
        self.wanted_with_ticker = Lists((number, self.spellings[number]) for number, rule in own if rule.tickers)
        self.wanted = Lists((number, self.spellings[number]) for number, rule in own if not rule.tickers)
        self.unwanted = Lists((number, map(phrase, rule.exclude)) for number, rule in own)
        self.phrases = Phrases([*self.wanted_with_ticker.entries, *self.wanted.entries, *self.unwanted.entries])
        self.users = self.wanted_with_ticker.users | self.wanted.users | self.unwanted.users


class _Thresholds:
    """A rule's nth threshold is indexed with the other rules' nth, so that both its bounds meet the same figure."""

    def __init__(self, rules: list[tuple[int, Rule]]) -> None:
        groups: defaultdict[tuple[str | None, int], list[tuple[int, Threshold]]] = defaultdict(list)
        for number, rule in rules:
            for place, threshold in enumerate(rule.figures):
                groups[threshold.unit, place].append((number, threshold))
        bounds = [
            (unit, Limits((n, -one.above[0]) for n, one in group), Limits((n, one.below[0]) for n, one in group))
            for (unit, _), group in groups.items()
        ]
        self._bounds_for = functools.lru_cache(256)(
            lambda unit: [(floors, ceilings) for wanted, floors, ceilings in bounds if counts_as(wanted, unit)]
        )
        self.users = set_of([number for number, rule in rules if rule.figures])

    def met_by(self, figures: list[Figure]) -> int:
        rules = 0
        for figure in figures:
            if math.isfinite(figure.value):
                for negated_floors, ceilings in self._bounds_for(figure.unit):
                    rules |= negated_floors.above(-figure.value) & ceilings.above(figure.value)
        return rules
