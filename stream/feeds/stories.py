"""Makes a `Story` of a format's values. The rules for times, status and embargo stand here for all formats."""

import contextlib
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from schemas.settings import Settings
from schemas.story import Story
from stream.runtime.errors import Rejected

from .times import read_time

_USABLE = {"usable", "published"}
_WITHDRAWN = {"withdrawn", "withheld", "canceled", "cancelled", "deleted", "killed"}
_LAST_ZONE_ON_EARTH = timezone(timedelta(hours=-12))


class WireRecord(BaseModel):
    """The fields that we need of a JSON format, so that one of the wrong type is refused by name."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


def to_story(
    settings: Settings, /, *, status: Any = None, published_at: Any = None, embargoed_until: Any = None, **fields: Any
) -> Story:
    """Takes status and times as the feed wrote them. `published_at` may be a list, of which the latest counts."""
    embargo = None
    try:
        if is_withdrawal(status):
            fields |= {"status": "withdrawn", "kind": None, "headline": None, "body": None}
            with contextlib.suppress(Rejected):  # A withdrawal is needed even without its time.
                fields["published_at"] = _latest(published_at, settings)
        else:
            embargo = None if embargoed_until is None else _embargo(embargoed_until, settings)
            _require_usable(status)
            fields |= {"published_at": _latest(published_at, settings), "embargoed_until": embargo}
        return Story.model_validate(fields)
    except (Rejected, ValidationError) as error:
        rejection = Rejected.because_of(error)
        if embargo and embargo > datetime.now(UTC):  # Only this reason keeps the dead letter's text from view.
            raise Rejected("embargoed", f"it is under embargo, and has a fault: {rejection.detail}") from None
        raise rejection from None


def is_withdrawal(status: Any) -> bool:
    return code_of(str(status)) in _WITHDRAWN


def code_of(value: str) -> str:
    """The last part of an IPTC code or its URI: `usable`, of `stat:usable`."""
    return value.replace("/", ":").rpartition(":")[2].strip().lower()


def _require_usable(status: Any) -> None:
    if status is not None and status != "" and (code := code_of(str(status))) not in _USABLE:
        raise Rejected("invalid", f"status: {code[:40]!r} is neither usable nor withdrawn, so it is not published")


def _latest(value: Any, settings: Settings) -> datetime | None:
    times = filter(None, value if isinstance(value, list) else [value])
    try:
        return max((read_time(time, settings.timezone or UTC, settings.date_order) for time in times), default=None)
    except ValueError as error:
        raise Rejected("invalid", f"published_at: {error}") from None


def _embargo(value: Any, settings: Settings) -> datetime:
    if value == "":
        raise Rejected("embargoed", "it is under an embargo that names no end")
    try:
        return read_time(value, settings.timezone or _LAST_ZONE_ON_EARTH, settings.date_order)
    except ValueError as error:
        raise Rejected("embargoed", f"the end of its embargo cannot be read: {error}") from None
