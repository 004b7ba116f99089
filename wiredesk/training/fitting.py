"""The loop that every kind of training shares: transformers' Trainer, with validation, early stopping and resuming."""

import copy
import ctypes
import hashlib
import json
import math
import platform
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from schemas.settings import Settings
from schemas.trained import CONFIG_KEY, Trained
from stream.runtime.errors import CannotRun
from workers.engine.checkpoint import quieten_transformers
from workers.engine.devices import has_bfloat16
from workers.loading import device_of

from .folders import whole_checkpoints, workplace
from .progress import Progress

Example = dict[str, Any]

_FEWEST_EXAMPLES = 10
_VALID_SHARE, _MOST_VALID = 0.05, 1000
_MOST_STEPS_BETWEEN_CHECKS = 500
_FEWEST_CHECKS_AN_EPOCH = 2
_AVERAGED = 3
_ALIKE_TOKENS = 8
_NOT_OF_THE_JOB = "transformers_version", "_name_or_path"


@dataclass(frozen=True)
class Schedule:
    epochs: float
    learning_rate: float
    batch: int
    seed: int
    warmup: float = 0.03
    weight_decay: float = 0.01
    clip: float = 1
    patience: int = 3
    rewarded: bool = False
    """The validation loss is minus a reward. If that does not rise, the weights stay as they were."""


@dataclass(frozen=True)
class Outcome:
    examples: int
    losses: list[float]
    """On the held-out examples, from before the first step. Empty if the folder held this model already."""
    rewarded: bool = False


def training_device(settings: Settings) -> torch.device:
    if (device := device_of(settings)).index:
        raise CannotRun("training uses every GPU that it sees: choose with CUDA_VISIBLE_DEVICES, not --device")
    return device


def require_enough(stories: int) -> None:
    if stories < _FEWEST_EXAMPLES:
        raise CannotRun(f"only {stories} stories can be trained on, and it takes at least {_FEWEST_EXAMPLES}")


def hold_out(examples: Sequence[tuple[float, Example]]) -> tuple[list[Example], list[Example]]:
    """Those to train on, and those with the lowest lots, to validate on."""
    lots = sorted({lot for lot, _ in examples})
    require_enough(len(lots))
    edge = lots[min(_MOST_VALID, math.ceil(len(lots) * _VALID_SHARE))]
    return [one for lot, one in examples if lot >= edge], [one for lot, one in examples if lot < edge]


def fit(
    model: Any,
    tokenizer: Any,
    record: Trained,
    examples: Sequence[tuple[float, Example]],
    collate: Callable[[list[Example]], Any],
    schedule: Schedule,
    device: torch.device,
    folder: Path,
) -> Outcome:
    """Leaves the weights with the lowest validation loss in `folder`. The same job goes on where it was stopped."""
    train, valid = hold_out(examples)
    job = _job(record, schedule, model.config.to_json_string(), train, valid)
    if not (unfinished := workplace(folder, job)):
        return Outcome(len(train), [])
    setattr(model.config, CONFIG_KEY, record.model_copy(update={"job": job}).model_dump(mode="json"))
    quieten_transformers()
    _keep_freed_memory()
    at_first = copy.deepcopy(model.state_dict()) if schedule.rewarded else None
    checkpoint = next(map(str, reversed(whole_checkpoints(unfinished))), None)
    trainer = transformers.Trainer(
        model,
        _arguments(schedule, math.ceil(len(train) / schedule.batch), device, unfinished, fresh=not checkpoint),
        lambda batches: collate([example for batch in batches for example in batch]),
        _batches(train, schedule),
        _batches(valid, schedule),
        callbacks=[transformers.EarlyStoppingCallback(schedule.patience), Progress(schedule.rewarded)],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train(resume_from_checkpoint=checkpoint)
    losses = [entry["eval_loss"] for entry in trainer.state.log_history if "eval_loss" in entry]
    losses.append(_try_average(trainer, unfinished, min(losses[1:])))
    has_learnt = min(losses[1:]) < losses[0]
    if at_first and not has_learnt:
        model.load_state_dict(at_first)
    elif not has_learnt:
        shutil.rmtree(unfinished)
        raise CannotRun(f"the validation loss never fell below {losses[0]:.3f}: try a lower --learning-rate")
    if tokenizer:
        tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    for weights in folder.glob("*.safetensors"):  # As written, a worker under another account could not read them.
        shutil.copymode(folder / "config.json", weights)
    shutil.rmtree(unfinished)
    return Outcome(len(train), losses, schedule.rewarded)


def _try_average(trainer: Any, folder: Path, loss_to_beat: float) -> float:
    """The mean of the best and the last checkpoints takes the best's place if it validates better."""
    model, saved = trainer.model, whole_checkpoints(folder)
    best = copy.deepcopy(model.state_dict())
    total = {name: torch.zeros_like(value, device="cpu") for name, value in best.items() if value.is_floating_point()}
    for checkpoint in saved:
        weights = type(model).from_pretrained(checkpoint, dtype=torch.float32).state_dict()
        for name, value in total.items():
            value += weights[name]
    model.load_state_dict({name: value / len(saved) for name, value in total.items()}, strict=False)
    loss = float(trainer.evaluate(metric_key_prefix="mean")["mean_loss"])
    if not loss < loss_to_beat:
        model.load_state_dict(best)
    return min(loss_to_beat, loss)


def _batches(examples: list[Example], schedule: Schedule) -> list[list[Example]]:
    """Of like length, so that little is padding. The Trainer's own grouping draws another order when it resumes."""
    shuffled = random.Random(schedule.seed).sample(examples, len(examples))
    ordered = sorted(shuffled, key=lambda example: len(example["input_ids"]) // _ALIKE_TOKENS)
    return [ordered[first : first + schedule.batch] for first in range(0, len(ordered), schedule.batch)]


def _arguments(schedule: Schedule, steps: int, device: torch.device, folder: Path, fresh: bool) -> Any:
    between = math.ceil(steps / max(_FEWEST_CHECKS_AN_EPOCH, math.ceil(steps / _MOST_STEPS_BETWEEN_CHECKS)))
    return transformers.TrainingArguments(
        str(folder),
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        num_train_epochs=schedule.epochs,
        learning_rate=schedule.learning_rate,
        warmup_steps=schedule.warmup,
        weight_decay=schedule.weight_decay,
        max_grad_norm=schedule.clip,
        seed=schedule.seed,
        use_cpu=device.type == "cpu",
        bf16=has_bfloat16(device),
        eval_strategy="steps",
        eval_steps=between,
        eval_on_start=fresh,
        prediction_loss_only=True,
        save_steps=between,
        save_total_limit=_AVERAGED,
        load_best_model_at_end=True,
        restore_callback_states_from_checkpoint=True,
        remove_unused_columns=False,
        dataloader_pin_memory=device.type == "cuda",
        logging_strategy="no",
        disable_tqdm=True,
        report_to="none",
    )


def _keep_freed_memory() -> None:
    """glibc would unmap each large tensor and fault it in again at the next step: a third of a CPU's time."""
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, most_mappings = ctypes.CDLL(None).mallopt, -1, -4
        mallopt(trim_threshold, -1)
        mallopt(most_mappings, 0)


def _job(record: Trained, schedule: Schedule, config: str, *splits: list[Example]) -> str:
    settings = {name: value for name, value in json.loads(config).items() if name not in _NOT_OF_THE_JOB}
    digest = hashlib.sha256(json.dumps([record.model_dump(), asdict(schedule), settings]).encode())
    for examples in splits:
        for example in examples:
            digest.update(json.dumps(example).encode())
    return digest.hexdigest()[:16]
