"""Indexes that answer with a set of rules: an integer, whose bit n stands for rule n.

Intersecting two such sets takes well under a microsecond, however many rules are in them.
"""

import bisect
import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

_MOST_SETS_KEPT = 20_000


def set_of(numbers: Collection[int]) -> int:
    bits = bytearray(max(numbers, default=0) // 8 + 1)
    for number in numbers:
        bits[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(bits, "little")


def members(rules: int) -> list[int]:
    return list(_downwards(rules))[::-1]


def _downwards(rules: int) -> Iterator[int]:
    while rules:
        yield (highest := rules.bit_length() - 1)
        rules ^= 1 << highest


class Lists(Generic[K]):
    """Rules that each list some values."""

    def __init__(self, lists: Iterable[tuple[int, Iterable[K]]]) -> None:
        self.own = {number: own for number, values in lists if (own := frozenset(values))}
        self.entries = entries = _by_value(self.own.items())
        self.users = set_of(self.own)
        # A set for every entry would take memory in proportion to entries times rules.
        self._set_for = functools.lru_cache(_MOST_SETS_KEPT)(lambda value: set_of(entries[value]))

    def having(self, rules: int, values: Collection[K]) -> int:
        """Those of the rules that list any of the values, found from whichever are fewer."""
        if (rules := rules & self.users).bit_count() <= len(values):
            return sum(1 << number for number in _downwards(rules) if not self.own[number].isdisjoint(values))
        return rules & functools.reduce(operator.or_, map(self._set_for, filter(self.entries.__contains__, values)), 0)

    def narrow(self, rules: int, values: Collection[K]) -> int:
        """Without those that have a list, and none of the values in it."""
        return rules ^ asked ^ self.having(asked, values) if (asked := rules & self.users) else rules


def _by_value(lists: Iterable[tuple[int, Iterable[K]]]) -> dict[K, list[int]]:
    numbers: defaultdict[K, list[int]] = defaultdict(list)
    for number, values in lists:
        for value in values:
            numbers[value].append(number)
    return numbers


class Limits:
    """The rules whose limit a value keeps to."""

    def __init__(self, limits: Iterable[tuple[int, float]]) -> None:
        by_limit = _by_value((number, [-limit]) for number, limit in limits)
        self._negated = sorted(by_limit)
        self._sets = list(
            itertools.accumulate((set_of(by_limit[one]) for one in self._negated), operator.or_, initial=0)
        )
        self.users = self._sets[-1]

    def above(self, value: float) -> int:
        return self._sets[bisect.bisect_left(self._negated, -value)]

    def at_least(self, value: float) -> int:
        return self._sets[bisect.bisect_right(self._negated, -value)]
