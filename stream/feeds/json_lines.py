"""wiredesk's own JSON: one `Story` a message, or a line."""

import re
from collections.abc import Iterator
from io import BufferedIOBase

from schemas.records import DeadLetter
from schemas.story import Story
from stream.runtime.errors import Rejected

from .items import Item
from .records import read_records

_LINE_END = re.compile(rb"\r\n?|\n")


def parse_story(message: bytes) -> Story:
    try:
        text = message.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Rejected("undecodable", f"byte {error.start + 1} is not UTF-8: save the text as UTF-8") from None
    return Story.model_validate_json(text)


def read(file: BufferedIOBase, name: str) -> Iterator[Item | DeadLetter]:
    return read_records(file, name, _LINE_END, parse_story)
