"""The commands that train models. Run one again, and it goes on where it was stopped."""

import functools
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from . import options as opt

if TYPE_CHECKING:  # Imports wait until a command runs, so that --help is quick.
    from collections.abc import Callable

    from schemas.settings import Settings
    from wiredesk.training.corpus import Corpus
    from wiredesk.training.fitting import Outcome

app = typer.Typer(
    help="Train on your own wire. A stopped command goes on when run again.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_BERT = "google-bert/bert-base-uncased"
_EXTRA = "accelerate", "gensim", "matplotlib"


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < float("inf"):
        raise typer.BadParameter("it must be more than 0")
    return value


Folder = Annotated[Path, Option("--output", "-o", help="A new folder.", metavar="DIR", file_okay=False)]
Epochs = Annotated[float | None, Option(callback=_positive, help="At most. Default: by the model.")]
Rate = Annotated[float | None, Option(callback=_positive, help="At its peak. Default: by the model.")]
Batch = Annotated[int, Option(min=1, help="Examples a step.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Of the split, the order and new weights.")]
Financial = Annotated[bool, Option("--financial-topics", help="Keep only stories with one of RCV1's financial codes.")]
Limit = Annotated[int | None, Option(min=1, help="Read only so many stories.")]
StoryTokens = Annotated[int, Option(min=16, max=500, help="How much of the extract the model reads.")]
HeadlineTokens = Annotated[int | None, Option(min=4, max=64, help="Default: 15 for PEGASUS, else 26.")]
Encoder = Annotated[str, Option(help="The BERT checkpoint that PreSumm starts from.")]
_LONGFORM = {
    "max_words": opt.EXTRACTING["max_words"],
    "rewriter": Annotated[str | None, Option(help="A checkpoint to fine-tune, in place of the paper's LSTM.")],
}
_MODEL = {"model": Annotated[str | None, Option(help="The checkpoint to start from, as for `run`.")]}


@app.command()
@opt.with_settings(opt.READING, opt.CHOICES, _MODEL, opt.DEVICE, opt.EXTRACTING)
def headlines(
    settings: "Settings",
    files: opt.Files,
    output: Folder,
    epochs: Epochs = None,
    learning_rate: Rate = None,
    batch: Batch = 32,
    story_tokens: StoryTokens = 70,
    headline_tokens: HeadlineTokens = None,
    seed: Seed = 42,
    financial_topics: Financial = False,
    limit: Limit = None,
    format_name: opt.Format = None,
) -> None:
    """Fine-tune PEGASUS, BART or T5 to write headlines in your house style."""
    corpus = _corpus(settings, files, format_name, seed, financial_topics, limit)

    from wiredesk.training.fine_tuning import Options
    from wiredesk.training.headlines import train_headlines

    options = Options(epochs, learning_rate, batch, story_tokens, headline_tokens)
    _train(lambda: train_headlines(corpus, settings, options, output), corpus, output)


@app.command()
@opt.with_settings(opt.READING, _MODEL, opt.DEVICE)
def pretrain(
    settings: "Settings",
    files: opt.Files,
    output: Folder,
    size: Annotated[
        Literal["tiny", "small", "base", "large"] | None, Option(help="Start a new PEGASUS, in place of --model.")
    ] = None,
    gaps: Annotated[
        Literal["ind-orig", "ind-uniq", "seq-orig", "seq-uniq"], Option(help="How the hidden sentences are chosen.")
    ] = "ind-orig",
    gap_share: Annotated[float, Option(min=0.05, max=0.95, help="Of the sentences.")] = 0.3,
    story_tokens: Annotated[int, Option(min=32, max=4096, help="A longer story is read in parts.")] = 512,
    epochs: Epochs = None,
    learning_rate: Rate = None,
    batch: Batch = 32,
    seed: Seed = 42,
    financial_topics: Financial = False,
    limit: Limit = None,
    format_name: opt.Format = None,
) -> None:
    """Teach a model your wire's language by gap-sentence generation. Fine-tune it afterwards."""
    corpus = _corpus(settings, files, format_name, seed, financial_topics, limit)

    from wiredesk.training.pretraining import Options, pretrain

    options = Options(size, gaps, gap_share, story_tokens, epochs or 1, learning_rate, batch)
    _train(lambda: pretrain(corpus, settings, options, output), corpus, output)


@app.command()
@opt.with_settings(opt.READING, opt.DEVICE)
def presumm(
    settings: "Settings",
    files: opt.Files,
    output: Folder,
    variant: Annotated[
        Literal["a", "b"],
        Option(case_sensitive=False, help="a learns from summaries, or else headlines; b from the first sentences."),
    ] = "a",
    encoder: Encoder = _BERT,
    positions: Annotated[int, Option(min=32, max=8192, help="A longer story is read in windows of this.")] = 1024,
    epochs: Epochs = None,
    learning_rate: Rate = None,
    batch: Batch = 16,
    seed: Seed = 42,
    financial_topics: Financial = False,
    limit: Limit = None,
    format_name: opt.Format = None,
) -> None:
    """Train the extractor for --extractor presumm."""
    corpus = _corpus(settings, files, format_name, seed, financial_topics, limit)

    from wiredesk.training.presumm import Options, train_presumm

    options = Options(
        variant, encoder, positions, epochs or Options.epochs, learning_rate or Options.learning_rate, batch
    )
    _train(lambda: train_presumm(corpus, settings, options, output), corpus, output)


@app.command()
@opt.with_settings(opt.READING, opt.DEVICE, _LONGFORM)
def longform(
    settings: "Settings",
    files: opt.Files,
    output: Folder,
    width: Annotated[int, Option(min=8, max=2048, help="Of the LSTMs. The other sizes follow it.")] = 256,
    epochs: Annotated[float, Option(callback=_positive, help="At most. The LSTM rewriter has twice as many.")] = 8,
    learning_rate: Annotated[float, Option(callback=_positive, help="Reinforcement takes a tenth of it.")] = 1e-3,
    batch: Batch = 16,
    seed: Seed = 42,
    limit: Limit = None,
    format_name: opt.Format = None,
) -> None:
    """Train the summariser for --extractor pointer, on reports or calls with their summaries."""
    corpus = _corpus(settings, files, format_name, seed, False, limit)

    from wiredesk.training.longform.stages import Options, train_longform

    from .training_report import report_outcome, reporting

    with reporting(corpus):
        options = Options(width, epochs, batch, learning_rate)
        train_longform(corpus, settings, options, output, functools.partial(report_outcome, corpus=corpus))


@app.command()
@opt.with_settings(opt.READING, _MODEL, opt.DEVICE)
def compare(
    settings: "Settings",
    files: opt.Files,
    output: Folder,
    test: Annotated[list[Path] | None, Option(help="Score on this file. Default: on 15% of the stories.")] = None,
    extractors: Annotated[
        list[str] | None, Option("--extractor", help="Such as lead-5 or presumm-a; repeat it. Default: one of each.")
    ] = None,
    encoder: Encoder = _BERT,
    bertscore: Annotated[bool, Option(help="Also compute BERTScore.")] = True,
    bertscore_model: opt.BertScoreModel = opt.BERTSCORE_MODEL,
    epochs: Epochs = None,
    learning_rate: Rate = None,
    batch: Batch = 32,
    story_tokens: StoryTokens = 70,
    headline_tokens: HeadlineTokens = None,
    seed: Seed = 42,
    financial_topics: Financial = False,
    limit: Limit = None,
    format_name: opt.Format = None,
) -> None:
    """Fine-tune a generator for each extractor, and write their scores as a table and a chart."""
    corpus = _corpus(settings, files, format_name, seed, financial_topics, limit)
    held_out = _corpus(settings, test, format_name, seed, financial_topics, None) if test else None

    from wiredesk.evaluation.scores import load_bertscore
    from wiredesk.training.comparison import ROWS, Experiment
    from wiredesk.training.comparison_files import write_comparison
    from wiredesk.training.fine_tuning import Options

    from .training_report import report_outcome, reporting

    options = Options(epochs, learning_rate, batch, story_tokens, headline_tokens)
    experiment = Experiment(extractors or ROWS, settings, options, encoder, output, report_outcome)
    with reporting(corpus, *filter(None, [held_out])):
        results = experiment.run(corpus, held_out, load_bertscore(bertscore_model) if bertscore else None)
        print(write_comparison(results, output), end="")


def _corpus(
    settings: "Settings", files: list[Path], format_name: str | None, seed: int, financial: bool, limit: int | None
) -> "Corpus":
    from stream.feeds.files import Inputs
    from stream.runtime.errors import CannotRun
    from wiredesk.training.corpus import Corpus

    if not all(map(importlib.util.find_spec, _EXTRA)):
        raise CannotRun("training needs an extra: pip install '.[train]'")
    return Corpus(Inputs(files, settings, format_name), seed, financial, limit)


def _train(train: "Callable[[], Outcome]", corpus: "Corpus", folder: Path) -> None:
    from wiredesk.training.folders import check_folder

    from .training_report import report_outcome, reporting

    check_folder(folder)
    with reporting(corpus):
        report_outcome(folder, train(), corpus)
