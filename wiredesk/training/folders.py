"""The folder that a training writes to. It never writes over another's, nor over files that are not its own."""

import contextlib
import json
from collections.abc import Collection
from pathlib import Path

from schemas.trained import CONFIG_KEY
from stream.runtime.errors import CannotRun

_UNFINISHED = "unfinished-"


def check_folder(folder: Path, marks: Collection[str] = ()) -> None:
    """Before any work. A folder is ours if it holds a training, or something that matches one of `marks`."""
    folder.mkdir(parents=True, exist_ok=True)
    is_ours = _job_in(folder) or any(any(folder.glob(mark)) for mark in marks)
    if any(folder.iterdir()) and not is_ours:
        raise CannotRun(f"{folder} is not empty: give a new folder")


def another_training(folder: Path) -> CannotRun:
    return CannotRun(f"{folder} holds a training with other stories or options: delete it, or give a new folder")


def workplace(folder: Path, job: str) -> Path | None:
    """Where the job keeps its checkpoints until it is done. None if it is."""
    held, unfinished = _job_in(folder), folder / f"{_UNFINISHED}{job}"
    if held not in (None, job):
        raise another_training(folder)
    return None if held and not unfinished.exists() else unfinished


def whole_checkpoints(folder: Path) -> list[Path]:
    """The oldest first. The Trainer writes its state last, so a checkpoint without one was cut short."""
    steps = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        with contextlib.suppress(ValueError):
            steps[state.parent] = json.loads(state.read_text())["global_step"]
    return sorted(steps, key=steps.__getitem__)


def _job_in(folder: Path) -> str | None:
    for unfinished in folder.glob(f"{_UNFINISHED}*"):
        return unfinished.name.removeprefix(_UNFINISHED)
    with contextlib.suppress(OSError, ValueError, KeyError):
        return str(json.loads((folder / "config.json").read_text())[CONFIG_KEY]["job"])
    return None
