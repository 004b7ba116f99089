"""The record on the raw topics."""

import hashlib
import re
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
    field_validator,
    model_validator,
)

MAX_STORY_BYTES = 2_000_000

Kind = Literal["story", "correction", "flash"]
Status = Literal["usable", "withdrawn"]

_LONGEST_LABEL = 256
_CORRECTION_MARK = re.compile(
    r"\s*(?:[A-Z]{3,9}(?: \d\d?)? ?- ?){0,3}(?:(?:CORRECTED|CORRECTION|REFILED?) ?[-–:(]|\((?:CORRECTED|CORRECTION)\))"
)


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
    version: int | None = Field(1, ge=0, lt=2**63, description="A withdrawal with none withdraws every version so far.")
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
    def _take_empty_for_missing(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None and value != ""}

    @field_validator("id", mode="before")
    @classmethod
    def _drop_decimal_point(cls, value: Any) -> Any:
        # pandas writes 7 as 7.0, and a withdrawal of "7" must still find it.
        return int(value) if isinstance(value, float) and value.is_integer() else value

    @model_validator(mode="after")
    def _require_text_and_id(self) -> Self:
        if self.status == "withdrawn":
            if not self.id:
                raise ValueError("a withdrawal needs the id of the story that it withdraws")
            if "version" not in self.model_fields_set:
                self.version = None
        elif not (self.body.strip() or self.headline.strip()):
            raise ValueError("a story needs a body or a headline")
        elif not self.id:
            self.id = self.fingerprint()
        return self

    @model_validator(mode="after")
    def _notice_correction_mark(self) -> Self:
        # A corrected flash stays a flash: it must not replace the full story that shares its id.
        if self.kind == "story" and _CORRECTION_MARK.match(self.headline) and self.body.strip():
            self.kind = "correction"
        return self

    def public_at(self, now: datetime) -> datetime | None:
        """`published_at`, or the end of an embargo that has held the story back since then."""
        if self.status == "usable" and self.embargoed_until and self.embargoed_until <= now:
            return max(self.published_at or self.embargoed_until, self.embargoed_until)
        return self.published_at

    def to_json(self) -> bytes:
        """With `schema_version`, which tells readers that no mapping of fields applies."""
        return b'{"schema_version":1,' + self._given_fields()[1:]

    def fingerprint(self) -> str:
        """The same when a feed sends the story again, and different after any change."""
        return hashlib.sha256(self._given_fields()).hexdigest()[:32]

    def _given_fields(self) -> bytes:
        if self.status == "usable":
            return self.__pydantic_serializer__.to_json(self, exclude_defaults=True)
        others = self.__pydantic_serializer__.to_json(self, exclude={"version"}, exclude_defaults=True)
        return others if self.version is None else b'{"version":%d,%b' % (self.version, others[1:])
