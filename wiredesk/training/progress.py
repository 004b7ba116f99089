"""Shows how far a training has come."""

import sys
from typing import Any

import transformers
from tqdm import tqdm


class Progress(transformers.TrainerCallback):
    """On standard error: a bar on a terminal, and a line for each validation."""

    def __init__(self, rewarded: bool) -> None:
        self._rewarded = rewarded

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar = tqdm(total=state.max_steps, initial=state.global_step, unit="step", leave=False, disable=None)
        if state.global_step:
            self._bar.write(f"resuming at step {state.global_step:,}", file=sys.stderr)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.update()

    def on_evaluate(self, args: Any, state: Any, control: Any, **values: Any) -> None:
        if (loss := values["metrics"].get("eval_loss")) is None:
            return
        measure = f"reward {-loss:.3f}" if self._rewarded else f"loss {loss:.3f}"
        self._bar.write(f"step {state.global_step:,} of {state.max_steps:,}: validation {measure}", sys.stderr)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()
