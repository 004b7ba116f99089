"""Chooses the operations for a device. Each device's libraries are imported only for it."""

import importlib.util
import platform

import torch

from .operations import Operations


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def fastest_operations(device: torch.device) -> Operations:
    if device.type == "cuda":
        # Never float16: PEGASUS and T5 overflow in it.
        dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
        if not importlib.util.find_spec("triton"):
            return Operations(device, dtype)
        from .gpu import TritonOperations

        return TritonOperations(device, dtype)
    if not (torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")):
        return Operations(device)
    from .cpu import Int8Operations

    return Int8Operations()
