"""Writes a comparison of extractors as a table, a chart and JSON."""

import json
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from wiredesk.evaluation.scores import MEASURES, Estimate, Scores


def write_comparison(results: Mapping[str, Scores], folder: Path) -> str:
    """Returns the table, in Markdown."""
    columns = {
        label: [getattr(scores, name) for scores in results.values()]
        for name, label in MEASURES.items()
        if all(getattr(scores, name) for scores in results.values())
    }
    rows = [["Extractor", *columns, "By the model"], ["---"] * (len(columns) + 2)]
    for (name, scores), *estimates in zip(results.items(), *columns.values(), strict=True):
        rows.append([name, *(f"{one.mean:.3f}" for one in estimates), f"{scores.origins.get('model', 0):.0%}"])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    (folder / "table.md").write_text(table)
    (folder / "scores.json").write_text(json.dumps([scores.model_dump() for scores in results.values()], indent=2))
    _chart(list(results), columns, next(iter(results.values())).stories).savefig(folder / "chart.png", dpi=130)
    return table


def _chart(names: list[str], columns: Mapping[str, list[Estimate]], stories: int) -> Figure:
    figure = Figure((1 + 2.2 * len(columns), 1.3 + 0.35 * len(names)), layout="constrained")
    for panel, (label, estimates) in zip(figure.subplots(1, len(columns), sharey=True), columns.items(), strict=True):
        errors = [[one.mean - one.low for one in estimates], [one.high - one.mean for one in estimates]]
        bars = panel.barh(names, [one.mean for one in estimates], xerr=errors, color="#a9c6e8")
        panel.bar_label(bars, fmt="%.3f", label_type="center")
        panel.set_title(label)
        panel.spines[["top", "right"]].set_visible(False)
    figure.axes[0].invert_yaxis()
    figure.supxlabel(f"F1 of headlines for {stories:,} stories, with 95% intervals", fontsize="medium")
    return figure
