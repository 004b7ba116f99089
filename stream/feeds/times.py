"""Reads times as feeds and people write them. In doubt it takes the latest instant, so that nothing looks ahead."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_HOURS_EAST = {
    **dict.fromkeys(["UTC", "UT", "GMT", "Z", "WET"], 0),
    **{"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},  # As in RFC 822.
    **{"BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"AEST": 10, "AEDT": 11},
}
_US_ZONES = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}
_UNIX_UNITS_BY_DIGITS = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 16: 10**6, 19: 10**9}
_LONGEST_TIME = 80

_NUMBER = re.compile(r"(\d+)(?:\.\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})?(?:\.0)?")
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d([T ]\d\d.*)?")
_DAY_AND_MONTH_IN_DIGITS = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]| (?=\d\d? \d{4})) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
# dateutil reads "GMT+3" as POSIX does: three hours west.
_NAME_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")
_ZONE_REMARK = re.compile(r"(?<=[+-]\d{4}) \(.*\)$")
# Both parsers would misread these: the offset as a time of day, and the minutes as a fraction.
_DAY_WITH_OFFSET = re.compile(r"(\d{4}-\d\d-\d\d|[^:]+ \d{4}) ?(Z|[+-]\d\d:?\d\d)")
_DOTTED_CLOCK = re.compile(r"(?<=\d\d[ T])\d\d?(?:\.\d\d){1,2}(?![\d.])")
_TWO_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1)


def read_time(value: object, zone: tzinfo, date_order: str | None = None) -> datetime:
    """`zone` is for a time that names none. Raises a ValueError that gives the cause."""
    text = " ".join(str(value).split())
    try:
        if len(text) > _LONGEST_TIME or not isinstance(value, str | int | float):
            raise _Unclear("is no time")
        found = _parse(text, date_order)
        if not isinstance(found, datetime):
            found = datetime.combine(found, time.max)
        return in_utc(found if found.tzinfo else found.replace(tzinfo=zone))
    except (ValueError, OverflowError) as error:
        cause = error if isinstance(error, _Unclear) else "is no time: write one such as 2026-10-20T06:00:00Z"
        raise ValueError(f"{text[:40]!r} {cause}") from None


def in_utc(clock: datetime) -> datetime:
    """Where daylight saving repeats or skips this time on the clock, the later of its two readings."""
    return max(clock.astimezone(UTC), clock.replace(fold=1).astimezone(UTC))


class _Unclear(ValueError):
    pass


def _parse(text: str, date_order: str | None) -> date:
    if compact := _COMPACT.fullmatch(text):
        text = "T".join(filter(None, compact.groups()))
    elif number := _NUMBER.fullmatch(text):
        if len(number[1]) not in _UNIX_UNITS_BY_DIGITS:
            raise _Unclear("is a bare number, and neither YYYYMMDD, YYYYMMDDHHMMSS nor Unix time")
        return datetime.fromtimestamp(float(text) / _UNIX_UNITS_BY_DIGITS[len(number[1])], UTC)
    elif day := _DAY_WITH_OFFSET.fullmatch(text):
        text = f"{day[1]} {time.max}{day[2]}"
    elif ":" not in text:
        text = _DOTTED_CLOCK.sub(lambda clock: clock[0].replace(".", ":"), text)
    if iso := _ISO.fullmatch(text):
        try:
            return datetime.fromisoformat(text) if iso[1] else date.fromisoformat(text)
        except ValueError:
            pass  # Such as "2026-10-20 6:00 pm EST".
    return _parse_freely(_DAY_AND_MONTH_IN_DIGITS.sub(lambda found: _spell_month(found, date_order), text, 1))


def _spell_month(found: re.Match[str], date_order: str | None) -> str:
    first, second, year = int(found[1]), int(found[3]), found[4]
    if not date_order and (len(year) == 2 or (first != second and max(first, second) <= 12)):
        raise _Unclear("could have the day or the month first: give --date-order dmy or mdy")
    day, month = (first, second) if date_order == "dmy" or (not date_order and first > 12) else (second, first)
    if date_order and month > 12:
        raise _Unclear(f"does not fit --date-order {date_order}")
    return f"{day} {date(2000, month, 1):%b} {year} "


def _parse_freely(text: str) -> date:
    from dateutil import parser  # Few feeds need it.

    text = _ZONE_REMARK.sub("", _NAME_BEFORE_OFFSET.sub(" ", text))
    # dateutil fills what is missing from a default, so two defaults show what the text itself gave.
    one, other = (parser.parse(text, default=default, tzinfos=_named_zone) for default in _TWO_DEFAULTS)
    if one.date() != other.date():
        raise _Unclear("lacks its day, month or year")
    if one.hour != other.hour:
        return datetime.combine(one.date(), time.max, one.tzinfo)
    return one


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None:
        return None
    if name in _US_ZONES:
        return ZoneInfo(_US_ZONES[name])
    if name not in _HOURS_EAST:
        raise _Unclear("names a zone that is unknown or ambiguous: write its offset, such as +05:30")
    return timezone(timedelta(hours=_HOURS_EAST[name]))
