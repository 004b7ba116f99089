"""What goes into a generator and what comes out, free of tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

Hypotheses = list[list[int]]
"""One story's outputs, best first. One that ran into the length limit lacks the end token."""


@dataclass(frozen=True, slots=True)
class Source:
    tokens: Sequence[int]
    own_vocabulary: Sequence[int] = ()
    """What this story alone may write. Holds no repeat and nothing from the general vocabulary."""


@dataclass(frozen=True)
class Decoding:
    max_source_tokens: int
    max_new_tokens: int
    beam_widths: tuple[int, ...] = (1,)
    """Every width that `generate` will be asked for, so that a GPU can prepare for each."""
    length_penalty: float = 1.0
    general_vocabulary: Sequence[int] | None = None
    """What every story may write. None allows the whole vocabulary."""
    max_own_tokens: int = 0


class Generator(Protocol):
    batch_rows: int
    """How many stories keep the device busy."""

    def generate(self, sources: Sequence[Source], beams: int = 1) -> list[Hypotheses]: ...
