"""The abstractor of Zmandar et al., 2021: an LSTM encoder and decoder, with attention and copying.

Writing a word and copying one share a softmax, as in Gu et al., 2016. A number can only be copied.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .recurrent import LAYERS, RecurrentConfig, RecurrentModel, TwoWayLSTM, padded
from .words import END, MOST_WORDS, START, UNKNOWN, Lexicon

MOST_WRITTEN = 50

_DROPOUT = 0.3


class _Sources(NamedTuple):
    memory: Tensor
    """[sentences, words, width]"""
    outputs: Tensor
    """[sentences, words]: the output that copying each word gives, or -1. `words` has each output's word."""
    words: list[list[str]]
    state: tuple[Tensor, Tensor]


class Copier(RecurrentModel):
    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        width = config.width
        self._lexicon, self._written = Lexicon(config.shapes), {word: n for n, word in enumerate(config.written)}
        self.encoder, self.narrow = TwoWayLSTM(config.embedding, width, _DROPOUT), nn.Linear(2 * width, width)
        self.bridge = nn.Linear(width, 2 * LAYERS * width)
        self.decoder = nn.LSTM(config.embedding + width, width, LAYERS, batch_first=True, dropout=_DROPOUT)
        self.attend, self.point = nn.Linear(width, width), nn.Linear(width, width)
        self.combine, self.write = nn.Linear(2 * width, width), nn.Linear(width, len(config.written))
        self.dropout = nn.Dropout(_DROPOUT)
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(self, sentences: Sequence[list[str]], labels: Sequence[list[str]]) -> dict[str, Tensor]:
        sources = self._encode(sentences)
        numbered = [{word: number for number, word in reversed(list(enumerate(words)))} for words in sources.words]
        wanted = [
            [own.get(word, own[UNKNOWN]) for word in [*label, END]] for own, label in zip(numbered, labels, strict=True)
        ]
        targets = padded(wanted, -2).to(self.device)
        before = padded([self._lexicon.numbers([START, *label]) for label in labels], 0).to(self.device)
        chances, _ = self._decode(sources, before, nn.functional.pad(targets[:, :-1], (1, 0), value=-2), sources.state)
        given = chances.gather(-1, targets.clamp_min(0)[..., None]).squeeze(-1)
        return {"loss": -(given[targets >= 0] + 1e-9).log().mean()}

    @torch.inference_mode()
    def rewrite(self, sentences: Sequence[list[str]]) -> list[list[str] | None]:
        """Greedily. None for one that does not end in time."""
        sources = self._encode(sentences)
        state, last = sources.state, torch.full((len(sentences), 1), -2, device=self.device)
        written: list[list[str]] = [[START] for _ in sentences]
        for _ in range(MOST_WRITTEN + 1):
            before = torch.tensor(self._lexicon.numbers([words[-1] for words in written]), device=self.device)
            chances, state = self._decode(sources, before[:, None], last, state)
            chances[..., self._written[UNKNOWN]] = 0
            last = chances.argmax(-1)
            for words, known, (output,) in zip(written, sources.words, last.tolist(), strict=True):
                if words[-1] != END:
                    words.append(known[output])
            if all(words[-1] == END for words in written):
                break
        return [words[1:-1] if words[-1] == END else None for words in written]

    def _encode(self, sentences: Sequence[list[str]]) -> _Sources:
        read, count = [sentence[:MOST_WORDS] for sentence in sentences], len(self._written)
        outputs = padded([[self._written.get(word, count + own.index(word)) for word in own] for own in read])
        real = (outputs >= 0).to(self.device)
        numbers = padded([self._lexicon.numbers(own) for own in read], 0).to(self.device)
        memory = self.narrow(self.encoder(self.embeddings(numbers), real))
        mean = (memory * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        hidden, cell = self.bridge(mean).float().unflatten(1, (2, LAYERS, -1)).permute(1, 2, 0, 3).contiguous()
        return _Sources(
            memory, outputs.to(self.device), [self.config.written + own for own in read], (hidden.tanh(), cell)
        )

    def _decode(self, sources: _Sources, before: Tensor, last: Tensor, state: Any) -> tuple[Tensor, Any]:
        """The chance of each output, [sentences, steps, outputs]. `before` and `last` are the word before each step."""
        memory, outputs = sources.memory, sources.outputs[:, None]
        # Where that word stands in the source: its shape alone would not tell one number from another.
        places = (outputs == last[..., None]).to(memory)
        place = places @ memory / places.sum(-1, keepdim=True).clamp_min(1)
        hidden, state = self.decoder(self.dropout(torch.cat([self.embeddings(before), place], -1)), state)
        weights = (self.attend(hidden) @ memory.mT).masked_fill(outputs < 0, -torch.inf).softmax(-1)
        hidden = self.dropout(self.combine(torch.cat([hidden, weights @ memory], -1)).tanh())
        copying = (self.point(hidden) @ memory.mT).masked_fill(outputs < 0, -torch.inf)
        both = torch.cat([self.write(hidden), copying], -1).float().softmax(-1)
        writing, copied = both.split([len(self._written), copying.shape[-1]], -1)
        chances = nn.functional.pad(writing, (0, copied.shape[-1]))
        return chances.scatter_add(-1, outputs.clamp_min(0).expand_as(copied), copied), state
