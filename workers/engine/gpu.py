"""The operations for an NVIDIA GPU. A decoding step is bound by its count of kernels, so these fuse what they can."""

import torch
import triton
from torch import Tensor

from . import gpu_kernels
from .operations import Dense, Norm, Operations

_MOST_FUSED_QUERIES = 16  # Beyond a story's beams, as in the encoder, torch's own kernel is better.


class TritonOperations(Operations):
    def activated_dense(self, weight: Tensor, bias: Tensor | None, activation: str, gated: bool) -> Dense:
        if activation != "relu" or gated or bias is None:
            return super().activated_dense(weight, bias, activation, gated)
        transposed, bias = self.place(weight).t(), self.place(bias)
        return lambda x: torch._addmm_activation(bias, x, transposed)  # ReLU inside the product.

    def add_norm(self, x: Tensor, update: Tensor, norm: Norm) -> Tensor:
        out, (rows, width) = torch.empty_like(update), update.shape
        bias = norm.weight if norm.bias is None else norm.bias
        block = triton.next_power_of_2(width)
        gpu_kernels.add_norm[(rows,)](
            x, update, norm.weight, bias, out, norm.epsilon, width, block, norm.bias is not None
        )
        return out

    def attend(self, queries: Tensor, keys_values: Tensor, bias: Tensor, scale: float) -> Tensor:
        (rows, heads, count, width), span = queries.shape, keys_values.shape[3]
        if count > _MOST_FUSED_QUERIES or bias.shape[2] > 1 or width & (width - 1):
            return super().attend(queries, keys_values, bias, scale)
        out, block = queries.new_empty(rows * count, heads * width), triton.next_power_of_2(span)
        gpu_kernels.attend[(rows, heads)](
            *(queries, keys_values[0], keys_values[1], bias, out, scale, span),
            *queries.stride()[:3],
            *keys_values.stride()[1:4],
            *bias.expand(rows, heads, count, span).stride()[:2],
            *(heads, count, width, block),
            num_warps=1 if block <= 32 else 4,
        )
        return out
