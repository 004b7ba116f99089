"""One partition's requests between poll and commit."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from confluent_kafka import Message

from schemas.records import DeadLetter
from stream.runtime.outbox import Receipt
from stream.runtime.repeats import Seen

from .enricher import Ticket


@dataclass(slots=True)
class Entry:
    message: Message
    mark: Seen | None
    """The partition's mark once this message has been seen."""
    outcome: Ticket | DeadLetter | None = None
    """None for a repeat."""


class Progress(NamedTuple):
    next_offset: int
    mark: Seen | None


@dataclass
class Partition:
    mark: Seen | None
    unpublished: deque[Entry] = field(default_factory=deque)
    unacknowledged: deque[tuple[Receipt, Progress]] = field(default_factory=deque)
    safe: Progress | None = None
    """All before this is with the broker, and may be committed."""

    def take_ready(self) -> Iterator[Entry]:
        """Stops at the first story that is still with the model, so that nothing overtakes it."""
        while self.unpublished:
            outcome = self.unpublished[0].outcome
            if isinstance(outcome, Ticket) and not outcome.ready:
                return
            yield self.unpublished.popleft()

    def settle(self) -> None:
        while self.unacknowledged and self.unacknowledged[0][0].complete:
            self.safe = self.unacknowledged.popleft()[1]
