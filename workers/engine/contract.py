"""What goes into a generator and what comes out, free of tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

Hypotheses = list[list[int]]
"""One story's outputs, best first. One that ran into the length limit lacks the end token."""


ANYWHERE = -1


class OwnToken(NamedTuple):
    """A token that one story may write. Pieces of words are chained, so that they cannot be recombined."""

    token: int
    after: int = ANYWHERE
    """The token that must come just before."""
    binding: bool = False
    """`after` leaves a word unfinished, so nothing may follow it but the tokens that name it."""


@dataclass(frozen=True, slots=True)
class Source:
    tokens: Sequence[int]
    own_vocabulary: Sequence[OwnToken] = ()
    """Must not offer a token twice at one place, counting the general vocabulary."""

    def allowed_after(self, last: int, general: Sequence[int]) -> list[int]:
        chained = [own for own in self.own_vocabulary if own.after == last]
        if any(own.binding for own in chained):
            return [own.token for own in chained]
        return [*general, *(own.token for own in self.own_vocabulary if own.after in (last, ANYWHERE))]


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
