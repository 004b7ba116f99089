"""ROUGE over counted n-grams. Choosing sentences asks for it millions of times, too often for rouge-score's scorer."""

import itertools
import re
from collections import Counter
from collections.abc import Hashable, Sequence

Grams = Counter[Hashable]

_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def grams_of(words: Sequence[str], n: int) -> Grams:
    return Counter(words if n == 1 else itertools.pairwise(words))


def f1(one: Grams, other: Grams) -> float:
    shared = sum(min(one[gram], other[gram]) for gram in one.keys() & other.keys())
    return 2 * shared / (one.total() + other.total()) if shared else 0.0
