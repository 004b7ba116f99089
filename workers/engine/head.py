"""The output projection, cut down to the tokens that a story may write.

Its columns are the general vocabulary, which all stories share, and then each story's own tokens.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from .operations import Precision

_ALIGNMENT = 64  # The fast GPU kernels need aligned sizes, and PEGASUS' vocabulary is odd.


class Head:
    def __init__(self, weight: Tensor, bias: Tensor, general: Sequence[int] | None, precision: Precision) -> None:
        tokens = torch.arange(len(weight)) if general is None else torch.tensor(general)
        spare = -len(tokens) % _ALIGNMENT
        self._general = precision.dense(
            functional.pad(weight[tokens], (0, 0, 0, spare)), functional.pad(bias[tokens], (0, spare), value=-torch.inf)
        )
        self.general_tokens = functional.pad(tokens, (0, spare)).to(precision.device)
        kept = 1 if general is None else len(weight)  # With every token general, no story has any of its own.
        self._weight, self._bias = precision.place(weight[:kept]), precision.place(bias[:kept])

    def own_rows(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Weights [stories, slots, width] and biases for `tokens` [stories, slots], in which -1 is an empty slot."""
        return self._weight[tokens], self._bias[tokens].masked_fill_(tokens < 0, -torch.inf)

    def logits(self, hidden: Tensor, own_weights: Tensor, own_biases: Tensor) -> Tensor:
        """[stories * beams, width] to float32 [stories, beams, columns]."""
        by_story = hidden.unflatten(0, (len(own_weights), -1))
        general: Tensor = self._general(hidden).unflatten(0, by_story.shape[:2])
        if not own_weights.shape[1]:
            return general.float()
        own = (own_weights @ by_story.mT).mT + own_biases[:, None]
        return torch.cat([general, own], -1).float()

    def tokens(self, columns: Tensor, own_tokens: Tensor) -> Tensor:
        """The token in each of `columns` [stories, any]."""
        shared = len(self.general_tokens)
        general = self.general_tokens[columns.clamp_max(shared - 1)]
        if not own_tokens.shape[1]:
            return general
        own = own_tokens.gather(1, (columns - shared).clamp_min(0)).clamp_min(0)
        return torch.where(columns < shared, general, own)
