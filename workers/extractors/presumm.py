"""PreSumm: Liu and Lapata, "Text Summarization with Pretrained Encoders", 2019.

It departs from the paper on a document longer than its positions, which it reads in windows and does not cut off.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from schemas.records import Request
from schemas.settings import Settings

from ..engine.devices import has_bfloat16
from ..loading import device_of, open_trained
from .contract import Extract

_SENTENCE_LAYERS = 2
_MOST_SENTENCE_TOKENS = 200
_TOKENS_A_PASS = 4096


@dataclass(frozen=True, slots=True)
class Window:
    sentences: list[list[int]]
    """Each between [CLS] and [SEP]."""
    first: int
    """The number of its first sentence in the document."""

    @property
    def tokens(self) -> int:
        return sum(map(len, self.sentences))


def windows_of(texts: list[str], tokenizer: Any, positions: int) -> list[Window]:
    windows, room = list[Window](), 0
    for number, tokens in enumerate(
        tokenizer(texts, truncation=True, max_length=min(positions, _MOST_SENTENCE_TOKENS))["input_ids"]
    ):
        if len(tokens) > room:
            windows.append(Window([], number))
            room = positions
        windows[-1].sentences.append(tokens)
        room -= len(tokens)
    return windows


def tensors_of(windows: Sequence[Window]) -> dict[str, Tensor]:
    """`PreSumm`'s arguments. Padding is -1."""
    lengths = [torch.tensor([len(sentence) for sentence in window.sentences]) for window in windows]
    rows = {
        "input_ids": [torch.tensor([token for one in window.sentences for token in one]) for window in windows],
        "segments": [(torch.arange(len(own)) % 2).repeat_interleave(own) for own in lengths],
        "starts": [own.cumsum(0) - own for own in lengths],
        "numbers": [window.first + torch.arange(len(window.sentences)) for window in windows],
    }
    return {name: pad_sequence(values, batch_first=True, padding_value=-1) for name, values in rows.items()}


class PreSumm(transformers.BertPreTrainedModel):
    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.bert = transformers.BertModel(config, add_pooling_layer=False)
        sizes = config.hidden_size, config.num_attention_heads, config.intermediate_size
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(*sizes, activation="gelu", batch_first=True, norm_first=True)
            for _ in range(_SENTENCE_LAYERS)
        )
        self.norm, self.scorer = nn.LayerNorm(config.hidden_size), nn.Linear(config.hidden_size, 1)
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(
        self, input_ids: Tensor, segments: Tensor, starts: Tensor, numbers: Tensor, labels: Tensor | None = None
    ) -> dict[str, Tensor]:
        """The first two are [windows, tokens]; the others, and the logits, [windows, sentences]."""
        words = self.bert(input_ids.clamp_min(0), input_ids >= 0, segments.clamp_min(0)).last_hidden_state
        hidden = words.take_along_dim(starts.clamp_min(0)[..., None], 1) + _sinusoids(numbers, words.shape[-1])
        for layer in self.layers:
            hidden = layer(hidden, src_key_padding_mask=starts < 0)
        logits, real = self.scorer(self.norm(hidden)).squeeze(-1).float(), starts >= 0
        if labels is None:
            return {"logits": logits}
        return {"loss": functional.binary_cross_entropy_with_logits(logits[real], labels[real])}


def _sinusoids(numbers: Tensor, width: int) -> Tensor:
    angles = numbers[..., None] / 10_000 ** (torch.arange(0, width, 2, device=numbers.device) / width)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(-2)


class PreSummExtractor:
    name, batch_stories = "presumm", 64

    def __init__(self, settings: Settings) -> None:
        self._k, self._device = settings.k, device_of(settings)
        self._in_bfloat16 = settings.precision == "auto" and has_bfloat16(self._device)
        self._network = open_trained(PreSumm, settings.extractor_model, "presumm", "presumm").to(self._device)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(
            settings.extractor_model, split_special_tokens=True
        )
        self.probe(1)

    def parts(self, request: Request) -> list[Window]:
        return self._windows(request.sentence_texts())

    def _windows(self, sentences: list[str]) -> list[Window]:
        return windows_of(sentences, self._tokenizer, self._network.config.max_position_embeddings)

    def probe(self, beams: int) -> None:
        self.generate(self._windows(["Profit rose."]), beams)

    @torch.inference_mode()
    def generate(self, windows: Sequence[Window], beams: int) -> list[list[float]]:
        """Each sentence's score. Windows of like length go together, so that little is padding."""
        scores: dict[int, list[float]] = {}
        left = sorted(range(len(windows)), key=lambda index: -windows[index].tokens)
        while left:
            count = max(1, _TOKENS_A_PASS // windows[left[0]].tokens)
            together, left = left[:count], left[count:]
            tensors = tensors_of([windows[index] for index in together])
            with torch.autocast(self._device.type, torch.bfloat16, self._in_bfloat16):
                logits = self._network(**{name: value.to(self._device) for name, value in tensors.items()})["logits"]
            scores.update(zip(together, logits.tolist(), strict=True))
        return [scores[index][: len(window.sentences)] for index, window in enumerate(windows)]

    def extract(self, request: Request, outputs: Sequence[list[float]]) -> Extract:
        scores = [score for window in outputs for score in window]
        best = sorted(range(len(scores)), key=lambda index: -scores[index])[: self._k]
        return Extract(f"{self.name}-{self._k}", sorted(best))
