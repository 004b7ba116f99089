import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.story import Story
from stream.feeds.items import Entry, to_item
from stream.replay.rhythm import Rhythm
from stream.replay.timeline import Timeline
from stream.runtime.errors import CannotRun
from wiredesk.cli.timing import rhythm_of, selection


def at(minute):
    return None if minute is None else datetime(1987, 3, 2, 9, minute, tzinfo=UTC)


def item(name, minute, **fields):
    return to_item(Entry(1, b"", Story(id=name, headline="X", published_at=at(minute), **fields)), name)


def names(items):
    return "".join(json.loads(one.value)["id"] for one in items)


@given(st.lists(st.integers(0, 5), max_size=20))
def test_stories_go_by_time_and_ties_by_input_order(minutes):
    items = [item(chr(97 + n), minute) for n, minute in enumerate(minutes)]
    assert names(Timeline(items)) == names(sorted(items, key=lambda one: one.published_at))


def test_a_story_with_no_time_overtakes_nothing_that_came_before_it():
    assert names(Timeline([item("a", None), item("b", 9), item("c", 1), item("d", None), item("e", 20)])) == "acbde"


def test_the_range_includes_its_ends():
    timeline = Timeline(
        [item(name, minute) for name, minute in zip("abcde", [None, 1, 2, 3, 4], strict=True)], at(2), at(3)
    )
    assert (names(timeline), timeline.outside) == ("cd", 3)


def test_a_date_alone_covers_the_whole_day():
    items = [item("a", 1)]
    assert names(selection(items, False, "1987-03-02", "1987-03-02", None)) == "a"
    assert names(selection(items, False, None, "1987-03-02T04:00:00-05:00", None)) == ""


def test_an_embargoed_story_goes_at_its_embargos_end_unless_it_fell_before():
    items = [item(name, 1, embargoed_until=at(30)) for name in "abc"]
    items += [item("b", 10, status="withdrawn"), item("x", 20), item("c", 40, status="withdrawn")]
    timeline = Timeline(items)
    assert (names(timeline), timeline.never_public) == ("bxacc", 1)


def test_the_rhythm_is_the_archives_own_and_a_slow_step_does_not_shift_it():
    now, sent = [100.0], []

    def sleep(seconds):
        now[0] += seconds

    rhythm = Rhythm(speed=60, max_gap=10, clock=lambda: now[0], sleep=sleep)
    for minute in (0, 2, 2, 5, 45, 46):
        rhythm.wait_for(item("a", minute))
        sent.append(now[0] - 100)
        now[0] += 0.25
    assert sent == [0, 2, 2.25, 5, 15, 16]


@pytest.mark.parametrize(("speed", "max_gap"), [(0, None), (float("nan"), None), (None, 5), (60, -1)])
def test_a_rhythm_that_makes_no_sense_is_refused(speed, max_gap):
    with pytest.raises(CannotRun):
        rhythm_of(speed, max_gap)
