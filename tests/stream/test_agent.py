import json
from types import SimpleNamespace

from schemas.topics import Topics
from stream.agent import Dispatcher
from stream.runtime.repeats import Seen, advance, is_repeat
from tests.support.stories import SETTINGS

FLASH = {"T": "n", "id": 1, "headline": "UP", "updated_at": "2026-01-01T00:00:00Z"}


class Recorder:
    """An outbox whose broker acknowledges only what is waited for."""

    def __init__(self):
        self.steps, self.links, self.letters = [], [], []

    def send(self, receipt, topic, partition, key, value, headers):
        self.steps.append("request")
        self.links.append(Seen.parse(headers[0][1]))

    def bury(self, receipt, topics, partition, letter):
        self.steps.append("letter")
        self.letters.append(letter)

    def wait_for(self, receipt):
        self.steps.append("acknowledged")


def dispatched(*messages, first_offset=0):
    records = [
        SimpleNamespace(
            topic="news.raw", partition=0, offset=offset, key=None, value=json.dumps(one).encode(), headers=[]
        )
        for offset, one in enumerate(messages, first_offset)
    ]
    batch, outbox = (
        SimpleNamespace(partition=0, generation_id=1, offset=records[-1].offset, records=records),
        Recorder(),
    )
    Dispatcher(SETTINGS, Topics.of("news", "live"), "id", outbox).dispatch(batch)
    return outbox


def test_no_request_vouches_for_a_dead_letter_that_is_not_yet_safe():
    held = {"headline": "X", "embargoed_until": "2999-01-01T00:00:00Z"}
    assert dispatched(held, FLASH, FLASH).steps == ["letter", "acknowledged", "request", "request"]


def test_after_a_crash_inside_a_message_only_its_other_items_are_new():
    before, mark = dispatched(FLASH, [FLASH] * 3).links[:3], None
    for link in before:
        mark = advance(mark, link)
    again = dispatched([FLASH] * 3, FLASH, first_offset=1).links
    assert [is_repeat(mark, link) for link in again] == [True, True, False, False]


def test_a_message_with_many_bad_items_is_kept_whole_only_once():
    bad = FLASH | {"updated_at": "?", "content": "word " * 1000}
    assert [len(letter.original) == letter.size for letter in dispatched([bad] * 4).letters] == [True] + [False] * 3
