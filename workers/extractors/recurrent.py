"""What the pointer network and the copying rewriter share."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

LAYERS = 2


class RecurrentConfig(transformers.PreTrainedConfig):
    model_type = "wiredesk-recurrent"

    def __init__(
        self, shapes: Sequence[str] = (), written: Sequence[str] = (), embedding: int = 0, width: int = 0, **others: Any
    ) -> None:
        """`shapes` are the words that it knows, and `written` those that it may write without copying."""
        self.shapes, self.written, self.embedding, self.width = list(shapes), list(written), embedding, width
        super().__init__(**others)


class RecurrentModel(transformers.PreTrainedModel):
    config_class = RecurrentConfig

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        self.embeddings = nn.Embedding(len(config.shapes), config.embedding, padding_idx=0)

    def _init_weights(self, module: nn.Module) -> None:
        """torch's own suit these layers."""


class TwoWayLSTM(nn.Module):
    """Padding changes no output. A packed sequence would do that too, but misses the CPU's fast kernel."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        sizes = [inputs, *[2 * width] * (LAYERS - 1)]
        self.forwards = nn.ModuleList(nn.LSTM(size, width, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, width, batch_first=True) for size in sizes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, rows: Tensor, real: Tensor) -> Tensor:
        """[batch, steps, inputs] to [batch, steps, 2 * width]."""
        steps = torch.arange(real.shape[1], device=real.device)
        mirror = torch.where(real, real.sum(1, keepdim=True) - 1 - steps, steps)
        batch = torch.arange(len(real), device=real.device)[:, None]
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            rows = self.dropout(rows)
            rows = torch.cat([forwards(rows)[0], backwards(rows[batch, mirror])[0][batch, mirror]], -1)
        return rows


def padded(rows: Sequence[Sequence[Any]], filler: int = -1) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)
