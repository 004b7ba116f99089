"""Each device's operations against plain torch. Without a GPU, Triton's kernels run in its interpreter."""

import os
import subprocess
import sys

import pytest
import torch

from tests.support.models import CONFIGS, random_model
from workers.engine.contract import Decoding, Source
from workers.engine.devices import fastest_operations
from workers.engine.native import NativeGenerator
from workers.engine.operations import Norm, Operations

CPU = torch.device("cpu")
PLAIN, INT8 = Operations(CPU), fastest_operations(CPU)
needs_int8 = pytest.mark.skipif(INT8.precision != "int8", reason="this CPU has no int8 kernels")


def triton_operations():
    pytest.importorskip("triton")
    from workers.engine.gpu import TritonOperations

    return TritonOperations(torch.device("cuda") if torch.cuda.is_available() else CPU)


@pytest.fixture(params=[pytest.param("int8", marks=needs_int8), "triton"])
def fast(request):
    torch.manual_seed(0)
    return INT8 if request.param == "int8" else triton_operations()


@pytest.mark.parametrize("width", [64, 100, 768])
@pytest.mark.parametrize("centred", [True, False])
def test_add_norm(fast, width, centred):
    x, update, weight, bias = torch.randn(5, width) * 30 + 4, torch.randn(5, width), *torch.randn(2, width)
    ours = fast.place(update)
    hidden = fast.add_norm(fast.place(x), ours, Norm(fast.place(weight), fast.place(bias) if centred else None, 1e-5))
    expected = PLAIN.add_norm(x, update, Norm(weight, bias if centred else None, 1e-5))
    torch.testing.assert_close((hidden.cpu(), ours.cpu()), (expected, update), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("count", "span", "width"), [(1, 1, 64), (1, 21, 64), (4, 70, 64), (3, 9, 8), (1, 5, 24)])
@pytest.mark.parametrize("bias_by", ["row", "head"])
def test_attention_on_views_of_larger_buffers(fast, count, span, width, bias_by):
    rows, heads = 3, 2
    projected = torch.randn(rows, count, 3, heads, width)
    buffer = torch.randint(-126, 127, (2, rows + 2, heads, span + 3, width)).float()
    buffer[..., 0] = 127  # So that int8 holds each of them exactly.
    buffer *= torch.rand(*buffer.shape[:-1], 1) / 50
    bias = torch.randn((rows, 1, 1, span + 3) if bias_by == "row" else (1, heads, 1, span + 3))
    bias[0, 0, 0, span // 2 + 1 :] = -torch.inf

    def attend(operations, projected, buffer, bias):
        store = operations.new_store(*buffer.shape)
        operations.store(buffer[:, :, :, : span - 1], store[:, :, :, : span - 1])
        operations.store(buffer[:, :, :, span - 1 : span], store, torch.tensor([span - 1], device=store.device))
        return operations.attend(projected[:, :, 1].transpose(1, 2), store[:, :rows, :, :span], bias[..., :span], 0.7)

    ours = attend(fast, *(tensor.to(fast.device) for tensor in (projected, buffer, bias)))
    torch.testing.assert_close(ours.cpu(), attend(PLAIN, projected, buffer, bias), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("activation", "gated", "has_bias"), [("gelu_new", True, False), ("relu", False, True), ("gelu", False, True)]
)
@pytest.mark.parametrize("rows", [1, 11, 70])
def test_activated_layers(fast, activation, gated, has_bias, rows):
    layer, x = (torch.randn(192, 64), torch.randn(192) if has_bias else None, activation, gated), torch.randn(rows, 64)
    ours, expected = fast.activated_dense(*layer)(fast.place(x)).cpu(), PLAIN.activated_dense(*layer)(x)
    assert (ours - expected).norm() < 0.03 * expected.norm()


@pytest.mark.parametrize("family", ["pegasus", "bart", "t5"])
def test_tritons_kernels_write_what_plain_torch_does(family, caplog, monkeypatch):
    monkeypatch.setattr("workers.engine.native._MOST_CPU_REPLICAS", 1)  # The interpreter is for one thread.
    model, sources = random_model(CONFIGS[family]()), [Source(range(4, 21)), Source(range(30, 35))]
    decoding = Decoding(20, 3, (2,))
    ours = NativeGenerator(model, triton_operations(), decoding).generate(sources, 2)
    assert ours == NativeGenerator(model, PLAIN, decoding).generate(sources, 2)
    assert not caplog.records


def test_tritons_kernels_compile_for_an_h100():
    """The interpreter accepts code that the compiler does not, and compiling needs no GPU."""
    pytest.importorskip("triton")
    check = """
import triton
from triton.backends.compiler import GPUTarget
from workers.engine.gpu_kernels import add_norm, attend
for kernel, pointers, constants in [
    (add_norm, 5, {"WIDTH": 768, "BLOCK": 1024, "CENTRED": True}),
    (attend, 5, {"HEADS": 16, "COUNT": 4, "WIDTH": 64, "BLOCK": 128}),
]:
    types = ["*bf16"] * pointers + ["fp32"] + ["i32"] * 20
    signature = dict(zip(kernel.arg_names, types)) | dict.fromkeys(constants, "constexpr")
    source = triton.compiler.ASTSource(kernel, signature, constants)
    assert triton.compile(source, GPUTarget("cuda", 90, 32)).asm["cubin"]
"""
    subprocess.run([sys.executable, "-c", check], check=True, env=os.environ | {"TRITON_INTERPRET": "0"})


@needs_int8
def test_an_int8_row_does_not_depend_on_its_neighbours():
    torch.manual_seed(0)
    layer, rows = INT8.dense(torch.randn(96, 64), torch.randn(96)), torch.randn(11, 64)
    rows[1] *= 1000
    rows[2] = 0
    torch.testing.assert_close(layer(rows), torch.cat([layer(row[None]) for row in rows]))


@needs_int8
def test_int8_is_right_without_avx512_or_a_c_compiler(tmp_path):
    check = """
import torch
from workers.engine.cpu import Int8Operations
torch.manual_seed(0)
weight, x = torch.randn(256, 512).sign(), torch.randn(40, 512).sign()  # Full scale, where a 16-bit sum overflows.
torch.testing.assert_close(Int8Operations().dense(weight, None)(x), x @ weight.T, atol=1e-2, rtol=1e-4)
"""
    limits = {"ONEDNN_MAX_CPU_ISA": "AVX2", "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path), "PATH": ""}
    subprocess.run([sys.executable, "-c", check], check=True, env=os.environ | limits)
