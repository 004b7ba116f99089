"""Cleans text character by character."""

import html
import re
from html.entities import html5

_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
# Controls that separate words, such as a vertical tab, are left to count as spaces.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)
_ASCII_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1C), 0x7F])
_SEPARATOR_AS_SPACE = bytes.maketrans(b"\x1f", b" ")
# Windows-1252 that was read as Latin-1 has its euro signs, dashes and quotation marks among the controls.
_MEANT = {chr(code): bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)} | {"\x1f": " "}


def without_controls(text: str) -> str:
    if text.isascii():  # The same, several times as fast.
        return text.encode().translate(_SEPARATOR_AS_SPACE, _ASCII_CONTROLS).decode()
    return _INVISIBLE.sub(lambda control: _MEANT.get(control[0], ""), text)


def decode_entities(text: str) -> str:
    """Only whole ones: "R&D;" and "?a=1&copy=2" hold none."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])
