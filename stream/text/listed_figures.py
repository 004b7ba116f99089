"""The figures that a record lists."""

from schemas.records import Figure

from .figures import find_figures
from .units import DURATION_UNITS

_MOST_FIGURES = 50


def amounts_in(text: str) -> list[Figure]:
    """No dates, ordinals, lengths of time, or small counts in words."""
    figures = []
    for mention in find_figures(text, _MOST_FIGURES):
        written = text[mention.start : mention.end]
        if mention.kind == "amount" and mention.unit not in DURATION_UNITS and not written.isalpha():
            figures.append(Figure(text=written, value=mention.value, unit=mention.unit))
    return figures
