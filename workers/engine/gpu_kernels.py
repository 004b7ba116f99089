"""Triton kernels. They compute in float32, whatever they read and write."""

import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def add_norm(
    source: tl.tensor,
    update: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    target: tl.tensor,
    epsilon: tl.tensor,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
    CENTRED: tl.constexpr,
) -> None:
    """One row."""
    columns = tl.arange(0, BLOCK)
    inside = columns < WIDTH
    at = tl.program_id(0).to(tl.int64) * WIDTH + columns
    x = tl.load(source + at, inside, 0.0).to(tl.float32) + tl.load(update + at, inside, 0.0).to(tl.float32)
    tl.store(update + at, x, inside)
    if CENTRED:
        x = tl.where(inside, x - tl.sum(x, 0) / WIDTH, 0.0)
    x = x * tl.rsqrt(tl.sum(x * x, 0) / WIDTH + epsilon) * tl.load(weight + columns, inside, 0.0).to(tl.float32)
    if CENTRED:
        x += tl.load(bias + columns, inside, 0.0).to(tl.float32)
    tl.store(target + at, x, inside)


@triton.jit  # type: ignore[untyped-decorator]
def attend(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    bias: tl.tensor,
    target: tl.tensor,
    scale: tl.tensor,
    span: tl.tensor,
    query_row: tl.tensor,
    query_head: tl.tensor,
    query_step: tl.tensor,
    key_row: tl.tensor,
    key_head: tl.tensor,
    key_step: tl.tensor,
    bias_row: tl.tensor,
    bias_head: tl.tensor,
    HEADS: tl.constexpr,
    COUNT: tl.constexpr,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """One head of one row. Its few queries share one bias, and one reading of the keys and values."""
    row, head = tl.program_id(0).to(tl.int64), tl.program_id(1)
    places, columns = tl.arange(0, BLOCK), tl.arange(0, WIDTH)
    biases = tl.load(bias + row * bias_row + head * bias_head + places, places < span, -float("inf")).to(tl.float32)
    live = (biases > -float("inf"))[:, None]
    at = row * key_row + head * key_head + places[:, None] * key_step + columns[None, :]
    key = tl.load(keys + at, live, 0.0).to(tl.float32)
    value = tl.load(values + at, live, 0.0).to(tl.float32)
    for index in range(COUNT):
        query = tl.load(queries + row * query_row + head * query_head + index * query_step + columns).to(tl.float32)
        scores = tl.sum(key * query[None, :], 1) * scale + biases
        weights = tl.exp(scores - tl.max(scores, 0))
        mixed = tl.sum(value * weights[:, None], 0) / tl.sum(weights, 0)
        tl.store(target + ((row * COUNT + index) * HEADS + head) * WIDTH + columns, mixed)
