"""The life of a story: which of its versions, flashes and withdrawals stand."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from .records import Enriched
from .story import Story

_MOST_FLASHES = 100


@dataclass(frozen=True, slots=True)  # A fifth of a model's size: the alert agent holds 300,000.
class Edition:
    """One record of a story, without its text."""

    event_id: str
    version: int | None
    issued_at: datetime | None
    received_at: datetime
    role: Literal["text", "flash", "withdrawal"]

    @classmethod
    def of(cls, story: Story | Enriched, event_id: str, received_at: datetime) -> Self:
        is_flash = story.kind == "flash" or (story.kind == "story" and not (story.body or "").strip())
        return cls(
            event_id=event_id,
            version=story.version,
            issued_at=story.issued_at if isinstance(story, Enriched) else story.published_at,
            received_at=received_at,
            role="withdrawal" if story.status == "withdrawn" else "flash" if is_flash else "text",
        )

    def supersedes(self, other: "Edition | None") -> bool:
        """By version, else by time, else by arrival; a withdrawal wins a tie. An edition supersedes itself."""
        if other is None:
            return True
        versioned = self.version is not None and other.version is not None
        if versioned and self.version != other.version:
            return (self.version or 0) > (other.version or 0)
        dated = self.issued_at and other.issued_at
        if self.issued_at and other.issued_at and self.issued_at != other.issued_at:
            return self.issued_at > other.issued_at
        if (versioned or dated) and (self.role == "withdrawal") != (other.role == "withdrawal"):
            return self.role == "withdrawal"
        return self.received_at >= other.received_at


class Life(BaseModel):
    """Give it each edition in order of arrival. Giving it the same ones again changes nothing."""

    text: Edition | None = None
    flashes: list[Edition] = Field(default_factory=list, description="They stand side by side.")
    withdrawal: Edition | None = None

    @property
    def standing(self) -> list[Edition]:
        return [*self.flashes, self.text] if self.text else self.flashes

    def add(self, edition: Edition) -> bool:
        """Whether it stands or, if it is a withdrawal, is the latest."""
        if not edition.supersedes(self.withdrawal):
            return False
        if edition.role == "withdrawal":
            self._withdraw(edition)
        elif edition.role == "flash":
            others = [flash for flash in self.flashes if flash.event_id != edition.event_id]
            self.flashes = sorted([*others, edition], key=lambda flash: flash.received_at)[-_MOST_FLASHES:]
        elif edition.supersedes(self.text):
            self.text = edition
        else:
            return False
        return True

    def _withdraw(self, withdrawal: Edition) -> None:
        fallen = [edition for edition in self.standing if withdrawal.supersedes(edition)]
        self.flashes = [flash for flash in self.flashes if flash not in fallen]
        self.text = None if self.text in fallen else self.text
        if withdrawal.version is None:  # It must go on outranking what it withdrew, should that come again.
            earlier = [*fallen, self.withdrawal] if self.withdrawal else fallen
            times = [time for edition in earlier if (time := edition.issued_at)]
            withdrawal = replace(
                withdrawal,
                version=max([edition.version or 0 for edition in earlier], default=1),
                issued_at=withdrawal.issued_at or max([withdrawal.received_at, *times]),
            )
        self.withdrawal = withdrawal
