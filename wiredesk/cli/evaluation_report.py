"""Runs an evaluation under progress bars, and prints its scores."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.progress import track
from rich.table import Table
from rich.text import Text

from schemas.records import DeadLetter
from schemas.settings import Settings
from stream.feeds.files import Inputs
from stream.runtime.errors import CannotRun
from wiredesk.evaluation.examples import Example, Task, to_example
from wiredesk.evaluation.scores import MEASURES, Estimate, Scores, load_bertscore, score
from wiredesk.evaluation.systems import Output, systems

from .report import name_rejections


def report_evaluation(
    inputs: Inputs,
    task: Task,
    variants: Sequence[Settings],
    limit: int | None,
    bertscore_model: str | None,
    output: Path | None,
    as_json: bool,
) -> int:
    """Returns the exit status."""
    rejected: dict[str, str] = {}
    examples = _read(inputs, task, limit, rejected)
    bertscore = load_bertscore(bertscore_model) if bertscore_model and examples else None
    errors, results, lines = Console(stderr=True), [], []
    for system in systems(examples, task, variants) if examples else []:
        label = " ".join(filter(None, [system.model, system.extractor]))
        outcomes = track(
            system.outputs, escape(label), len(examples), console=errors, transient=True, disable=not errors.is_terminal
        )
        outputs: list[Output] = []
        references: list[list[str]] = []
        for outcome, example in zip(outcomes, examples, strict=True):
            if isinstance(outcome, DeadLetter):
                rejected[outcome.source] = outcome.detail
                continue
            outputs.append(outcome)
            references.append(example.references)
            row = {"id": outcome.id, "output": outcome.text, "origin": outcome.origin, "references": example.references}
            lines.append(json.dumps(row | {"model": system.model, "extractor": system.extractor}) + "\n")
        if outputs:
            results.append(score(system, outputs, references, bertscore))
    name_rejections(rejected)
    if not results:
        raise CannotRun(f"there is no story with a reference {task} to score")
    if output:
        output.write_text("".join(lines))
    if as_json:
        print(
            json.dumps(
                {"task": task, "left_out": len(rejected), "systems": [one.model_dump() for one in results]}, indent=2
            )
        )
    else:
        Console(width=None if sys.stdout.isatty() else 160).print(_table(results))
    return 1 if rejected else 0


def _read(inputs: Inputs, task: Task, limit: int | None, rejected: dict[str, str]) -> list[Example]:
    examples = []
    for item in inputs:
        example = to_example(item, task)
        if isinstance(example, DeadLetter):
            rejected[example.source] = example.detail
            continue
        examples.append(example)
        if len(examples) == limit:
            break
    return examples


def _table(results: list[Scores]) -> Table:
    def cell(estimate: Estimate | None) -> str:
        return f"{estimate.mean:.3f} ({estimate.low:.3f} to {estimate.high:.3f})" if estimate else ""

    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, caption="F1, with 95% bootstrap intervals", caption_justify="left"
    )
    table.add_column()
    for result in results:
        table.add_column(Text("\n".join(filter(None, [result.model, result.extractor]))), overflow="fold")
    table.add_row("stories", *(f"{result.stories:,}" for result in results))
    for name, label in MEASURES.items():
        if getattr(results[0], name):
            table.add_row(label, *(cell(getattr(result, name)) for result in results))
    for origin in dict.fromkeys(origin for result in results for origin in result.origins):
        table.add_row(f"by {origin}", *(f"{result.origins.get(origin, 0):.1%}" for result in results))
    table.add_row("unsupported figures", *(f"{result.unsupported_figures:.2%}" for result in results))
    return table
