"""The primitive operations. Only these differ from one device or precision to another."""

import functools
import platform
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

Dense = Callable[[Tensor], Tensor]
"""A linear layer: [tokens, inputs] to [tokens, outputs]."""


@dataclass(frozen=True)
class Precision:
    device: torch.device
    name: str
    """float32, bfloat16 or int8."""

    @classmethod
    def fastest(cls, device: torch.device) -> "Precision":
        if device.type == "cuda":
            # Never float16: PEGASUS and T5 overflow in it.
            return cls(device, "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32")
        has_int8 = torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")
        return cls(device, "int8" if has_int8 else "float32")

    @property
    def dtype(self) -> torch.dtype:
        """The type of everything but the weights of int8 layers."""
        return torch.bfloat16 if self.name == "bfloat16" else torch.float32

    def place(self, tensor: Tensor) -> Tensor:
        # Always a copy: a view would keep the whole checkpoint file mapped.
        return tensor.detach().to(self.device, self.dtype, copy=True)

    def dense(self, weight: Tensor, bias: Tensor | None) -> Dense:
        bias = None if bias is None else self.place(bias)
        if self.name == "int8":
            return Int8Dense(weight, bias, _exact_weight_levels())
        return functools.partial(functional.linear, weight=self.place(weight), bias=bias)


class Int8Dense:
    """One scale for each output channel and one for each token, so that no story affects another."""

    def __init__(self, weight: Tensor, bias: Tensor | None, levels: int) -> None:
        weight = weight.detach().float()
        steps = _largest_magnitude(weight) / levels
        self._packed = torch.ops.onednn.qlinear_prepack((weight / steps).round_().to(torch.int8), None)
        self._scales = steps.flatten() / 127
        self._zero_points = torch.zeros(len(weight), dtype=torch.long)
        self._bias = bias

    def __call__(self, x: Tensor) -> Tensor:
        largest = _largest_magnitude(x)
        # The packed weights are only fast with unsigned input. Flipping the sign bit adds 128.
        unsigned = (x * (127 / largest)).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(128)
        y: Tensor = torch.ops.onednn.qlinear_pointwise.default(
            unsigned,
            1.0,
            128,
            self._packed,
            self._scales,
            self._zero_points,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return y.mul_(largest) if self._bias is None else torch.addcmul(self._bias, y, largest, out=y)


def _largest_magnitude(x: Tensor) -> Tensor:
    return x.abs().amax(-1, keepdim=True).clamp_min_(1e-12)


@functools.cache
def _exact_weight_levels() -> int:
    """Without VNNI, oneDNN sums pairs of products in 16 bits, which only 7-bit weights cannot overflow."""
    ones = torch.ones(64, 64)
    return 127 if torch.allclose(Int8Dense(ones, None, 127)(ones), ones * 64) else 63


@dataclass(frozen=True)
class Norm:
    """Layer norm, or with no bias T5's root-mean-square norm."""

    weight: Tensor
    bias: Tensor | None
    epsilon: float

    def __call__(self, x: Tensor) -> Tensor:
        if self.bias is None:
            return functional.rms_norm(x, self.weight.shape, self.weight, self.epsilon)
        return functional.layer_norm(x, self.weight.shape, self.weight, self.bias, self.epsilon)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float) -> Tensor:
    """[rows, heads, positions, head width] in; [rows * query positions, heads * head width] out."""
    mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
    return mixed.transpose(1, 2).flatten(2).flatten(0, 1)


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
