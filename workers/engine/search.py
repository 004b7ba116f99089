"""The decoding loop: beam search as transformers does it without early stopping. One beam is greedy search."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .contract import Decoding, Hypotheses, Source
from .workspace import Workspace


@dataclass(frozen=True)
class Markers:
    start: int
    end: int
    forced_first: int | None
    """BART's checkpoints must begin with a fixed token."""


def search(
    space: Workspace, sources: Sequence[Source], beams: int, markers: Markers, decoding: Decoding
) -> list[Hypotheses]:
    space.start(sources)
    found: list[list[tuple[float, list[int]]]] = [[] for _ in sources]
    story_in_slot = list(range(len(sources)))
    finished: set[int] = set()  # Slots whose story is done, but which still run.
    written = torch.full((len(sources), beams, 1), markers.start, device=space.device)
    scores = torch.full((len(sources), beams), -torch.inf, device=space.device)
    scores[:, 0] = 0  # The beams start out alike, so only one of them may branch.

    for position in range(decoding.max_new_tokens):
        logits = space.step(written[:, :, -1], position)
        if position == 0 and markers.forced_first is not None:
            written = torch.cat([written, torch.full_like(written, markers.forced_first)], -1)
            continue
        scores, parents, columns = _best_continuations(logits, scores)
        written = torch.cat([_pick(written, parents), space.tokens(columns)[:, :, None]], -1)
        is_last = position + 1 == decoding.max_new_tokens
        ended = (written[:, :, -1] == markers.end) | is_last

        divisor = (position + 1) ** decoding.length_penalty
        complete = (ended & scores.isfinite())[:, :beams].nonzero(as_tuple=True)
        slots = complete[0].tolist()
        for slot, score, tokens in zip(
            slots, scores[complete].tolist(), written[complete][:, 1:].tolist(), strict=True
        ):
            if slot not in finished:
                kept = found[story_in_slot[slot]]
                kept[:] = sorted([*kept, (score / divisor, tokens)], key=lambda entry: -entry[0])[:beams]
        if is_last:
            break

        if beams == 1:
            finished.update(slots)
        else:
            scores, running = scores.masked_fill(ended, -torch.inf).topk(beams)
            written = _pick(written, running)
            space.follow(parents.gather(1, running), position + 1)
            standings = enumerate(zip((found[story] for story in story_in_slot), scores[:, 0].tolist(), strict=True))
            finished |= {
                slot for slot, (kept, best) in standings if len(kept) == beams and best / divisor <= kept[-1][0]
            }
        if len(finished) == len(story_in_slot):
            break
        if finished and space.is_cheaper(len(story_in_slot) - len(finished), len(story_in_slot), beams):
            order = _close_gaps(space, len(story_in_slot), finished, beams, position + 1)
            story_in_slot, written, scores = [story_in_slot[slot] for slot in order], written[order], scores[order]
            finished = set()

    return [[tokens for _, tokens in kept] for kept in found]


def _best_continuations(logits: Tensor, scores: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The total score, the parent beam and the column of each story's best next tokens."""
    _, beams, width = logits.shape
    if beams == 1:
        columns = logits.argmax(-1)
        return scores, torch.zeros_like(columns), columns
    # Twice the beams: even if every beam ends here, as many others can go on.
    scores, flat = (logits.log_softmax(-1) + scores[:, :, None]).flatten(1).topk(2 * beams)
    return scores, flat // width, flat % width


def _pick(written: Tensor, beams: Tensor) -> Tensor:
    return written.take_along_dim(beams[:, :, None], 1)


def _close_gaps(space: Workspace, slots: int, finished: set[int], beams: int, written: int) -> list[int]:
    """Fills each finished slot from the end. Returns the slot that each remaining story came from."""
    order = list(range(slots - len(finished)))
    movers = [slot for slot in range(len(order), slots) if slot not in finished]
    gaps = sorted(finished)[: len(movers)]
    if movers:
        space.move(movers, gaps, beams, written)
    for gap, mover in zip(gaps, movers, strict=True):
        order[gap] = mover
    return order
