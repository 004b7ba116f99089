"""The extractor of Zmandar et al., 2021: a CNN over each sentence, an LSTM over the document, and a pointer.

It departs from the paper in reading only the sentences that `auto` ranks best, each with that score and its place.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from schemas.records import Request
from stream.text.extractors.results import salience

from .recurrent import RecurrentConfig, RecurrentModel, TwoWayLSTM, padded
from .words import MOST_WORDS, Lexicon, split

STOP = 0
"""The pointer's first choice. Choice n is candidate n - 1."""

_FEWEST_CANDIDATES, _MOST_CANDIDATES, _SENTENCES_A_CANDIDATE = 48, 400, 6
_SPANS = 3, 4, 5
_DROPOUT = 0.25


def candidates_of(request: Request) -> dict[int, tuple[float, float]]:
    """By the sentence's number, in order: its score and its place."""
    scores = salience(request.story.body, request.sentences)
    count = min(_MOST_CANDIDATES, max(_FEWEST_CANDIDATES, len(scores) // _SENTENCES_A_CANDIDATE))
    best = sorted(range(len(scores)), key=lambda number: -scores[number])[:count]
    return {number: (round(scores[number] / 4, 3), round(number / len(scores), 3)) for number in sorted(best)}


@dataclass(frozen=True, slots=True)
class Document:
    sentences: list[list[int]]
    features: list[tuple[float, float]]

    @classmethod
    def of(cls, sentences: Sequence[str], features: Sequence[tuple[float, float]], lexicon: Lexicon) -> "Document":
        return cls([lexicon.numbers(split(sentence)[:MOST_WORDS]) for sentence in sentences], list(features))


class Episode(NamedTuple):
    """Each is [documents, steps]. After its stop, a document's choices are -1."""

    choices: Tensor
    log_chances: Tensor
    values: Tensor

    def picked(self) -> list[list[int]]:
        return [[choice - 1 for choice in row if choice > STOP] for row in self.choices.tolist()]


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.key, self.query, self.score = nn.Linear(2 * width, width), nn.Linear(width, width), nn.Linear(width, 1)

    def forward(self, query: Tensor, keys: Tensor, allowed: Tensor) -> Tensor:
        scores: Tensor = self.score((keys + self.query(query)[:, None]).tanh()).squeeze(-1)
        return scores.float().masked_fill(~allowed, -torch.inf)


class PointerNetwork(RecurrentModel):
    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        width, filters = config.width, config.embedding // len(_SPANS)
        self.filters = nn.ModuleList(nn.Linear(span * config.embedding, filters) for span in _SPANS)
        self.reader = TwoWayLSTM(filters * len(_SPANS) + 2, width, _DROPOUT)
        self.stop = nn.Parameter(torch.zeros(2 * width))
        self.cell = nn.LSTMCell(2 * width, width)
        self.glimpse, self.pointer = _Attention(width), _Attention(width)
        self.critic = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(self, documents: Sequence[Document], labels: Tensor) -> dict[str, Tensor]:
        """`labels` [documents, steps] are the choices to learn, each row's last a stop."""
        episode = self.play(*self.read(documents), lambda step, _: labels[:, step].clamp_min(STOP))
        return {"loss": -episode.log_chances.sum() / (labels >= 0).sum()}

    def read(self, documents: Sequence[Document]) -> tuple[Tensor, Tensor]:
        """What each choice stands for, [documents, choices, 2 * width], and which choices there are."""
        real = padded([[1] * len(document.sentences) for document in documents], 0).bool().to(self.device)
        vectors = self._sentence_vectors([sentence for document in documents for sentence in document.sentences])
        rows = vectors.new_zeros(*real.shape, vectors.shape[1]).index_put((real,), vectors)
        features = padded([document.features for document in documents], 0).to(rows)
        memory = self.reader(torch.cat([rows, features], -1), real)
        return torch.cat([self.stop.expand(len(memory), 1, -1), memory], 1), functional.pad(real, (1, 0), value=True)

    def play(self, memory: Tensor, allowed: Tensor, choose: Callable[[int, Tensor], Tensor]) -> Episode:
        """Picks sentences, at least one and none twice, until each document has stopped."""
        rows, allowed = torch.arange(len(memory), device=self.device), allowed.clone()
        glimpsed, pointed = self.glimpse.key(memory), self.pointer.key(memory)
        last, state, going = memory[:, STOP], None, torch.ones_like(allowed[:, 0])
        steps: list[tuple[Tensor, Tensor, Tensor]] = []
        while going.any():
            allowed[:, STOP] = bool(steps)
            state = self.cell(last, state)
            weights = self.glimpse(state[0], glimpsed, allowed).softmax(-1)
            query = state[0] + (weights[..., None] * glimpsed).sum(1)
            log_chances = self.pointer(query, pointed, allowed).log_softmax(-1)
            choice = choose(len(steps), log_chances)
            value = self.critic(query.detach()).squeeze(-1).float()
            steps.append((choice.where(going, -1), log_chances[rows, choice] * going, value * going))
            last, going = memory[rows, choice], going & (choice != STOP)
            allowed = allowed.index_put((rows, choice), torch.tensor(False, device=self.device))
        return Episode(*(torch.stack(column, 1) for column in zip(*steps, strict=True)))

    def _sentence_vectors(self, sentences: list[list[int]]) -> Tensor:
        """Each filter's best match. The sentences are read end to end, so none is padded to the longest."""
        gap = [0] * (max(_SPANS) - 1)
        words = torch.tensor([word for sentence in sentences for word in (*sentence, *gap)], device=self.device)
        lengths = torch.tensor([len(sentence) for sentence in sentences], device=self.device)
        windows = self.embeddings(words.unfold(0, max(_SPANS), 1)[words[: -len(gap)] > 0]).flatten(1)
        matches = torch.cat([one(windows[:, : one.in_features]) for one in self.filters], -1).float()
        return torch.segment_reduce(matches, "max", lengths=lengths).relu()


def likeliest(step: int, log_chances: Tensor) -> Tensor:
    """It stops only if that is likelier than all the sentences together, since they share the chance of going on."""
    return torch.where(log_chances[:, STOP].exp() > 0.5, STOP, log_chances[:, 1:].argmax(-1) + 1)
