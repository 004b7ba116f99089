"""Writes alerts to standard output or a file."""

from typing import BinaryIO

from schemas.alerts import Alert

from .output import _Writer


class AlertWriter(_Writer):
    def __init__(self, table: bool, file: BinaryIO | None) -> None:
        super().__init__(table, file, ("id", "rule, headline and what matched", "kind"))

    def write(self, alert: Alert) -> None:
        if not self._console:
            return self._write_json(alert)
        title = f"{alert.rule}: {alert.wire_headline or alert.headline or 'withdrawn'}"
        time = [f"{alert.published_at:%Y-%m-%d %H:%M}"] if alert.published_at else []
        details = "; ".join([*time, *(f"{name} {', '.join(found)}" for name, found in alert.matched.items())])
        return self._write_row(
            self._console, alert.id, title, details, "near-copy" if alert.duplicate_of else alert.kind
        )
