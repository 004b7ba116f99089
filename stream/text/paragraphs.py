"""What every step of the cleaning passes on: a story's paragraphs, each with the part that it plays."""

import re
from dataclasses import dataclass
from typing import Literal

Role = Literal["prose", "bullet", "row", "label", "aside"]
"""A label is a heading or any other line that is no sentence. An aside is about the story, and not part of it."""

CELL_BREAK = " | "
BULLET = re.compile(r"(?:[•●▪■◦‣·►]|\*{1,3}(?![^*]{1,200}\w\*)|--(?!-)|[-–—](?= )) ?(?=\S)")
STOPS = tuple(stop + closer for stop in ".!?…。！？" for closer in ("", '"', "”", "'", "’", "»", ")", "'\"", "」"))  # noqa: RUF001


@dataclass(slots=True)
class Paragraph:
    text: str
    """On one line, with single spaces, and never empty."""
    role: Role = "prose"
    """Prose until something shows otherwise."""
