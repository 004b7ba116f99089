"""Gathers the settings from options, variables and the configuration file."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import EnvSettingsSource

from schemas.settings import Settings
from stream.runtime.errors import CannotRun, describe
from stream.runtime.kafka import Cluster


def load_settings(options: Mapping[str, Any]) -> Settings:
    given = {name: value for name, value in options.items() if name in Settings.model_fields and value is not None}
    if isinstance(pairs := given.get("fields"), list):
        if not all("=" in pair for pair in pairs):
            raise CannotRun("write --field as NAME=PATH, such as body=article")
        given["fields"] = dict(pair.split("=", 1) for pair in pairs)
    from_file = _read(Path(options["config"])) if options.get("config") else {}
    try:
        return Settings(**from_file | EnvSettingsSource(Settings)() | given)
    except ValidationError as error:
        raise CannotRun(f"bad setting {describe(error)}") from None


def required_cluster(settings: Settings) -> Cluster:
    if not settings.kafka:
        raise CannotRun("give --kafka HOST:PORT, or set WIREDESK_KAFKA")
    return Cluster(settings.kafka)


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise CannotRun(f"cannot read {path}: {error}") from None
    values = {key.replace("-", "_"): value for key, value in table.items()}
    for key in values.keys() - Settings.model_fields.keys():
        hint = "".join(
            f"; did you mean {name}?" for name in difflib.get_close_matches(key.lower(), Settings.model_fields, 1)
        )
        raise CannotRun(f"{path} has the unknown setting {key!r}{hint}")
    return values
