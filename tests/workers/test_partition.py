from stream.runtime.outbox import Receipt
from tests.support.stories import numbered, request_for
from workers.enricher import Ticket
from workers.partition import Entry, Partition, Progress


def test_nothing_overtakes_a_story_that_is_with_the_model():
    slow, hit = (Ticket(request_for(**numbered(1)), ready) for ready in (False, True))
    partition = Partition(None)
    partition.unpublished.extend([Entry("first", None, slow), Entry("second", None, hit)])
    assert list(partition.take_ready()) == []
    slow.ready = True
    assert [entry.message for entry in partition.take_ready()] == ["first", "second"]


def test_no_offset_is_safe_until_all_before_it_are_acknowledged():
    late, partition = Receipt(), Partition(None)
    late.unacknowledged = 1
    partition.unacknowledged.extend([(late, Progress(5, None)), (Receipt(), Progress(9, None))])
    partition.settle()
    assert partition.safe is None
    late.settle(None, None)
    partition.settle()
    assert partition.safe.next_offset == 9
