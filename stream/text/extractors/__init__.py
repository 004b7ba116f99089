"""Picks the sentences that make the summary. Each extractor returns their indexes in the story's order."""

from collections.abc import Callable

from ..sentences import Span
from .graphs import lexrank, textrank
from .positions import lead, random

Extractor = Callable[[str, list[Span], int], list[int]]

EXTRACTORS: dict[str, Extractor] = {"lead": lead, "random": random, "textrank": textrank, "lexrank": lexrank}
