"""Loads the model that the settings name."""

import atexit
import ctypes
import gc
import hashlib
import importlib
import platform
from collections.abc import Sequence
from pathlib import Path

import torch

from schemas.settings import PRESETS, Settings
from stream.runtime.errors import CannotRun

from .engine.checkpoint import Checkpoint
from .engine.contract import Decoding, Hypotheses
from .engine.devices import fastest_operations
from .engine.operations import Operations
from .prompting import RECIPES, Prompt, Prompter, Recipe

_PROBE = "Acme said that its profit rose."
_SECOND_TRY_BEAMS = 4
_RULES = ("stream.text", "workers.headline", "workers.prompting", "workers.vocabulary")


class HeadlineModel:
    def __init__(self, settings: Settings) -> None:
        device = _device(settings.device)
        preset = settings.model or ("pegasus" if device.type == "cuda" else "base")
        self.name = PRESETS.get(preset, preset)
        checkpoint = _open(self.name)
        operations = fastest_operations(device) if settings.precision == "auto" else Operations(device)
        recipe = RECIPES.get(checkpoint.model.config.model_type, Recipe())
        self.prompter = Prompter(checkpoint.tokenizer, recipe, checkpoint.positions)
        self.beam_widths = tuple(sorted({settings.beams, max(settings.beams, _SECOND_TRY_BEAMS)}))
        """For the first try, and for a second if that gave no good headline."""
        decoding = Decoding(
            self.prompter.longest_source,
            recipe.headline_tokens,
            self.beam_widths,
            general_vocabulary=self.prompter.vocabulary.general,
            max_own_tokens=self.prompter.most_own_tokens,
        )
        self._generator = checkpoint.generator(operations, decoding)
        self.batch_stories = self._generator.batch_rows
        identity = (_rules_digest(), checkpoint.revision, operations.precision, recipe, decoding)
        self._key_seed = hashlib.sha256(repr(identity).encode())
        del checkpoint
        self.probe(settings.beams)  # No story should wait for a compiler.
        _settle_memory()

    def cache_key(self, text: str) -> str:
        digest = self._key_seed.copy()
        digest.update(text.encode())
        return digest.hexdigest()[:32]

    def probe(self, beams: int) -> None:
        """Raises if the model fails on a story that is known to be good."""
        self.generate(self.prompter.prompts([_PROBE]), beams)

    def generate(self, prompts: Sequence[Prompt], beams: int) -> list[Hypotheses]:
        return self._generator.generate([prompt.source for prompt in prompts], beams)


def _rules_digest() -> str:
    """Of the code that prompts and checks, so that a stricter check never serves what a laxer one cached."""
    digest = hashlib.sha256()
    for name in _RULES:
        source = Path(str(importlib.import_module(name).__file__))
        files = [*source.parent.rglob("*.py"), *source.parent.rglob("*.txt")] if source.stem == "__init__" else [source]
        for file in sorted(files):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _settle_memory() -> None:
    """Converting weights leaves some 200 MB of holes in glibc's heap."""
    gc.unfreeze()  # An earlier model.
    gc.collect()
    gc.freeze()  # A full collection over torch's and transformers' objects would hold every story for 0.4 s.
    atexit.register(gc.unfreeze)  # Triton complains of leaks if its objects outlive the interpreter.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(name.partition(":")[2] or 0)
    if index >= torch.cuda.device_count():
        raise CannotRun(f"cannot use {name}: torch sees {torch.cuda.device_count()} GPUs; give --device cpu")
    return torch.device("cuda", index)


def _open(name: str) -> Checkpoint:
    try:
        return Checkpoint.open(name)
    except Exception as error:  # transformers, the hub and safetensors each raise their own kinds.
        cause = str(error).strip().partition("\n")[0][:300]
        others = ", ".join(preset for preset, checkpoint in PRESETS.items() if checkpoint != name)
        raise CannotRun(
            f"cannot load the model {name} ({cause}). Give --model a folder, another hub name, or a preset: {others}"
        ) from None
