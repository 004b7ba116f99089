import os
import subprocess
import sys

import pytest
import torch

from workers.engine.operations import Precision

CPU = Precision.fastest(torch.device("cpu"))
pytestmark = pytest.mark.skipif(CPU.name != "int8", reason="this CPU has no int8 kernels")


def test_an_int8_row_does_not_depend_on_its_neighbours():
    torch.manual_seed(0)
    layer, rows = CPU.dense(torch.randn(96, 64), torch.randn(96)), torch.randn(5, 64)
    rows[1] *= 1000
    rows[2] = 0
    torch.testing.assert_close(layer(rows), torch.cat([layer(row[None]) for row in rows]))


@pytest.mark.parametrize("instructions", ["AVX2", "ALL"])
def test_int8_is_right_with_and_without_avx512(instructions):
    check = """
import torch
from workers.engine.operations import Precision
torch.manual_seed(0)
weight, x = torch.randn(256, 512).sign(), torch.randn(40, 512).sign()  # Full scale, where a 16-bit sum overflows.
layer = Precision(torch.device("cpu"), "int8").dense(weight, None)
torch.testing.assert_close(layer(x), x @ weight.T, atol=1e-2, rtol=1e-4)
"""
    subprocess.run([sys.executable, "-c", check], check=True, env=os.environ | {"ONEDNN_MAX_CPU_ISA": instructions})
