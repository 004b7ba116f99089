"""Separates each story from its reference, which the pipeline must never see."""

from dataclasses import dataclass
from typing import Literal

from schemas.records import DeadLetter
from schemas.story import Story
from stream.feeds.fns import references_of
from stream.feeds.items import Item
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import Rejected
from stream.text.cleaning import clean_headline
from stream.text.tickers import without_codes

Task = Literal["headline", "summary"]


@dataclass(frozen=True)
class Example:
    item: Item
    """The story with no headline, so that no fallback can return the reference."""
    references: list[str]


def to_example(item: Item | DeadLetter, task: Task) -> Example | DeadLetter:
    if isinstance(item, DeadLetter):
        return item
    story = Story.model_validate_json(item.value)
    given = [without_codes(clean_headline(story.headline))] if task == "headline" else references_of(item)
    references = [reference for reference in given if reference.strip()]
    if not (references and story.body.strip() and story.status == "usable"):
        rejection = Rejected("invalid", f"scoring needs a usable story with a body and a reference {task}")
        return dead_letter(rejection, "reader", item.where, item.original)
    withheld = story.model_copy(update={"headline": ""}).to_json()
    return Example(Item(item.where, item.key, withheld, withheld), references)
