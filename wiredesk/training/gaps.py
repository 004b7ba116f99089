"""Chooses the sentences that pre-training hides: Zhang et al., "PEGASUS", 2020, section 3.1."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from .overlap import Grams, f1, grams_of, words_of

Way = Literal["ind-orig", "ind-uniq", "seq-orig", "seq-uniq"]
"""Independently or in sequence; counting words as they occur, or as a set."""


def choose_gaps(sentences: Sequence[str], share: float, way: Way) -> list[int]:
    """Those with the best ROUGE-1 against the rest. At least one, and never all."""
    count = min(max(1, round(len(sentences) * share)), len(sentences) - 1)
    grams = [grams_of(words_of(sentence), 1) for sentence in sentences]
    whole = sum(grams, Counter())

    def score(hidden: Grams) -> float:
        rest = whole - hidden
        return f1(Counter(set(hidden)), Counter(set(rest))) if way.endswith("uniq") else f1(hidden, rest)

    if way.startswith("ind"):
        return sorted(sorted(range(len(grams)), key=lambda index: -score(grams[index]))[:count])
    chosen: list[int] = []
    hidden: Grams = Counter()
    for _ in range(count):
        others = (index for index in range(len(grams)) if index not in chosen)
        chosen.append(max(others, key=lambda index: score(hidden + grams[index])))
        hidden.update(grams[chosen[-1]])
    return sorted(chosen)
