"""The record on the raw topics."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

MAX_STORY_BYTES = 2_000_000

Kind = Literal["story", "correction", "flash"]
Status = Literal["usable", "withdrawn"]

_SYNONYMS = {"title": "headline", "text": "body"}
_LONGEST_LABEL = 256


def _refuse_bare_number(value: Any) -> Any:
    # 20261020 would pass as a count of seconds, and date the story to 1970.
    if isinstance(value, int | float) or (isinstance(value, str) and value.replace(".", "").strip("+- ").isdigit()):
        raise ValueError("a bare number is ambiguous: write a time such as 2026-10-20T06:00:00Z")
    return value


def _in_utc(time: datetime) -> datetime:
    try:
        return time.astimezone(UTC)
    except OverflowError:
        raise ValueError("the year is out of range") from None


Time = Annotated[AwareDatetime, BeforeValidator(_refuse_bare_number), AfterValidator(_in_utc)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=_LONGEST_LABEL)]


class Story(BaseModel):
    """A news item. It needs a body, a headline or both; a withdrawal needs only its id."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    schema_version: Literal[1] = 1
    id: str = Field("", max_length=2048, description="The same in every version. If missing, derived from the content.")
    version: int = Field(1, ge=0, lt=2**63)
    kind: Kind = "story"
    status: Status = "usable"
    published_at: Time | None = Field(None, description="When this version became public.")
    headline: str = ""
    body: str = ""
    source: Label | None = None
    language: Label | None = None
    urgency: int | None = Field(None, ge=1, le=9, description="1 is the most urgent.")
    tickers: list[Label] = Field(default_factory=list)
    topics: list[Label] = Field(default_factory=list)
    embargoed_until: Time | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_everyday_spellings(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {key: value for key, value in data.items() if value is not None and value != ""}
        if given.keys() <= _FIELDS:
            return given
        fields = {key: value for key, value in given.items() if key in _FIELDS}
        unknown = {}
        for key in given.keys() - _FIELDS:
            plain = key.lower().replace("_", "").replace("-", "").replace(" ", "")
            if name := _SPELLINGS.get(plain):
                if name not in given and fields.setdefault(name, given[key]) != given[key]:
                    raise ValueError(f"two fields could be its {name}: keep only '{name}'")
            else:
                unknown[key] = given[key]
        if "body" not in fields:  # Taken for a flash, such a story would lose its text.
            for key, value in sorted(unknown.items()):
                if isinstance(value, str) and len(value.split(maxsplit=12)) > 12:
                    raise ValueError(f"it has no body, but {key[:40]!r} holds text: name that field 'body'")
        return fields

    @model_validator(mode="after")
    def _require_text_and_id(self) -> Self:
        if self.status == "withdrawn":
            if not self.id:
                raise ValueError("a withdrawal needs the id of the story that it withdraws")
        elif not (self.body.strip() or self.headline.strip()):
            raise ValueError("a story needs a body or a headline")
        elif not self.id:
            self.id = self.fingerprint()
        return self

    def to_json(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self, exclude_defaults=True)

    def fingerprint(self) -> str:
        """The same when a feed sends the story again, and different after any change."""
        return hashlib.sha256(self.to_json()).hexdigest()[:32]


_FIELDS = frozenset(Story.model_fields)
_SPELLINGS = {name.replace("_", ""): name for name in _FIELDS} | _SYNONYMS
