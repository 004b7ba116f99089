"""Loops that Numba compiles for this CPU, in a few seconds and once. Each does in one pass what torch does in many.

They take addresses, so that a call costs a microsecond. Callers pass float32 rows that lie one after another.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import carray, float32, int8, int32, uint8
from numba.extending import intrinsic

# Not plain fastmath, which assumes that nothing is infinite.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}
_intrinsic: Callable[[Any], Any] = intrinsic
_inline: Callable[[Any], Any] = numba.njit(inline="always", **_OPTIONS)


def _kernel(function: Any) -> Any:
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # No folder to keep it in.
        return numba.njit(**_OPTIONS)(function)


@_intrinsic
def _pointer(_: Any, address: Any) -> Any:
    return numba.types.voidptr(address), lambda context, builder, signature, values: builder.inttoptr(
        values[0], context.get_value_type(signature.return_type)
    )


@_intrinsic
def _from_bits(_: Any, bits: Any) -> Any:
    return float32(int32), lambda context, builder, signature, values: builder.bitcast(
        values[0], context.get_value_type(float32)
    )


@_intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, flag = context.get_value_type(numba.types.voidptr), ir.IntType(32)
        call = builder.module.declare_intrinsic(
            "llvm.prefetch", [pointer], ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        )
        builder.call(call, [builder.inttoptr(values[0], pointer), flag(0), flag(3), flag(1)])  # Data, to be read.

    return numba.types.void(address), build


@_inline
def _floats(address: int, row: int, width: int) -> Any:
    return carray(_pointer(address + 4 * row * width), width, float32)


@_inline
def _exp(x: Any) -> Any:
    """Within 4e-6 relative. The C library's version cannot be vectorised."""
    power = min(max(x * float32(1.44269504), float32(-120)), float32(120))
    whole = np.floor(power + float32(0.5))
    r = power - whole
    series = ((r * float32(1.33336e-3) + float32(9.61813e-3)) * r + float32(5.55041e-2)) * r + float32(0.240227)
    return ((series * r + float32(0.693147)) * r + float32(1)) * _from_bits((int32(whole) + 127) << 23)


@_inline
def _largest_magnitude(address: int, width: int) -> Any:
    bits, largest = carray(_pointer(address), width, int32), int32(1 << 23)
    for i in range(width):  # Magnitudes sort as their bits do, and integer maxima vectorise.
        largest = int32(max(largest, int32(bits[i] & int32(0x7FFFFFFF))))
    return max(_from_bits(largest), float32(1e-12))


@_kernel
def quantize(source: int, target: int, scales: int, rows: int, width: int) -> None:
    """Each row to bytes around 128, with its largest magnitude in `scales`."""
    for row in range(rows):
        x, out = _floats(source, row, width), carray(_pointer(target + row * width), width, uint8)
        largest = _largest_magnitude(source + 4 * row * width, width)
        _floats(scales, row, 1)[0], factor = largest, float32(127) / largest
        for i in range(width):
            out[i] = uint8(int32(x[i] * factor + float32(128.5)))


@_kernel
def rescale(values: int, scales: int, bias: int, rows: int, width: int) -> None:
    offsets = _floats(bias, 0, width)
    for row in range(rows):
        y, scale = _floats(values, row, width), _floats(scales, row, 1)[0]
        for i in range(width):
            y[i] = y[i] * scale + offsets[i]


@_kernel
def rescale_and_gate(values: int, scales: int, target: int, rows: int, width: int) -> None:
    """GELU of each row's first half, in its tanh form, times its second half."""
    for row in range(rows):
        gates, ups = _floats(values, 2 * row, width), _floats(values, 2 * row + 1, width)
        out, scale = _floats(target, row, width), _floats(scales, row, 1)[0]
        for i in range(width):
            x = gates[i] * scale
            out[i] = (
                x * ups[i] * scale / (float32(1) + _exp(x * (float32(-1.59576912) - float32(0.0713548163) * x * x)))
            )


