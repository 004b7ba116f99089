"""Logging, which always goes to standard error."""

import json
import logging
import sys
from datetime import UTC, datetime

_CHATTY = ("faust", "mode", "aiokafka", "huggingface_hub", "httpx")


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


def configure_logging(role: str, log_format: str = "text") -> None:
    handler = logging.StreamHandler()
    if log_format == "json" or (log_format == "auto" and not sys.stderr.isatty()):
        handler.setFormatter(_JsonLines(role))
    text = f"%(asctime)s {role} %(levelname)s %(message)s"
    logging.basicConfig(level=logging.WARNING, format=text, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for library in _CHATTY:
        logging.getLogger(library).setLevel(logging.ERROR)
    logging.getLogger("aiokafka.consumer.group_coordinator").addFilter(_is_no_routine_retry)


def _is_no_routine_retry(record: logging.LogRecord) -> bool:
    """A new cluster makes its offsets topic only when the first group asks for it."""
    return "GroupCoordinatorNotAvailable" not in record.getMessage()
