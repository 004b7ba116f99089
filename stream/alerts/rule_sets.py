"""Indexes that answer with a set of rules: an integer, whose bit n stands for rule n.

Intersecting two such sets takes well under a microsecond, however many rules are in them.
"""

import bisect
import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

_MOST_SETS_KEPT = 20_000


def set_of(numbers: Iterable[int]) -> int:
    return functools.reduce(operator.or_, (1 << number for number in numbers), 0)


def members(rules: int) -> list[int]:
    return list(_downwards(rules))[::-1]


def _downwards(rules: int) -> Iterator[int]:
    while rules:
        yield (highest := rules.bit_length() - 1)
        rules ^= 1 << highest


class Lists(Generic[K]):
    """The rules that list any of some values."""

    def __init__(self, lists: Iterable[tuple[int, Iterable[K]]]) -> None:
        self.entries: defaultdict[K, list[int]] = defaultdict(list)
        for number, values in lists:
            for value in values:
                self.entries[value].append(number)
        entries = self.entries
        self.users = set_of(set(itertools.chain.from_iterable(entries.values())))
        # A set for every entry would take memory in proportion to entries times rules.
        self._set_for = functools.lru_cache(_MOST_SETS_KEPT)(lambda value: set_of(entries[value]))

    def having(self, values: Iterable[K]) -> int:
        rules = 0
        for value in values:
            if value in self.entries:
                rules |= self._set_for(value)
        return rules


class Limits:
    """The rules whose limit a value keeps to."""

    def __init__(self, limits: Iterable[tuple[int, float]]) -> None:
        by_limit = Lists((number, [-limit]) for number, limit in limits).entries
        self._negated = sorted(by_limit)
        self._sets = list(
            itertools.accumulate((set_of(by_limit[one]) for one in self._negated), operator.or_, initial=0)
        )
        self.users = self._sets[-1]

    def above(self, value: float) -> int:
        return self._sets[bisect.bisect_left(self._negated, -value)]

    def at_least(self, value: float) -> int:
        return self._sets[bisect.bisect_right(self._negated, -value)]
