"""Says on standard error what a training used, and what came of it."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

import typer

from wiredesk.training.corpus import Corpus
from wiredesk.training.fitting import Outcome

from .report import name_rejections


def report_outcome(folder: Path, outcome: Outcome, corpus: Corpus) -> None:
    _report_left_out(corpus)
    if outcome.losses:
        first, best = outcome.losses[0], min(outcome.losses)
        change = (
            f"reward from {-first:.3f} to {-best:.3f}" if outcome.rewarded else f"loss from {first:.3f} to {best:.3f}"
        )
        print(f"{folder}: trained on {outcome.examples:,} examples; validation {change}", file=sys.stderr)
    else:
        print(f"{folder}: it holds this training already", file=sys.stderr)


@contextlib.contextmanager
def reporting(*corpora: Corpus) -> Iterator[None]:
    """Also after a failure, whose cause is often what was left out."""
    try:
        yield
    finally:
        for corpus in corpora:
            _report_left_out(corpus)
            name_rejections(corpus.rejected)
    raise typer.Exit(1 if any(corpus.rejected for corpus in corpora) else 0)


def _report_left_out(corpus: Corpus) -> None:
    if causes := [f"{count:,} {cause}" for cause, count in corpus.left_out.most_common() if count]:
        print(f"left out: {'; '.join(causes)}", file=sys.stderr)
    corpus.left_out.clear()
