"""Opens an ordinary Hugging Face checkpoint, from the hub or a folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from .contract import Decoding, Generator
from .families import is_native
from .generic import GenericGenerator
from .halving import HalvingGenerator
from .native import NativeGenerator
from .operations import Operations
from .word_pieces import with_offsets

_MODEL_FILES = (".safetensors", ".bin", ".json", ".model", ".txt")


@dataclass(frozen=True)
class Checkpoint:
    model: Any
    tokenizer: Any
    revision: str
    """Changes whenever the weights, the configuration or the tokenizer do."""

    @classmethod
    def open(cls, name: str) -> "Checkpoint":
        quieten_transformers()
        model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
        )
        # transformers fills gaps with random numbers. Only PEGASUS' positions and logit bias are rightly absent.
        optional = ("final_logits_bias", *["embed_positions.weight"] * (model.config.model_type == "pegasus"))
        if missing := sorted(key for key in report["missing_keys"] if not key.endswith(optional)):
            raise ValueError(f"its weights lack {len(missing)} tensors, such as {missing[0]}")
        tokenizer = with_offsets(transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False))
        if len(tokenizer) * 2 < model.config.vocab_size:  # With no files, transformers makes up an empty one.
            raise ValueError("its tokenizer files are missing")
        revision = _digest(Path(name)) if Path(name).is_dir() else model.config._commit_hash
        return cls(model.eval(), tokenizer, revision)

    @property
    def positions(self) -> int | None:
        """The longest input that the model can read. T5 has no such limit."""
        return getattr(self.model.config, "max_position_embeddings", None)

    def generator(self, operations: Operations, decoding: Decoding) -> Generator:
        kind = NativeGenerator if is_native(self.model.config) else GenericGenerator
        return HalvingGenerator(kind(self.model, operations, decoding))


def quieten_transformers() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in _MODEL_FILES:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
