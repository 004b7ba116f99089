"""Gathers the settings from options, variables and the configuration file."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import EnvSettingsSource, SettingsError

from schemas.settings import Settings
from stream.runtime.errors import CannotRun, describe

_SET_BY_KUBERNETES = re.compile(r"_SERVICE_(HOST|PORT)|_PORT_\d")  # For a service whose name starts with ours.


def load_settings(options: Mapping[str, Any]) -> Settings:
    given = {name: value for name, value in options.items() if name in Settings.model_fields and value is not None}
    if isinstance(pairs := given.get("fields"), list):
        if not all("=" in pair for pair in pairs):
            raise CannotRun("write --field as NAME=PATH, such as body=article")
        given["fields"] = dict(pair.split("=", 1) for pair in pairs)
    if isinstance(url := given.get("redis"), str) and re.search(r"://.*@|password=", url):
        raise CannotRun("--redis shows its password in the process list: set WIREDESK_REDIS, or use --config")
    _check_variables()
    from_file = _read(Path(options["config"])) if options.get("config") else {}
    try:
        return Settings(**from_file | EnvSettingsSource(Settings)() | given)
    except ValidationError as error:
        raise CannotRun(f"bad setting {describe(error)}") from None
    except SettingsError:
        raise CannotRun('write WIREDESK_FIELDS as JSON, such as {"body": "article"}') from None


def _check_variables() -> None:
    for name, value in os.environ.items():
        setting = name.lower().removeprefix("wiredesk_")
        known = setting == name.lower() or setting in Settings.model_fields or setting in ("config", "test_data")
        if not (known or value.startswith("tcp://") or _SET_BY_KUBERNETES.search(name)):
            raise CannotRun(f"the variable {name} names no setting{_hint(setting)}")


def _hint(name: str) -> str:
    return "".join(
        f"; did you mean {one}?" for one in difflib.get_close_matches(name.lower(), Settings.model_fields, 1)
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise CannotRun(f"cannot read {path}: {error}") from None
    values = {key.replace("-", "_"): value for key, value in table.items()}
    for key in values.keys() - Settings.model_fields.keys():
        raise CannotRun(f"{path} has the unknown setting {key!r}{_hint(key)}")
    return values
