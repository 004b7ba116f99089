"""The fact check. docs/fact-check.md says what it catches and what it cannot."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from .amounts import unsupported_figure
from .direction import reversed_direction
from .form import malformed
from .names import unsupported_name
from .negation import dropped_hedge, reversed_negation
from .passage import Passage

FaultKind = Literal["form", "figure", "name", "direction", "negation", "hedge"]


class Fault(NamedTuple):
    kind: FaultKind
    detail: str


_CHECKS: tuple[tuple[FaultKind, Callable[[Passage, Passage], str | None]], ...] = (
    ("figure", unsupported_figure),
    ("name", unsupported_name),
    ("direction", reversed_direction),
    ("negation", reversed_negation),
    ("hedge", dropped_hedge),
)


def first_fault(headline: Passage, story: Passage) -> Fault | None:
    return Fault("form", detail) if (detail := malformed(headline, story)) else first_untruth(headline, story)


def first_untruth(headline: Passage, story: Passage) -> Fault | None:
    for kind, check in _CHECKS:
        if detail := check(headline, story):
            return Fault(kind, detail)
    return None
