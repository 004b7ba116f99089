"""A loaded model, seen as text in and headlines out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from schemas.settings import PRESETS, Settings
from stream.runtime.errors import CannotRun
from stream.text.cleaning import clean_line
from stream.text.sentences import split_sentences

from .cache import Draft
from .engine.checkpoint import Checkpoint
from .engine.contract import Decoding, Hypotheses, Source
from .engine.operations import Precision

_STORY_TOKENS = 70
_HEADLINE_TOKENS = 32
_INSTRUCTIONS = {"t5": "What is a good title for this?"}


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    """As much of the story as the model reads."""
    source: Source


class HeadlineModel:
    def __init__(self, settings: Settings) -> None:
        device = _device(settings.device)
        preset = settings.model or ("pegasus" if device.type == "cuda" else "base")
        self.name = PRESETS.get(preset, preset)
        checkpoint = _open(self.name)
        precision = Precision.fastest(device) if settings.precision == "auto" else Precision(device, "float32")
        self._beams = settings.beams
        self._tokenizer = checkpoint.tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._end = checkpoint.tokenizer.eos_token_id
        empty = self._tokenizer.encode("").ids
        instruction = self._tokenizer.encode(_INSTRUCTIONS.get(checkpoint.model.config.model_type, "")).ids
        self._before, self._after = empty[:-1], instruction[len(empty) - 1 :]
        frame = len(self._before) + len(self._after)
        longest = min(_STORY_TOKENS + frame, checkpoint.positions or _STORY_TOKENS + frame)
        self._story_tokens = longest - frame
        decoding = Decoding(longest, _HEADLINE_TOKENS, (settings.beams,))
        self._generator = checkpoint.generator(precision, decoding)
        self.batch_rows = self._generator.batch_rows
        self.full_batch_tokens = self.batch_rows * longest
        self._key_seed = hashlib.sha256(repr((checkpoint.revision, precision.name, decoding, self._after)).encode())

    def cache_key(self, text: str) -> str:
        digest = self._key_seed.copy()
        digest.update(text.encode())
        return digest.hexdigest()[:32]

    def prompts(self, texts: Sequence[str]) -> list[Prompt]:
        prompts = []
        for text, encoding in zip(texts, self._tokenizer.encode_batch(texts, add_special_tokens=False), strict=True):
            tokens = encoding.ids[: self._story_tokens]
            read = text[: encoding.token_to_chars(len(tokens) - 1)[1]] if tokens else ""
            prompts.append(Prompt(read, Source([*self._before, *tokens, *self._after])))
        return prompts

    def generate(self, prompts: Sequence[Prompt]) -> list[Hypotheses]:
        return self._generator.generate([prompt.source for prompt in prompts], self._beams)

    def draft(self, prompt: Prompt, hypotheses: Hypotheses) -> Draft:
        headlines = [headline for tokens in hypotheses if (headline := self._first_sentence(tokens))]
        return Draft(characters_read=len(prompt.text), headlines=headlines)

    def _first_sentence(self, tokens: list[int]) -> str:
        text = clean_line(self._tokenizer.decode(tokens).partition("<n>")[0])
        return text[slice(*split_sentences(text)[0])] if text else ""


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
