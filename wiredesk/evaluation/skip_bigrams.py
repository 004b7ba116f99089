"""ROUGE-SU4, which rouge-score lacks: Lin, "ROUGE", 2004, section 5."""

from collections import Counter
from collections.abc import Sequence

_MOST_SKIPPED = 4


def rouge_su4(reference: Sequence[str], output: Sequence[str]) -> float:
    """F1 over single words, and over ordered pairs with at most four words between them."""
    wanted, given = _units(reference), _units(output)
    shared = (wanted & given).total()
    return 2 * shared / (wanted.total() + given.total()) if shared else 0.0


def _units(words: Sequence[str]) -> Counter[tuple[str, ...]]:
    units: Counter[tuple[str, ...]] = Counter(zip(words, strict=True))
    for distance in range(1, _MOST_SKIPPED + 2):
        units.update(zip(words, words[distance:], strict=False))
    return units
