"""Stage 5: actor-critic training of the pointer, on the summaries that it would serve.

The paper rewards the nth sentence with its ROUGE-2 against the nth of the gold summary. Here it gets what it adds to
the whole summary's ROUGE-2 and ROUGE-1, so that order does not count and a sentence too many costs something.
"""

import itertools
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from schemas.trained import Trained
from workers.extractors.pointer import is_new
from workers.extractors.pointer_network import Document, PointerNetwork, likeliest
from workers.extractors.recurrent import padded
from workers.extractors.rewriting import Rewriter
from workers.extractors.words import Lexicon
from workers.loading import open_trained
from workers.prompting import training_record

from ..fitting import Outcome, fit
from ..overlap import f1, grams_of, words_of
from .extractor import collate, example_of
from .reports import Job, Labelled

_DISCOUNT, _SHARE_OF_RATE = 0.95, 0.1
_EPISODES_A_DOCUMENT = 4


def reinforce(
    labelled: Labelled, extractor: Path, rewriter: Rewriter, most_words: int, job: Job, folder: Path
) -> Outcome:
    actor = open_trained(_Actor, str(extractor), "pointer", "longform")
    actor.judge, lexicon = _Judge(labelled, rewriter, most_words), Lexicon(actor.config.shapes)
    examples = [
        (report.lot, example_of(report.candidates, lexicon) | {"labels": [number]})
        for number, (report, _) in enumerate(labelled)
    ]
    record = Trained(kind="pointer", base=None, job=f"{training_record(actor.config)} {most_words}")
    return fit(actor, None, record, examples, collate, job.schedule(_SHARE_OF_RATE, rewarded=True), job.device, folder)


def rewards_of(lines: Sequence[str], reference: str, most_words: int) -> list[float]:
    """For each line, and last for the stop, which costs the share by which the summary is too long."""
    wanted, words = {n: grams_of(words_of(reference), n) for n in (1, 2)}, list[str]()
    scores = [0.0]
    for line in lines:
        words += words_of(line)
        scores.append(sum(f1(grams_of(words, n), grams) for n, grams in wanted.items()))
    excess = max(0, sum(len(line.split()) for line in lines) / most_words - 1)
    return [after - before for before, after in itertools.pairwise(scores)] + [-excess]


class _Judge:
    """It rewrites each sentence once. One that fails the fact check counts as its source, as it is then served."""

    def __init__(self, labelled: Labelled, rewriter: Rewriter, most_words: int) -> None:
        self._labelled, self._rewriter, self._most_words = labelled, rewriter, most_words
        self._lines: dict[tuple[int, int], str] = {}

    def rewards(self, reports: list[int], picks: list[list[int]]) -> list[list[float]]:
        wanted = [[(report, index) for index in picked] for report, picked in zip(reports, picks, strict=True)]
        new = [(key, self._labelled[key[0]][0].candidates) for key in sorted(set().union(*wanted) - self._lines.keys())]
        rewrites = self._rewriter.rewrite([candidates.source(index) for (_, index), candidates in new])
        for (key, candidates), rewrite in zip(new, rewrites, strict=True):
            self._lines[key] = rewrite or candidates.sentences[key[1]]
        summaries = ([self._lines[key] for key in keys] for keys in wanted)
        return [
            # A line that says nothing new is not served.
            rewards_of(
                [line * is_new(line, lines[:n]) for n, line in enumerate(lines)],
                self._labelled[report][1].reference,
                self._most_words,
            )
            for report, lines in zip(reports, summaries, strict=True)
        ]


class _Actor(PointerNetwork):
    judge: _Judge

    def forward(self, documents: Sequence[Document], labels: Tensor) -> dict[str, Tensor]:
        """`labels` [documents, 1] number the reports. In validation, the loss is minus the greedy pointer's reward."""
        copies = _EPISODES_A_DOCUMENT if self.training else 1
        with torch.no_grad():  # Only the pointer learns.
            self.reader.eval()
            memory, allowed, reports = (one.repeat_interleave(copies, 0) for one in (*self.read(documents), labels))
        episode = self.play(memory, allowed, _sampled if self.training else likeliest)
        with torch.autocast(self.device.type, enabled=False):
            rewards = padded(self.judge.rewards(reports.flatten().tolist(), episode.picked()), 0).to(episode.values)
            if not self.training:
                return {"loss": -rewards.sum(1).mean()}
            steps, real = torch.arange(rewards.shape[1], device=self.device), episode.choices >= 0
            returns = rewards @ (_DISCOUNT ** (steps[:, None] - steps).clamp_min(0)).tril()
        errors = (returns - episode.values) * real
        # The critic cannot see how much of the gold summary a report holds. Its other episodes show that.
        luck = errors.detach().unflatten(0, (-1, copies))[..., 0].mean(1).repeat_interleave(copies)
        advantages = (errors.detach() - luck[:, None])[real]
        actor = -(episode.log_chances[real] * advantages / (advantages.std() + 1e-6)).mean()
        return {"loss": actor + errors[real].square().mean()}


def _sampled(step: int, log_chances: Tensor) -> Tensor:
    return log_chances.exp().multinomial(1).squeeze(1)
