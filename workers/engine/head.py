"""The output projection, cut down to the tokens that a story may write.

Its columns are the general vocabulary, which all stories share, and then each story's own tokens.
"""

import torch
from torch import Tensor
from torch.nn import functional

from .contract import ANYWHERE, Decoding
from .operations import Operations

_ALIGNMENT = 64  # The fast GPU kernels need aligned sizes, and PEGASUS' vocabulary is odd.


class Head:
    def __init__(self, weight: Tensor, bias: Tensor, decoding: Decoding, operations: Operations) -> None:
        general = decoding.general_vocabulary
        tokens = torch.arange(len(weight)) if general is None else torch.tensor(general)
        spare = -len(tokens) % _ALIGNMENT
        self._general = operations.dense(
            functional.pad(weight[tokens], (0, 0, 0, spare)), functional.pad(bias[tokens], (0, spare), value=-torch.inf)
        )
        self.general_tokens = functional.pad(tokens, (0, spare)).to(operations.device)
        kept = 1 if general is None else len(weight)  # With every token general, no story has any of its own.
        self._weight, self._bias = (
            operations.place(weight[:kept], operations.storage_dtype),
            operations.place(bias[:kept]),
        )

    def own_rows(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Weights [stories, slots, width] and biases for `tokens` [stories, slots], in which -1 is an empty slot."""
        return self._weight[tokens], self._bias[tokens].masked_fill_(tokens < 0, -torch.inf)

    def logits(self, hidden: Tensor, last: Tensor, own: Tensor, own_weights: Tensor, own_biases: Tensor) -> Tensor:
        """`hidden` [stories * beams, width] to float32 [stories, beams, columns].

        `last` [stories, beams] is the token just written, and `own` [stories, slots, 3] holds each `OwnToken`.
        """
        general: Tensor = self._general(hidden).unflatten(0, last.shape)
        if not own.shape[1]:
            return general.float()
        after, binding = own[:, None, :, 1], own[:, None, :, 2] > 0
        chained = after == last[:, :, None]
        mid_word = (chained & binding).any(-1, keepdim=True)
        own_logits = (own_weights @ hidden.unflatten(0, last.shape).mT).mT + own_biases[:, None]
        own_logits = torch.where(chained | ((after == ANYWHERE) & ~mid_word), own_logits, -torch.inf)
        return torch.cat([general.masked_fill_(mid_word, -torch.inf), own_logits], -1).float()

    def tokens(self, columns: Tensor, own_tokens: Tensor) -> Tensor:
        """The token in each of `columns` [stories, any]."""
        shared = len(self.general_tokens)
        general = self.general_tokens[columns.clamp_max(shared - 1)]
        if not own_tokens.shape[1]:
            return general
        own = own_tokens.gather(1, (columns - shared).clamp_min(0)).clamp_min(0)
        return torch.where(columns < shared, general, own)
