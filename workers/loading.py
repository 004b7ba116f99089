"""Finds the device and the checkpoint that the settings name, or says why it cannot."""

from typing import Any

import torch

from schemas.settings import PRESETS, Settings
from stream.runtime.errors import CannotRun

from .engine.checkpoint import Checkpoint, quieten_transformers
from .prompting import training_record


def device_of(settings: Settings) -> torch.device:
    name = settings.device
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(name.partition(":")[2] or 0)
    if index >= torch.cuda.device_count():
        raise CannotRun(f"cannot use {name}: torch sees {torch.cuda.device_count()} GPUs; give --device cpu")
    return torch.device("cuda", index)


def checkpoint_name(settings: Settings, device: torch.device) -> str:
    preset = settings.model or ("pegasus" if device.type == "cuda" else "base")
    return PRESETS.get(preset, preset)


def open_checkpoint(name: str) -> Checkpoint:
    try:
        return Checkpoint.open(name)
    except Exception as error:  # transformers, the hub and safetensors each raise their own kinds.
        others = ", ".join(preset for preset, checkpoint in PRESETS.items() if checkpoint != name)
        raise cannot_load(name, error, f"Give --model a folder, another hub name, or a preset: {others}") from None


def open_trained(network: Any, name: str | None, kind: str, command: str) -> Any:
    """A network of our own, as `wiredesk train` saved it. Only safetensors are read: a pickle could run code."""
    quieten_transformers()
    try:
        record = training_record(network.config_class.from_pretrained(name))
        if not (record and record.kind == kind):
            raise ValueError("it holds another kind of model")
        model, report = network.from_pretrained(name, use_safetensors=True, output_loading_info=True)
        if report["missing_keys"]:
            raise ValueError("its weights are incomplete")
    except Exception as error:
        raise cannot_load(str(name), error, f"Give a folder from `wiredesk train {command}`") from None
    return model.eval()


def cannot_load(name: str, error: Exception, advice: str) -> CannotRun:
    cause = str(error).strip().partition("\n")[0][:300]
    return CannotRun(f"cannot load the model {name} ({cause}). {advice}")
