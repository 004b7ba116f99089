"""What a trained checkpoint records about itself, under `CONFIG_KEY` in its config.json."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

CONFIG_KEY = "wiredesk"


class Recipe(BaseModel):
    """How a model is asked for a headline."""

    model_config = ConfigDict(frozen=True)

    instruction: str = Field("", description="Follows the story.")
    enough_characters: int | None = Field(None, description="The summary's sentences are added up to this length.")
    story_tokens: int = 70
    headline_tokens: int = 28
    house_words: tuple[str, ...] | None = Field(
        None, description="What its training headlines said in their own words. Null if it learnt no house style."
    )


class Trained(BaseModel):
    schema_version: Literal[1] = 1
    kind: Literal["headlines", "pretrain", "presumm", "longform", "pointer", "rewriter"]
    base: str | None = Field(description="The checkpoint that training began from.")
    job: str = Field(description="A hash of the examples and the options.")
    recipe: Recipe | None = None
