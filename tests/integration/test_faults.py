"""A short version of `make faults`, on one broker."""

import contextlib

import pytest

from tests.faults.faults import FAULTS
from tests.faults.reader import Reader, hold_the_same
from tests.faults.rig import Rig
from tests.faults.trial import Trial
from tests.support.commands import wait_until
from tests.support.topics import produce


def trial_on(kafka, prefix, model, exactly_once=False):
    with contextlib.ExitStack() as stack:
        rig = Rig(stack, kafka, model, exactly_once, prefix)
        yield Trial(stack, rig, burst=1000)
        print(rig.logs())


@pytest.fixture(scope="class")
def by_default(kafka):
    yield from trial_on(kafka, "faults", "small")


@pytest.fixture(scope="class")
def exactly_once(kafka):
    yield from trial_on(kafka, "transactions", "none", exactly_once=True)


class TestByDefault:
    @pytest.mark.parametrize(
        "name",
        [
            "agent_killed",
            "rebalances_overlap",
            "agent_stalled",
            "alert_agent_killed",
            "worker_terminated",
            "requests_refused",
            "records_refused",
            "redis_killed",
            "redis_hung",
            "redis_full",
            "story_that_makes_the_model_raise",
            "undecodable_and_oversized_input",
            "aborted_transaction",
            "raw_topic_recreated",
        ],
    )
    def test_nothing_is_lost_or_reordered(self, by_default, name):
        result = by_default.run(FAULTS[name])
        assert result.is_right(FAULTS[name].may_repeat), result

    def test_the_view_ends_up_right(self, by_default):
        assert by_default.stale_in_the_view() == 0


class TestExactlyOnce:
    @pytest.mark.parametrize("name", ["worker_frozen", "records_refused"])
    def test_nothing_is_doubled(self, exactly_once, name):
        result = exactly_once.run(FAULTS[name])
        assert result.is_right(may_repeat=False), result

    def test_the_checker_sees_the_loss_when_a_worker_commits_before_it_publishes(self, exactly_once):
        def commit_first_and_crash(trial):
            host = trial.rig.workers[0]
            (host.switches / "commit-first").touch()
            wait_until((host.switches / "stuck").exists)
            host.child("worker").kill()
            (host.switches / "commit-first").unlink()

        assert exactly_once.run(commit_first_and_crash).lost > 0


def test_the_checker_sees_doubles_and_disorder(kafka):
    with Reader(kafka.address, "none", 0, lambda record: (record["id"], record["version"])) as reader:
        for version, offset in [(2, 0), (1, 1), (1, 1), (2, 7)]:
            reader.note({"id": "a", "version": version, "position": offset})
    assert (reader.doubled, reader.reordered, reader.moved) == (2, 1, [(0, 7)])


def test_the_checker_tells_a_feeds_own_double_from_another_message(kafka, prefix):
    produce(kafka.address, prefix, [("a", {"id": name}) for name in "aab"])
    positions = [{"partition": 0, "offset": offset} for offset in range(3)]
    assert hold_the_same(kafka.address, prefix, positions[:2])
    assert not hold_the_same(kafka.address, prefix, positions[1:])
