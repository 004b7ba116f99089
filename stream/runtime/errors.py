"""The ways in which wiredesk refuses: one input, or the whole job."""

from pydantic import ValidationError

from schemas.records import Reason


class CannotRun(Exception):
    """The job cannot start or go on. The message is one line for the operator."""


class Undelivered(CannotRun):
    """Kafka did not take a record. Nothing past it was committed, so starting again loses nothing."""


class Broken(CannotRun):
    """Starting the role again would not help."""


class Rejected(Exception):
    """One input is refused, and the stream goes on."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail

    @classmethod
    def too_large(cls, what: str, size: int, limit: int) -> "Rejected":
        return cls("too_large", f"{what} has {size:,} bytes, and the limit is {limit:,}")

    @classmethod
    def because_of(cls, error: Exception) -> "Rejected":
        if isinstance(error, Rejected):
            return error
        if isinstance(error, ValidationError):
            return cls("undecodable" if error.errors()[0]["type"] == "json_invalid" else "invalid", describe(error))
        return cls("failed", f"{type(error).__name__}: {error}")


def describe(error: ValidationError) -> str:
    """Names each field and its fault, but never the value, which may be a secret or under embargo."""
    faults = [
        ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")]))
        for fault in error.errors(include_input=False)[:5]
    ]
    return "; ".join(faults)
