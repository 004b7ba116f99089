from datetime import UTC, datetime
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.feeds.times import read_time

NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "written",
    [
        "2026-10-20T14:30:00Z",
        "2026-10-20 16:30:00+02:00",
        "2026-10-20T10:30",
        "2026/10/20 10:30",
        "20261020103000",
        20261020103000,
        "20261020T163000+0200",
        1792506600,
        "1792506600000",
        "Tue, 20 Oct 2026 09:30:00 EST",
        "Tue, 20 Oct 2026 16:30:00 +0200 (CEST)",
        "October 20th, 2026 at 10:30 AM ET",
        "20 Oct 2026 17:30 GMT+3",
        "20.10.2026 10.30",
        "2026-10-20 10.30",
        "10/20/2026 10:30 am",
        "20-Oct-2026 10:30",
        "2026-10-20 14:30:00 UTC",
    ],
)
def test_spellings_of_one_instant(written):
    assert read_time(written, NEW_YORK) == datetime(2026, 10, 20, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    ["2026-10-20", 20261020, "20 October 2026", "Oct. 20, 2026", "20/10/2026", "2026-10-20-04:00", "20 Oct 2026 -0400"],
)
def test_a_date_alone_counts_from_the_end_of_its_day(written):
    assert read_time(written, NEW_YORK) == datetime(2026, 10, 21, 3, 59, 59, 999999, tzinfo=UTC)


def test_a_repeated_or_skipped_clock_time_takes_the_later_instant():
    assert read_time("2026-11-01 01:30", NEW_YORK) == datetime(2026, 11, 1, 6, 30, tzinfo=UTC)
    assert read_time("2026-03-08 02:30", NEW_YORK) == datetime(2026, 3, 8, 7, 30, tzinfo=UTC)


def test_the_date_order_settles_only_dates_that_do_not_begin_with_the_year():
    months = [read_time(text, UTC, order).month for text in ("01/02/2026", "2026/01/02") for order in ("dmy", "mdy")]
    assert months == [2, 1, 1, 1]


@pytest.mark.parametrize(
    ("written", "order", "cause"),
    [
        ("01/02/2026", None, "give --date-order"),
        ("01/02/2026 10:30", None, "give --date-order"),
        ("1.2.2026", None, "give --date-order"),
        ("Mon 01 02 2026", None, "give --date-order"),
        ("26-10-20", None, "give --date-order"),
        ("10/20/2026", "dmy", "does not fit"),
        ("October 2026", None, "lacks its day"),
        ("20 October", None, "lacks its day"),
        ("10:30", None, "lacks its day"),
        ("2026-10-20 10:30 IST", None, "zone that is unknown or ambiguous"),
        (46315, None, "bare number"),
        ("2026-02-30", None, "is no time"),
        ("soon", None, "is no time"),
        (True, None, "is no time"),
        ("0001-01-01T00:00:00+05:00", None, "is no time"),
    ],
)
def test_an_unclear_time_is_never_guessed(written, order, cause):
    with pytest.raises(ValueError, match=cause):
        read_time(written, UTC, order)


@given(st.datetimes(datetime(1975, 1, 1), datetime(2090, 1, 1), timezones=st.just(UTC)), st.timezones())
def test_no_spelling_reads_as_earlier_than_the_truth(instant, zone):
    instant = instant.replace(microsecond=0)
    local = instant.astimezone(zone)
    assert read_time(format_datetime(instant), zone) == read_time(local.isoformat(), UTC) == instant
    for layout in ("%Y-%m-%d %H:%M:%S", "%Y%m%d%H%M%S", "%d/%m/%Y %I:%M:%S %p", "%d %B %Y", "%Y-%m-%d"):
        assert 0 <= (read_time(local.strftime(layout), zone, "dmy") - instant).total_seconds() <= 2 * 86400


@given(st.text("0123456789-/.:+ TZOctpmGMT", max_size=30))
def test_any_text_gives_a_time_or_a_cause(text):
    try:
        assert read_time(text, NEW_YORK).tzinfo == UTC
    except ValueError as error:
        assert str(error).startswith("'")
