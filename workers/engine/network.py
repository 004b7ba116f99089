"""One encoder-decoder transformer for PEGASUS, BART and T5.

Every block is followed by a norm, and one more norm precedes the first block. The families differ only in
whether the residual stream continues from before a norm (PEGASUS, T5) or from after it (BART).
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from .operations import Dense, Norm, Operations


@dataclass(frozen=True)
class SelfAttention:
    queries_keys_values: Dense
    out: Dense
    norm: Norm


@dataclass(frozen=True)
class CrossAttention:
    queries: Dense
    keys_values: Dense
    out: Dense
    norm: Norm


@dataclass(frozen=True)
class FeedForward:
    up: Dense
    """With its activation."""
    down: Dense
    norm: Norm


@dataclass(frozen=True)
class Stack:
    embeddings: Tensor  # [vocabulary, width]
    embedding_scale: float
    positions: Tensor  # [positions, width]; zeros for T5
    attention_bias: Tensor  # [heads or 1, query position, key position]; causal in the decoder
    first_norm: Norm
    attention: list[SelfAttention]
    feed_forward: list[FeedForward]


@dataclass(frozen=True)
class Network:
    operations: Operations
    encoder: Stack
    decoder: Stack
    cross_attention: list[CrossAttention]
    heads: int
    head_width: int
    attention_scale: float
    post_norm: bool

    def encode(self, tokens: Tensor, padding: Tensor, memory: Tensor) -> None:
        """Reads `tokens` [stories, length], and fills `memory` [layers, 2, stories, heads, length, head width].

        `padding` [stories, 1, 1, length] is 0 at a token and minus infinity after the last one.
        """
        stack, (stories, length) = self.encoder, tokens.shape
        x, hidden = self._embed(stack, tokens, stack.positions[:length])
        bias = padding + stack.attention_bias[:, :length, :length]
        for attention, feed_forward in zip(stack.attention, stack.feed_forward, strict=True):
            projected = self._split_heads(attention.queries_keys_values(hidden), stories, length)
            mixed = self.operations.attend(projected[0], projected[1:], bias, self.attention_scale)
            x, hidden = self._add_norm(x, attention.out(mixed), attention.norm)
            x, hidden = self._add_norm(x, feed_forward.down(feed_forward.up(hidden)), feed_forward.norm)
        for layer, cross in enumerate(self.cross_attention):
            self.operations.store(self._split_heads(cross.keys_values(hidden), stories, length), memory[layer])

    def decode(self, tokens: Tensor, position: Tensor, cache: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        """One step: `tokens` [stories * beams] at `position` [1] to hidden states [stories * beams, width].

        Writes that position of `cache` [layers, 2, stories * beams, heads, span, head width].
        A story's beams act as its query positions, so they share one copy of its memory.
        """
        stack, rows, stories = self.decoder, len(tokens), len(padding)
        x, hidden = self._embed(stack, tokens[:, None], stack.positions.index_select(0, position))
        bias = stack.attention_bias.index_select(1, position)[None, :, :, : cache.shape[4]]
        layers = zip(stack.attention, self.cross_attention, stack.feed_forward, cache, memory, strict=True)
        for attention, cross, feed_forward, past, source in layers:
            projected = self._split_heads(attention.queries_keys_values(hidden), rows, 1)
            self.operations.store(projected[1:], past, position)
            mixed = self.operations.attend(projected[0], past, bias, self.attention_scale)
            x, hidden = self._add_norm(x, attention.out(mixed), attention.norm)
            queries = self._split_heads(cross.queries(hidden), stories, rows // stories)[0]
            mixed = self.operations.attend(queries, source, padding, self.attention_scale)
            x, hidden = self._add_norm(x, cross.out(mixed), cross.norm)
            x, hidden = self._add_norm(x, feed_forward.down(feed_forward.up(hidden)), feed_forward.norm)
        return hidden

    def _embed(self, stack: Stack, tokens: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        x = torch.add(positions, stack.embeddings[tokens], alpha=stack.embedding_scale).flatten(0, 1)
        return self._add_norm(torch.zeros_like(x), x, stack.first_norm)

    def _add_norm(self, x: Tensor, update: Tensor, norm: Norm) -> tuple[Tensor, Tensor]:
        """The residual stream, and the next block's input."""
        hidden = self.operations.add_norm(x, update, norm)
        return (hidden if self.post_norm else update), hidden

    def _split_heads(self, fused: Tensor, rows: int, length: int) -> Tensor:
        """[rows * length, parts * heads * head width] to [parts, rows, heads, length, head width]."""
        return fused.view(rows, length, -1, self.heads, self.head_width).permute(2, 0, 3, 1, 4)
