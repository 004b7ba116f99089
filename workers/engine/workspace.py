"""The preallocated buffers of one batch, and the two network calls that run on them.

Unfinished stories always fill the first slots. On a CPU each call takes views of just the size it needs.
With `capture`, as on a GPU, sizes are rounded up to a few fixed ones, each recorded once and then replayed.
"""

import functools
import itertools
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from .contract import Decoding, OwnToken, Source
from .head import Head
from .network import Network

Capture = Callable[[Callable[[], Tensor]], Callable[[], Tensor]]

_ENCODER_CHUNK_TOKENS = {"cpu": 256, "cuda": 16_384}  # Little padding, and on a CPU activations that fit its cache.
_MOST_STORIES_IN_ENCODER_GRAPH = 32  # Beyond that, padding costs more than launching kernels does.


def bytes_per_row(network: Network, decoding: Decoding) -> int:
    embeddings = network.decoder.embeddings
    positions = decoding.max_source_tokens + decoding.max_new_tokens
    keys_and_values = len(network.cross_attention) * 2 * positions * network.heads * network.head_width
    return (keys_and_values + decoding.max_own_tokens * embeddings.shape[1]) * embeddings.element_size()


class Workspace:
    def __init__(self, network: Network, head: Head, decoding: Decoding, rows: int, capture: Capture | None) -> None:
        self.rows, self.device = rows, network.decoder.embeddings.device
        self._network, self._head, self._decoding = network, head, decoding
        floats = functools.partial(torch.zeros, dtype=network.operations.dtype, device=self.device)
        stored = network.operations.new_store
        integers = functools.partial(floats, dtype=torch.long)
        per_position = (len(network.cross_attention), 2, rows, network.heads)
        self._source = integers(rows, decoding.max_source_tokens)
        self._padding = floats(rows, 1, 1, decoding.max_source_tokens)
        self._memory = stored(*per_position, decoding.max_source_tokens, network.head_width)
        self._cache = stored(*per_position, decoding.max_new_tokens, network.head_width)
        self._own_tokens = integers(rows, decoding.max_own_tokens, len(OwnToken._fields))
        own_shape = rows, decoding.max_own_tokens, network.decoder.embeddings.shape[1]
        # Without capture only the slots in use are read, and pages that are never written cost no memory.
        self._own_weights = floats(own_shape) if capture else self._padding.new_empty(own_shape)
        self._own_biases = floats(rows, decoding.max_own_tokens)
        self._tokens, self._position = integers(rows), integers(1)
        self._length, self._own_slots = decoding.max_source_tokens, decoding.max_own_tokens
        self._encoders: dict[int, Callable[[], Tensor]] = {}
        self._steps: dict[tuple[int, int], Callable[[], Tensor]] = {}
        if capture:
            self._capture_every_size(capture)

    def start(self, sources: Sequence[Source]) -> None:
        """Encodes the stories, which should come longest first: neighbours are padded to one length."""
        stories, limit = len(sources), self._decoding.max_source_tokens
        lengths = [len(source.tokens) for source in sources]
        if not self._steps:
            self._length, self._own_slots = max(lengths), max(len(source.own_vocabulary) for source in sources)
        tokens, own = np.full((stories, limit), -1), np.full((stories, self._own_slots, len(OwnToken._fields)), -1)
        for row, source in enumerate(sources):
            tokens[row, : len(source.tokens)] = source.tokens
            own[row].flat[: own.shape[2] * len(source.own_vocabulary)] = [*itertools.chain(*source.own_vocabulary)]
        padded, in_use = torch.from_numpy(tokens).to(self.device), (slice(stories), slice(self._own_slots))
        self._source[:stories] = padded.clamp_min(0)
        self._padding[:stories, 0, 0] = torch.where(padded < 0, -torch.inf, 0.0)
        self._own_tokens[in_use] = torch.from_numpy(own)
        self._own_weights[in_use], self._own_biases[in_use] = self._head.own_rows(self._own_tokens[in_use][..., 0])
        if recorded := self._encoders.get(_bucket(stories, self.rows)):
            recorded()
            return
        first = 0
        while first < stories:
            last = min(stories, first + max(1, _ENCODER_CHUNK_TOKENS[self.device.type] // lengths[first]))
            self._encode(slice(first, last), max(lengths[first:last]))
            first = last

    def step(self, tokens: Tensor, position: int) -> Tensor:
        """Feeds `tokens` [stories, beams] and returns the next logits [stories, beams, columns]."""
        stories, beams = tokens.shape
        self._tokens[: stories * beams] = tokens.flatten()
        self._position.fill_(position)
        if self._steps:
            return self._steps[_bucket(stories, self.rows // beams), beams]()[:stories]
        return self._step(stories, beams, position + 1)

    def tokens(self, columns: Tensor) -> Tensor:
        return self._head.tokens(columns, self._own_tokens[: len(columns), :, 0])

    def follow(self, parents: Tensor, written: int) -> None:
        """Gives each beam the past of the beam that it continues. `parents` is [stories, beams]."""
        stories, beams = parents.shape
        rows = (parents + torch.arange(stories, device=parents.device)[:, None] * beams).flatten()
        past = self._cache[:, :, : len(rows), :, :written]
        past.copy_(past.index_select(2, rows))

    def is_cheaper(self, fewer: int, stories: int, beams: int) -> bool:
        """Whether a step on fewer stories would take less time."""
        return not self._steps or _bucket(fewer, self.rows // beams) < _bucket(stories, self.rows // beams)

    def move(self, origins: list[int], slots: list[int], beams: int, written: int) -> None:
        """Moves stories into the slots of those that have finished."""
        by_story = [self._padding, self._own_tokens, self._own_biases, self._own_weights[:, : self._own_slots]]
        past = self._cache[:, :, : self.rows // beams * beams, :, :written].unflatten(2, (-1, beams))
        by_story += [self._memory[..., : self._length, :].movedim(2, 0), past.movedim(2, 0)]
        # On a GPU the count of calls matters; on a CPU plain copies are faster than indexed ones.
        indexes = (
            [torch.tensor([origins, slots], device=self.device)] if self._steps else zip(origins, slots, strict=True)
        )
        for origin, slot in indexes:
            for buffer in by_story:
                buffer[slot] = buffer[origin]

    def _encode(self, stories: slice, length: int) -> Tensor:
        memory = self._memory[:, :, stories, :, :length]
        self._network.encode(self._source[stories, :length], self._padding[stories, ..., :length], memory)
        return memory

    def _step(self, stories: int, beams: int, span: int) -> Tensor:
        rows, own = stories * beams, (slice(stories), slice(self._own_slots))
        hidden = self._network.decode(
            self._tokens[:rows],
            self._position,
            self._cache[:, :, :rows, :, :span],
            self._memory[:, :, :stories, :, : self._length],
            self._padding[:stories, ..., : self._length],
        )
        last = self._tokens[:rows].view(stories, beams)
        return self._head.logits(hidden, last, self._own_tokens[own], self._own_weights[own], self._own_biases[own])

    def _capture_every_size(self, capture: Capture) -> None:
        for beams in self._decoding.beam_widths:
            for stories in _buckets(self.rows // beams):
                step = functools.partial(self._step, stories, beams, self._decoding.max_new_tokens)
                self._steps[stories, beams] = capture(step)
        for stories in _buckets(self.rows):
            if stories <= _MOST_STORIES_IN_ENCODER_GRAPH:
                self._encoders[stories] = capture(functools.partial(self._encode, slice(stories), self._length))


def _bucket(stories: int, most: int) -> int:
    """The next of 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on."""
    power = 1 << (stories - 1).bit_length()
    return min(most, power * 3 // 4 if stories <= power * 3 // 4 else power)


def _buckets(most: int) -> list[int]:
    """Largest first, so that the smaller graphs fit in memory that their pool already has."""
    return sorted({_bucket(stories, most) for stories in range(1, most + 1)}, reverse=True)
