"""Builds dead letters."""

import hashlib
import re
from datetime import UTC, datetime

from schemas.records import DeadLetter, Position, Stage

from .errors import Rejected

KEPT_PREFIX_BYTES = 10_000
_LONGEST_DETAIL = 1000
_NAMES_AN_EMBARGO = re.compile(rb'(?i)embargo\w{0,8}"?\s{0,9}[:>=]\s{0,9}(?!null|""|\s)')


def dead_letter(
    error: Exception,
    stage: Stage,
    source: str,
    original: bytes,
    *,
    key: bytes | None = None,
    position: Position | None = None,
    run_id: str | None = None,
) -> DeadLetter:
    rejection = Rejected.because_of(error)
    letter = DeadLetter(
        reason=rejection.reason,
        detail=_encodable(rejection.detail[:_LONGEST_DETAIL]),
        stage=stage,
        source=_encodable(source),
        position=position,
        run_id=run_id,
        failed_at=datetime.now(UTC),
        key=key,
        original=original,
        size=len(original),
        sha256=hashlib.sha256(original).hexdigest(),
    )
    return shortened(letter) if rejection.reason == "too_large" else letter


def shortened(letter: DeadLetter) -> DeadLetter:
    key = letter.key and letter.key[:KEPT_PREFIX_BYTES]
    return letter.model_copy(update={"key": key, "original": letter.original[:KEPT_PREFIX_BYTES]})


def without_embargoed_text(letter: DeadLetter) -> DeadLetter:
    """A story that was rejected for another cause may be under embargo too, and the part that was cut may say so."""
    if letter.reason == "embargoed" or len(letter.original) < letter.size or _NAMES_AN_EMBARGO.search(letter.original):
        return letter.model_copy(update={"original": b""})
    return letter


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
