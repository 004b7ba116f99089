"""Logging, which always goes to standard error."""

import json
import logging
import sys
from datetime import UTC, datetime

_CHATTY = ("faust", "mode", "aiokafka", "huggingface_hub", "httpx")
_QUIET_SECONDS = 5
_ROUTINE = (
    "GroupCoordinatorNotAvailable",  # A new cluster sets up its coordinators when it is first asked for one.
    "Coordinator load in progress",
    "enable.gapless.guarantee is experimental",
)


class _JsonLines(logging.Formatter):
    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "role": self._role,
            "pid": record.process,
            "logger": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(line | ({"traceback": self.formatException(record.exc_info)} if record.exc_info else {}))


class _Damper(logging.Filter):
    """While a broker is down, the Kafka clients say so many times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith(("aiokafka", "librdkafka")):
            return True
        if any(notice in record.getMessage() for notice in _ROUTINE):
            return False
        kind = (record.getMessage().partition(" ")[0] if record.name == "librdkafka" else record.name), record.lineno
        if record.created - self._last.get(kind, 0) < _QUIET_SECONDS:
            return False
        self._last[kind] = record.created
        return True


def configure_logging(role: str, log_format: str = "text") -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_Damper())
    if log_format == "json" or (log_format == "auto" and not sys.stderr.isatty()):
        handler.setFormatter(_JsonLines(role))
    text = f"%(asctime)s {role} %(levelname)s %(message)s"
    logging.basicConfig(level=logging.WARNING, format=text, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for library in _CHATTY:
        logging.getLogger(library).setLevel(logging.ERROR)
