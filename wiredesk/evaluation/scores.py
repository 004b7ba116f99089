"""The measures."""

import functools
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from stream.runtime.errors import CannotRun
from stream.text.facts.amounts import unsupported_figure
from stream.text.facts.passage import Passage
from stream.text.tickers import without_codes

from .skip_bigrams import rouge_su4
from .systems import Output, System

MEASURES = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "rougeSU4": "ROUGE-SU4",
    "bertscore": "BERTScore",
}
_RESAMPLES = 1000

PairScorer = Callable[[Sequence[str], Sequence[str]], ArrayLike]


class Estimate(BaseModel):
    """A mean, and its 95% bootstrap interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, scores: ArrayLike) -> "Estimate":
        values, rng = np.asarray(scores, dtype=float), np.random.default_rng(0)
        low, high = np.percentile([rng.choice(values, len(values)).mean() for _ in range(_RESAMPLES)], [2.5, 97.5])
        return cls(mean=round(values.mean(), 4), low=round(low, 4), high=round(high, 4))


class Scores(BaseModel):
    model: str | None
    extractor: str
    stories: int
    rouge1: Estimate
    rouge2: Estimate
    rougeL: Estimate
    rougeSU4: Estimate
    bertscore: Estimate | None
    origins: dict[str, float]
    unsupported_figures: float
    """The share of outputs that hold a figure which the fact check cannot find in their story."""


class _Tokenizer(DefaultTokenizer):  # type: ignore[misc]
    """rouge-score's own, with stemming. That is most of its time, so each word is stemmed once."""

    def __init__(self) -> None:
        super().__init__(use_stemmer=True)
        self._stemmer.stem = functools.cache(self._stemmer.stem)


def score(
    system: System, outputs: Sequence[Output], references: Sequence[Sequence[str]], bertscore: PairScorer | None
) -> Scores:
    """A story with several references gets the mean of its scores against each."""
    tokenizer = _Tokenizer()
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=tokenizer)
    pairs = [(output.text, reference) for output, own in zip(outputs, references, strict=True) for reference in own]
    counts = np.array([len(own) for own in references])

    def estimate(of_pairs: ArrayLike) -> Estimate:
        return Estimate.of(np.add.reduceat(np.asarray(of_pairs), counts.cumsum() - counts) / counts)

    rouge = [scorer.score(reference, text) for text, reference in pairs]
    rouge1, rouge2, rouge_l = (estimate([pair[name].fmeasure for pair in rouge]) for name in scorer.rouge_types)
    origins = Counter(output.origin for output in outputs)
    return Scores(
        model=system.model,
        extractor=system.extractor,
        stories=len(outputs),
        rouge1=rouge1,
        rouge2=rouge2,
        rougeL=rouge_l,
        rougeSU4=estimate([rouge_su4(*map(tokenizer.tokenize, pair)) for pair in pairs]),
        bertscore=estimate(bertscore(*zip(*pairs, strict=True))) if bertscore else None,
        origins={origin: round(count / len(outputs), 4) for origin, count in origins.most_common()},
        unsupported_figures=round(sum(map(_holds_unsupported_figure, outputs)) / len(outputs), 6),
    )


def _holds_unsupported_figure(output: Output) -> bool:
    story = Passage(without_codes(output.body))
    written = (line for line in output.text.splitlines() if line not in output.body)
    return any(unsupported_figure(Passage(without_codes(line)), story) for line in written)


def load_bertscore(model: str) -> PairScorer:
    """F1 with IDF weights, rescaled against bert-score's baseline for the model."""
    try:
        from bert_score import BERTScorer
        from bert_score.utils import model2layers

        from workers.engine.checkpoint import quieten_transformers
    except ImportError:
        raise CannotRun("BERTScore needs an extra: pip install '.[bertscore]'") from None
    short_name = model if model in model2layers else model.rpartition("/")[2]
    baseline = resources.files("bert_score") / "rescale_baseline" / "en" / f"{short_name}.tsv"
    if not baseline.is_file():
        raise CannotRun(f"bert-score has no baseline for {model}: try FacebookAI/roberta-large")
    try:
        options = {"rescale_with_baseline": True, "baseline_path": str(baseline), "idf": True, "lang": "en"}
        quieten_transformers()
        # With threads it would fork, from a process that has some of its own.
        scorer = BERTScorer(model_type=model, nthreads=0, num_layers=model2layers[short_name], **options)
    except OSError as error:
        raise CannotRun(f"cannot load {model} for BERTScore: {str(error).splitlines()[0]}") from None
    return functools.partial(_bertscore, scorer)


def _bertscore(scorer: Any, texts: Sequence[str], references: Sequence[str]) -> ArrayLike:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of new IDF weights, which we mean.
        scorer.compute_idf(list(references))
        return np.asarray(scorer.score(list(texts), list(references))[2], float)
