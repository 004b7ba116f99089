"""The operations for an x86 CPU: int8 products in oneDNN, and fused loops for everything between them."""

import functools

import torch
from torch import Tensor

from . import cpu_kernels
from .operations import ACTIVATIONS, Dense, Norm, Operations

_multiply = torch.ops.onednn.qlinear_pointwise.default
_SCALE_BYTES = 4


class Int8Operations(Operations):
    def __init__(self) -> None:
        super().__init__(torch.device("cpu"))
        self.precision, self.storage_dtype = "int8", torch.bfloat16

    def dense(self, weight: Tensor, bias: Tensor | None) -> Dense:
        return _Int8Dense(weight, bias, _exact_weight_levels())

    def activated_dense(self, weight: Tensor, bias: Tensor | None, activation: str, gated: bool) -> Dense:
        if gated and bias is None and ACTIVATIONS[activation] is ACTIVATIONS["gelu_new"]:
            return _Int8Dense(weight, bias, _exact_weight_levels()).gated
        return super().activated_dense(weight, bias, activation, gated)

    def add_norm(self, x: Tensor, update: Tensor, norm: Norm) -> Tensor:
        out, bias = torch.empty_like(update), 0 if norm.bias is None else norm.bias.data_ptr()
        addresses = x.data_ptr(), update.data_ptr(), norm.weight.data_ptr(), bias, out.data_ptr()
        cpu_kernels.add_norm(*addresses, *update.shape, norm.epsilon)
        return out

    def new_store(self, *shape: int) -> Tensor:
        return torch.zeros(*shape[:-1], shape[-1] + _SCALE_BYTES, dtype=torch.int8)

    def store(self, keys_values: Tensor, target: Tensor, position: Tensor | None = None) -> None:
        address = target.data_ptr() + (0 if position is None else int(position) * target.stride(3))
        *shape, width = keys_values.shape
        cpu_kernels.packing(width)(keys_values.data_ptr(), keys_values.stride(), address, target.stride(), tuple(shape))

    def attend(self, queries: Tensor, keys_values: Tensor, bias: Tensor, scale: float) -> Tensor:
        rows, heads, count, width = queries.shape
        if keys_values.dtype != torch.int8:
            return super().attend(queries, keys_values, bias, scale)
        span, out = keys_values.shape[3], torch.empty(rows * count, heads * width)
        cpu_kernels.attention(width)(
            *(queries.data_ptr(), queries.stride(), keys_values.data_ptr(), keys_values.stride()),
            *(bias.data_ptr(), bias.expand(rows, heads, count, span).stride()),
            *(out.data_ptr(), (rows, heads, count, width), span, scale),
        )
        return out


class _Int8Dense:
    """One scale for each output channel and one for each token, so that no story affects another."""

    def __init__(self, weight: Tensor, bias: Tensor | None, levels: int) -> None:
        weight = weight.detach().float()
        steps = torch.maximum(weight.amax(1), -weight.amin(1)).clamp_min_(1e-12) / levels
        packed = torch.ops.onednn.qlinear_prepack((weight / steps[:, None]).round_().to(torch.int8), None)
        zero_points = torch.zeros(len(weight), dtype=torch.long)
        # The input is unsigned, around 128: with signed input, these packed weights are a thousand times as slow.
        weights = packed, steps / 127, zero_points, None
        self._arguments: tuple[object, ...] = 1.0, 128, *weights, 1.0, 0, torch.float32, "none", [], ""
        self._bias = torch.zeros(len(weight)) if bias is None else bias.detach().float().clone()

    def __call__(self, x: Tensor) -> Tensor:
        y, scales = self._unscaled(x)
        cpu_kernels.rescale(y.data_ptr(), scales.data_ptr(), self._bias.data_ptr(), *y.shape)
        return y

    def gated(self, x: Tensor) -> Tensor:
        y, scales = self._unscaled(x)
        out = torch.empty(len(y), y.shape[1] // 2)
        cpu_kernels.rescale_and_gate(y.data_ptr(), scales.data_ptr(), out.data_ptr(), *out.shape)
        return out

    def _unscaled(self, x: Tensor) -> tuple[Tensor, Tensor]:
        x, (rows, width) = x.contiguous(), x.shape
        # oneDNN compiles and keeps a kernel for each size, so there should be few. The spare rows are never read.
        padded = rows + -rows % (1 if rows <= 8 else 4 if rows <= 64 else 16)
        unsigned, scales = torch.empty(padded, width, dtype=torch.uint8), torch.empty(rows)
        cpu_kernels.quantize(x.data_ptr(), unsigned.data_ptr(), scales.data_ptr(), rows, width)
        y = _multiply(unsigned, *self._arguments)
        return y if padded == rows else y[:rows], scales


@functools.cache
def _exact_weight_levels() -> int:
    """Without VNNI, oneDNN sums pairs of products in 16 bits, which only 7-bit weights cannot overflow."""
    ones = torch.ones(64, 64)
    return 127 if torch.allclose(_Int8Dense(ones, None, 127)(ones), ones * 64) else 63
