"""Recognises the requests that an agent sends again after a crash or a rebalance.

Each request carries a link to the one before it. A worker follows the links, and so knows a range of raw offsets
in which it has seen every request. Only inside that range does it drop one: when in doubt, it publishes again.
"""

from typing import NamedTuple, Self

LINK_HEADER = "wiredesk-link"
_FORMAT = "1"


class Span(NamedTuple):
    """The raw offsets after `after`, up to and including `through`, of one incarnation of the raw topic.

    As a link, it says that the request at `through` is the only one in the span.
    As a worker's mark, it says that every request in the span has been seen.
    """

    topic_id: str
    after: int
    through: int

    def __str__(self) -> str:
        return f"{_FORMAT} {self.topic_id} {self.after} {self.through}"

    @classmethod
    def parse(cls, text: str | bytes | None) -> Self | None:
        """None for anything that this version did not write."""
        try:
            version, topic_id, after, through = (text.decode() if isinstance(text, bytes) else text or "").split()
            return cls(topic_id, int(after), int(through)) if version == _FORMAT else None
        except ValueError:
            return None


def is_repeat(mark: Span | None, link: Span | None) -> bool:
    return bool(mark and link and mark.topic_id == link.topic_id and mark.after < link.through <= mark.through)


def advance(mark: Span | None, link: Span | None) -> Span | None:
    """The mark after a request that is no repeat. Where the links have a gap, it starts afresh."""
    if mark and link and mark.topic_id == link.topic_id and mark.after <= link.after <= mark.through:
        return Span(mark.topic_id, mark.after, link.through)
    return link and Span(link.topic_id, link.through - 1, link.through)
