"""Runs each contender in a process of its own, one after another, and prints what they measured."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def in_own_process(module, function, *arguments):
    """The dict that `benchmarks.<module>.<function>(*arguments)` returns."""
    with tempfile.NamedTemporaryFile() as result:
        command = [sys.executable, "-m", __name__, module, function, json.dumps(arguments), result.name]
        # Some machines pin an old OpenBLAS kernel, which would slow whoever leans on numpy.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
        status = subprocess.run(command, env=variables).returncode
        return json.loads(Path(result.name).read_text()) if status == 0 else {"failed with status": status}


def seconds(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def show(name, figures):
    def rounded(value):
        return value if not isinstance(value, float) else f"{value:.4g}" if value < 1000 else f"{value:,.0f}"

    print(f"{name}: " + ", ".join(f"{key} {rounded(value)}" for key, value in figures.items()), flush=True)
    return figures


def rouge1(references, texts):
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1"], use_stemmer=True)
    return sum(scorer.score(*pair)["rouge1"].fmeasure for pair in zip(references, texts, strict=True)) / len(texts)


if __name__ == "__main__":
    module, function, arguments, result = sys.argv[1:]
    figures = getattr(importlib.import_module(f"benchmarks.{module}"), function)(*json.loads(arguments))
    Path(result).write_text(json.dumps(figures))
