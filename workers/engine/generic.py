"""Any other sequence-to-sequence checkpoint, such as ProphetNet or PEGASUS-X, through transformers' `generate`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig

from .contract import Decoding, Hypotheses, Source
from .operations import Operations


class GenericGenerator:
    def __init__(self, model: Any, operations: Operations, decoding: Decoding) -> None:
        self.batch_rows = 128 if operations.device.type == "cuda" else 32
        self._model, self._decoding = model.to(operations.device, operations.dtype), decoding
        # A summariser's own lengths and penalties do not suit headlines: keep only its special tokens.
        kept = ("decoder_start_token_id", "bos_token_id", "eos_token_id", "pad_token_id", "forced_bos_token_id")
        model.generation_config = GenerationConfig(**{name: getattr(model.generation_config, name) for name in kept})

    @torch.inference_mode()
    def generate(self, sources: Sequence[Source], beams: int = 1) -> list[Hypotheses]:
        results, step = [], max(1, self.batch_rows // beams)
        for first in range(0, len(sources), step):
            results += self._generate(sources[first : first + step], beams)
        return results

    def _generate(self, sources: Sequence[Source], beams: int) -> list[Hypotheses]:
        tokens = pad_sequence([torch.tensor(source.tokens) for source in sources], batch_first=True, padding_value=-1)
        tokens = tokens.to(self._model.device)
        options: dict[str, Any] = {"length_penalty": self._decoding.length_penalty} if beams > 1 else {}
        if (general := self._decoding.general_vocabulary) is not None:
            options["prefix_allowed_tokens_fn"] = lambda story, past: sources[story].allowed_after(
                int(past[-1]), general
            )
        output = self._model.generate(
            input_ids=tokens.masked_fill(tokens < 0, self._model.generation_config.pad_token_id),
            attention_mask=(tokens >= 0).long(),
            max_new_tokens=self._decoding.max_new_tokens,
            num_beams=beams,
            num_return_sequences=beams,
            **options,
        )
        return [[self._until_end(row) for row in story] for story in output[:, 1:].unflatten(0, (-1, beams)).tolist()]

    def _until_end(self, tokens: list[int]) -> list[int]:
        end = self._model.generation_config.eos_token_id
        return tokens[: tokens.index(end) + 1] if end in tokens else tokens
