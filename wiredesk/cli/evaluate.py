"""The command that scores headlines or summaries."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from . import options as opt

if TYPE_CHECKING:  # Imports wait until a command runs, so that --help is quick.
    from schemas.settings import Settings


class TaskName(StrEnum):
    headline = "headline"
    summary = "summary"


@opt.with_settings(opt.READING, opt.TUNING)
def evaluate(
    settings: "Settings",
    files: opt.Files,
    task: Annotated[TaskName, Option(help="Which field is the reference.")] = TaskName.headline,
    models: Annotated[list[str] | None, Option("--model", help="As for `run`. Repeat it to compare.")] = None,
    extractors: Annotated[list[str] | None, Option("--extractor", help="As for `run`. Repeat it to compare.")] = None,
    bertscore: Annotated[bool, Option("--bertscore", help="Also compute BERTScore.")] = False,
    bertscore_model: opt.BertScoreModel = opt.BERTSCORE_MODEL,
    limit: Annotated[int | None, Option(min=1, help="Score only the first so many stories.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write each output and reference here.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of a table.")] = False,
    format_name: opt.Format = None,
) -> None:
    """Score headlines or summaries against references, through the pipeline's own steps."""
    from stream.feeds.files import Inputs

    from .configuration import load_settings
    from .output import check_targets

    inputs = Inputs(files, settings, format_name)
    check_targets([output] if output else [], inputs)
    choices = [{"model": model, "extractor": name} for model in models or [""] for name in extractors or [""]]
    variants = [
        load_settings(dict(settings) | {key: value for key, value in choice.items() if value}) for choice in choices
    ]

    from .evaluation_report import report_evaluation

    scorer = bertscore_model if bertscore else None
    raise typer.Exit(report_evaluation(inputs, task.value, variants, limit, scorer, output, as_json))
