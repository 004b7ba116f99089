"""The two extractors that do not read the sentences."""

from random import Random

from ..sentences import Span

_SEED = 42


def lead(text: str, sentences: list[Span], k: int) -> list[int]:
    return list(range(min(k, len(sentences))))


def random(text: str, sentences: list[Span], k: int) -> list[int]:
    """A baseline. The text is part of the seed, so that a story gets the same summary whenever it comes."""
    return sorted(Random(f"{_SEED} {text}").sample(range(len(sentences)), min(k, len(sentences))))
