"""The options that say which stories of an archive go when."""

import math
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, tzinfo

from schemas.records import DeadLetter
from stream.feeds.files import Inputs
from stream.feeds.items import Item
from stream.replay.rhythm import Rhythm
from stream.replay.timeline import Timeline
from stream.runtime.errors import CannotRun


def rhythm_of(speed: float | None, max_gap: float | None) -> Rhythm:
    if speed is not None and not speed > 0:
        raise CannotRun("--speed must be above 0; leave it out to go as fast as the pipeline takes it")
    if max_gap is not None and (speed is None or not max_gap >= 0):
        raise CannotRun("--max-gap is a number of seconds, and needs --speed")
    return Rhythm(speed or math.inf, math.inf if max_gap is None else max_gap)


def selection(
    inputs: Inputs, sort: bool, since: str | None, until: str | None, zone: tzinfo | None
) -> Iterable[Item | DeadLetter]:
    first, last = _moment(since, "--from", time.min, zone or UTC), _moment(until, "--to", time.max, zone or UTC)
    if first and last and first > last:
        raise CannotRun("--from is later than --to")
    return Timeline(inputs, first, last) if sort or first or last else inputs


def _moment(text: str | None, option: str, time_of_day: time, zone: tzinfo) -> datetime | None:
    if text is None:
        return None
    try:
        is_date = len(text) <= len("1987-03-01")
        moment = datetime.combine(date.fromisoformat(text), time_of_day) if is_date else datetime.fromisoformat(text)
    except ValueError:
        raise CannotRun(f"write {option} as 1987-03-01 or 1987-03-01T09:30:00-05:00, not {text!r}") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
