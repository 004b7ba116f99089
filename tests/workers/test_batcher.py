import math
from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

from workers.batcher import Batcher


class Job(NamedTuple):
    tokens: int
    name: object = None
    beams: int = 1
    due: float = math.inf


def test_a_lone_story_starts_at_once():
    batcher = Batcher(100)
    batcher.put([Job(10)], priority=0)
    assert batcher.take() == [Job(10)]


def test_live_stories_go_first_and_travel_alone():
    batcher = Batcher(100)
    batcher.put([Job(10, "replay")], priority=1)
    batcher.put([Job(10, "live")], priority=0)
    assert [batcher.take(), batcher.take()] == [[Job(10, "live")], [Job(10, "replay")]]


def test_a_batch_has_one_beam_width_and_each_beam_fills_a_row():
    batcher, wide = Batcher(10), Job(10, beams=4)
    batcher.put([wide, Job(10), wide, wide], priority=0)
    assert [batcher.take() for _ in range(3)] == [[wide, wide], [Job(10)], [wide]]


@given(st.lists(st.integers(1, 120), min_size=1), st.integers(1, 30))
def test_batches_keep_the_order_and_fill_the_rows(sizes, rows):
    batcher, jobs = Batcher(rows), [Job(size, number) for number, size in enumerate(sizes)]
    batcher.put(jobs, priority=0)
    for first in range(0, len(jobs), rows):
        assert batcher.take() == jobs[first : first + rows]


@given(st.floats(0, 0.3), st.floats(0.002, 0.05))
def test_batches_grow_to_the_latency_budget_and_not_past_it(fixed_seconds, seconds_a_story):
    batcher = Batcher(2000, seconds=1)
    batcher.put([Job(50)] * 5000, priority=0)
    for _ in range(8):
        batch = batcher.take()
        seconds = fixed_seconds + seconds_a_story * len(batch)
        assert seconds <= 1
        batcher.took(batch, seconds)
    assert seconds > 0.8


def test_a_slow_batch_makes_the_next_one_smaller():
    batcher = Batcher(10, seconds=1)
    batcher.put([Job(50)] * 20, priority=0)
    batcher.took(batcher.take(), 4)
    assert len(batcher.take()) == 2


def test_a_story_that_would_finish_too_late_leaves_its_place_to_one_that_can():
    batcher = Batcher(10, seconds=1, clock=lambda: 100)
    batcher.took([Job(10)], 0.5)
    batcher.put([Job(10, due=100.4), Job(10, due=100.6)], priority=0)
    assert batcher.take() == [Job(10, due=100.6)]
