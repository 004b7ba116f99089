"""The model that writes headlines."""

import atexit
import ctypes
import gc
import hashlib
import importlib
import platform
from collections.abc import Sequence
from pathlib import Path

from schemas.settings import Settings

from .engine.contract import Decoding, Hypotheses
from .engine.devices import fastest_operations
from .engine.operations import Operations
from .loading import checkpoint_name, device_of, open_checkpoint
from .prompting import Prompt, Prompter, recipe_of

_PROBE = "Acme said that its profit rose."
_SECOND_TRY_BEAMS = 4
_RULES = ("stream.text", "workers.headline", "workers.prompting", "workers.vocabulary")


class HeadlineModel:
    def __init__(self, settings: Settings) -> None:
        device = device_of(settings)
        self.name = checkpoint_name(settings, device)
        checkpoint = open_checkpoint(self.name)
        operations = fastest_operations(device) if settings.precision == "auto" else Operations(device)
        recipe = recipe_of(checkpoint.model.config)
        self.has_house_style = recipe.house_words is not None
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
