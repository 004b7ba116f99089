from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

from workers.batcher import Batcher


class Job(NamedTuple):
    tokens: int
    name: object = None
    beams: int = 1


def test_a_lone_story_starts_at_once():
    batcher = Batcher(99, 1000)
    batcher.put([Job(10)], priority=0)
    assert batcher.take() == [Job(10)]


def test_live_stories_go_first_and_travel_alone():
    batcher = Batcher(99, 1000)
    batcher.put([Job(10, "replay")], priority=1)
    batcher.put([Job(10, "live")], priority=0)
    assert [batcher.take(), batcher.take()] == [[Job(10, "live")], [Job(10, "replay")]]


def test_a_batch_has_one_beam_width_and_each_beam_counts():
    batcher, wide = Batcher(99, 100), Job(10, beams=4)
    batcher.put([wide, Job(10), wide, wide], priority=0)
    assert [batcher.take() for _ in range(3)] == [[wide, wide], [Job(10)], [wide]]


@given(st.lists(st.integers(1, 120), min_size=1), st.integers(1, 300))
def test_batches_keep_the_order_and_fill_the_budget(sizes, budget):
    batcher, jobs = Batcher(999, budget), [Job(size, number) for number, size in enumerate(sizes)]
    batcher.put(jobs, priority=0)
    while jobs:
        batch = batcher.take()
        assert batch == jobs[: len(batch)]
        jobs, used = jobs[len(batch) :], sum(job.tokens for job in batch)
        assert used <= budget or len(batch) == 1
        assert not jobs or used + jobs[0].tokens > budget
