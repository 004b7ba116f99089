"""The records that wiredesk writes."""

import hashlib
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, computed_field, model_validator

from .story import Kind, Status, Story
from .topics import Lane

MAX_RECORD_BYTES = 4_500_000

Shape = Literal["prose", "table", "fragment", "foreign", "flash", "withdrawn"]
HeadlineOrigin = Literal["model", "wire", "lead"]
Reason = Literal["undecodable", "invalid", "too_large", "embargoed", "failed", "undelivered"]
Stage = Literal["reader", "agent", "worker", "webhook"]


class Record(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    schema_version: Literal[1] = 1

    def to_json(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self)


class Position(BaseModel):
    """A place on the raw topic. It recurs only when one message is delivered again."""

    partition: int
    offset: int
    item: int = Field(0, description="The story's place within its message.")


class Figure(BaseModel):
    text: str
    value: float
    unit: str | None = Field(description="'%', 'bp', a currency's ISO code, '$' for any dollar, or a measure.")


class Request(Record):
    """A cleaned story on its way to a worker."""

    event_id: str
    story: Story
    shape: Shape = Field(description="Only prose goes to the model.")
    sentences: list[tuple[int, int]] = Field(
        description="The start and end in the body, in characters, of those that the extractor chose from."
    )
    extract: list[int] = Field(description="Which sentences are the summary.")
    rewrites: list[str] | None = Field(None, description="What a worker has made of those sentences.")
    figures: list[Figure]
    extractor: str
    awaited_extractor: str | None = Field(None, description="A trained one, whose extract is to replace this.")
    lane: Lane
    run_id: str | None
    position: Position
    received_at: datetime
    extract_ms: float

    @model_validator(mode="after")
    def _check_extract(self) -> Self:
        if not all(0 <= index < len(self.sentences) for index in self.extract):
            raise ValueError("the extract names a sentence that is not there")
        return self

    def sentence_texts(self) -> list[str]:
        return [self.story.body[start:end] for start, end in self.sentences]

    def summary(self) -> list[str]:
        return [self.story.body[slice(*self.sentences[index])] for index in self.extract]


class Timings(BaseModel):
    extract: float
    queue: float
    generate: float = Field(description="The time of each batch that the story was in; 0 without the model.")


class Enriched(Record):
    """A story with its summary and headline. A withdrawn one holds no text."""

    event_id: str = Field(description="A hash of the story as it came: the same when a feed sends it again.")
    id: str
    version: int | None = Field(description="Null for a withdrawal that names none.")
    kind: Kind
    status: Status
    lane: Lane
    run_id: str | None
    position: Position
    published_at: datetime | None = Field(description="When this version became public.")
    issued_at: datetime | None = Field(description="The feed's own time, which is earlier under an embargo.")
    received_at: datetime
    emitted_at: datetime
    source: str | None
    urgency: int | None
    tickers: list[str]
    topics: list[str]
    headline: str | None
    headline_origin: HeadlineOrigin | None
    summary: list[str]
    rewritten: bool = Field(False, description="Whether a model rewrote any sentence of the summary.")
    rewritten_from: list[str] = Field([], description="If so, the story's own sentence for each.")
    figures: list[Figure] = Field(description="The amounts in the summary or, if there is none, in the headline.")
    wire_headline: str | None
    body: str | None
    extractor: str
    model: str | None = Field(description="The model that read the story, if one did.")
    cached: bool
    timings_ms: Timings

    def own_sentences(self) -> list[str]:
        return self.rewritten_from or self.summary


class DeadLetter(Record):
    """Input that could not become an enriched record, or an alert that a webhook did not take."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    reason: Reason
    detail: str
    stage: Stage
    source: str = Field(description="The topic that `original` was read from, or its file and line.")
    position: Position | None = Field(description="Null if the input never reached the raw topic.")
    run_id: str | None
    failed_at: datetime
    key: bytes | None = Field(description="The message's, or the name of the webhook.")
    original: bytes = Field(description="The input, or only its start if it is shorter than `size`.")
    size: int
    sha256: str

    @computed_field(description="The same if the letter is written twice.")  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        where = tuple(self.position.model_dump().values()) if self.position else self.failed_at.isoformat()
        return hashlib.sha256(repr((self.source, where, self.run_id, self.sha256)).encode()).hexdigest()[:16]
