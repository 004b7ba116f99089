"""Recognises the requests that an agent sends again after a crash or a rebalance.

Each request carries a link to the one before it. A worker follows the links, and so knows spans of the raw topic
in which it has seen every request. Only inside those does it drop one: when in doubt, it publishes again.
"""

from typing import NamedTuple, Self

LINK_HEADER = "wiredesk-link"
_FORMAT = "1"
_PLACES_A_MESSAGE = 1 << 22  # More than a message has bytes.
_MOST_SPANS = 32


def place(offset: int, items_after: int = 0) -> int:
    """One number for an item of a raw message. Counting from its end leaves no gap before the next message."""
    return (offset + 1) * _PLACES_A_MESSAGE - 1 - items_after


class Seen(NamedTuple):
    """Spans of places in one incarnation of a raw partition: each lies after its first number, through its second.

    As a link, it has one span, whose last place holds its only request.
    As a worker's mark, it says that every request in the spans has been seen.
    """

    topic_id: str
    spans: tuple[tuple[int, int], ...]

    def __str__(self) -> str:
        return " ".join([_FORMAT, self.topic_id, *[f"{after} {through}" for after, through in self.spans]])

    @classmethod
    def parse(cls, text: str | None) -> Self | None:
        """None for anything that this version did not write."""
        try:
            version, topic_id, *numbers = (text or "").split()
            spans = tuple(zip(map(int, numbers[::2]), map(int, numbers[1::2]), strict=True))
        except ValueError:
            return None
        return cls(topic_id, spans) if version == _FORMAT and spans else None


def is_repeat(mark: Seen | None, link: Seen | None) -> bool:
    if not (mark and link and mark.topic_id == link.topic_id):
        return False
    return any(after < link.spans[0][1] <= through for after, through in mark.spans)


def advance(mark: Seen | None, link: Seen | None) -> Seen | None:
    """The mark after a request that is no repeat. Where the links have a gap, a new span begins."""
    if not (mark and link and mark.topic_id == link.topic_id):
        return link or mark
    (after, through), (earlier, latest) = link.spans[0], mark.spans[-1]
    if earlier <= after <= latest:
        return Seen(mark.topic_id, (*mark.spans[:-1], (earlier, through)))
    return Seen(mark.topic_id, (*mark.spans[1 - _MOST_SPANS :], (after, through)))