@_kernel
def add_norm(
    source: int, update: int, weight: int, bias: int, target: int, rows: int, width: int, epsilon: float
) -> None:
    """A `bias` of 0 asks for the root-mean-square norm."""
    weights, offsets = _floats(weight, 0, width), _floats(bias, 0, width)
    for row in range(rows):
        x, y, out = _floats(source, row, width), _floats(update, row, width), _floats(target, row, width)
        total = squares = float32(0)
        for i in range(width):
            y[i] += x[i]
            total += y[i]
        mean = total / float32(width) if bias else float32(0)
        for i in range(width):
            squares += (y[i] - mean) * (y[i] - mean)
        factor = float32(1 / np.sqrt(squares / width + epsilon))
        for i in range(width):
            out[i] = (y[i] - mean) * factor * weights[i]
        if bias:
            for i in range(width):
                out[i] += offsets[i]


@functools.cache
def packing(width: int) -> Any:
    """Stores each key or value of this width as signed bytes, and then its scale. Strides count elements."""

    def pack(source: int, source_strides: Any, target: int, target_strides: Any, shape: Any) -> None:
        for part, row, head, place in np.ndindex(shape):
            origin = source + 4 * (part * source_strides[0] + _offset(source_strides[1:], row, head, place))
            at = target + part * target_strides[0] + _offset(target_strides[1:], row, head, place)
            x, out = _floats(origin, 0, width), carray(_pointer(at), width, int8)
            factor = float32(127) / _largest_magnitude(origin, width)
            _floats(at + width, 0, 1)[0] = float32(1) / factor
            for i in range(width):
                out[i] = int8(int32(x[i] * factor + float32(128.5)) - int32(128))

    return _kernel(pack)


@functools.cache
def attention(width: int) -> Any:
    """For packed keys and values of this width. Strides count elements, in torch's order."""

    def attend(
        queries: int, query_strides: Any, memory: int, memory_strides: Any, bias: int, bias_strides: Any,
        target: int, shape: Any, span: int, scale: float,
    ) -> None:  # fmt: skip
        rows, heads, count, _ = shape
        to_values, _, to_next_head, step, _ = memory_strides
        weights, q, mixed = np.empty(span, float32), np.empty(width, float32), np.empty(width, float32)
        for row, head, query in np.ndindex(rows, heads, count):
            keys = memory + _offset(memory_strides[1:], row, head, 0)
            given = _floats(queries + 4 * _offset(query_strides, row, head, query), 0, width)
            for i in range(width):
                q[i], mixed[i] = given[i] * float32(scale), 0
            biases, length = _floats(bias + 4 * _offset(bias_strides, row, head, query), 0, span), span
            while length > 1 and biases[length - 1] == -np.inf:
                length -= 1
            peak = float32(-np.inf)
            for j in range(length):
                at = keys + j * step
                _prefetch(at + to_next_head)  # A head is too short for the processor to see the pattern.
                _prefetch(at + to_next_head + to_values)
                key, dot = carray(_pointer(at), width, int8), float32(0)
                for i in range(width):
                    dot += q[i] * float32(key[i])
                weights[j] = dot * _floats(at + width, 0, 1)[0] + biases[j]
                peak = max(peak, weights[j])
            total = float32(0)
            for j in range(length):
                weights[j] = _exp(weights[j] - peak)
                total += weights[j]
            for j in range(length):
                at = keys + to_values + j * step
                value, share = carray(_pointer(at), width, int8), weights[j] * _floats(at + width, 0, 1)[0]
                for i in range(width):
                    mixed[i] += share * float32(value[i])
            out = _floats(target, (row * count + query) * heads + head, width)
            for i in range(width):
                out[i] = mixed[i] / total

    return _kernel(attend)


@_inline
def _offset(strides: Any, row: int, head: int, place: int) -> Any:
    return strides[0] * row + strides[1] * head + strides[2] * place
