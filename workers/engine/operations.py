"""The primitive operations, in plain torch. Only these differ from one device or precision to another."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

Dense = Callable[[Tensor], Tensor]
"""A linear layer: [tokens, inputs] to [tokens, outputs]."""


@dataclass(frozen=True)
class Norm:
    """Layer norm, or with no bias T5's root-mean-square norm."""

    weight: Tensor
    bias: Tensor | None
    epsilon: float


def _tanh_gelu(x: Tensor) -> Tensor:
    return functional.gelu(x, approximate="tanh")


ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "gelu": functional.gelu,
    "gelu_new": _tanh_gelu,
    "gelu_pytorch_tanh": _tanh_gelu,
    "silu": functional.silu,
    "swish": functional.silu,
}
"""By the names that Hugging Face configurations use."""


class Operations:
    def __init__(self, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        self.device, self.dtype = device, dtype
        self.storage_dtype = dtype
        """Of embeddings, which are only looked up."""
        self.precision = str(dtype).removeprefix("torch.")

    def place(self, tensor: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        # Always a copy: a view would keep the whole checkpoint file mapped.
        return tensor.detach().to(self.device, dtype or self.dtype, copy=True, memory_format=torch.contiguous_format)

    def dense(self, weight: Tensor, bias: Tensor | None) -> Dense:
        return functools.partial(
            functional.linear, weight=self.place(weight), bias=None if bias is None else self.place(bias)
        )

    def activated_dense(self, weight: Tensor, bias: Tensor | None, activation: str, gated: bool) -> Dense:
        """If gated, the weight's first half makes the gates, and its second half the values."""
        project, activate = self.dense(weight, bias), ACTIVATIONS[activation]

        def gate(x: Tensor) -> Tensor:
            gates, values = project(x).chunk(2, -1)
            return activate(gates).mul_(values)

        return gate if gated else lambda x: activate(project(x))

    def add_norm(self, x: Tensor, update: Tensor, norm: Norm) -> Tensor:
        """Adds `x` to `update` in place, and returns the norm of that sum."""
        update.add_(x)
        if norm.bias is None:
            return functional.rms_norm(update, norm.weight.shape, norm.weight, norm.epsilon)
        return functional.layer_norm(update, norm.weight.shape, norm.weight, norm.bias, norm.epsilon)

    def new_store(self, *shape: int) -> Tensor:
        """Room for keys and values. The last size is a head's width."""
        return torch.zeros(shape, dtype=self.dtype, device=self.device)

    def store(self, keys_values: Tensor, target: Tensor, position: Tensor | None = None) -> None:
        """Writes [2, rows, heads, places, head width] to a store: at `position` [1], or from its start."""
        if position is None:
            target.copy_(keys_values)
        else:
            target.index_copy_(3, position, keys_values)

    def attend(self, queries: Tensor, keys_values: Tensor, bias: Tensor, scale: float) -> Tensor:
        """`queries` is [rows, heads, count, head width], and `keys_values` [2, rows, heads, span, head width].

        `bias` broadcasts to [rows, heads, count, span]. It is minus infinity at the last places of a span that hold
        nothing. The result is [rows * count, heads * head width].
        """
        mixed = functional.scaled_dot_product_attention(queries, keys_values[0], keys_values[1], bias, scale=scale)
        return mixed.transpose(1, 2).flatten(2).flatten(0, 1)
