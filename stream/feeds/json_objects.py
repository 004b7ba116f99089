"""Finds the outermost objects of a JSON stream without parsing them: a parser could not go on after a broken one."""

import re

from stream.runtime.errors import Rejected

from .records import Pieces
from .streams import Chunks

# No string holds a line end, so a stray quote does no harm beyond its line.
_TOKEN = re.compile(rb'"(?:[^"\\\r\n]++|\\[^\r\n])*+(?:"|(\\?)\Z)|[{}\[\]:,]')
_QUOTE, _COLON, _OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_ARRAY, _CLOSE_ARRAY = b'":{}[]'
_DEEPEST = 200  # As deep as the parser goes.


def split_objects(chunks: Chunks, in_envelope: bool = False) -> Pieces:
    """Each object is a record, and so is whatever stands between two, unless an envelope's list has ended."""
    inside = bytearray()  # The open brackets of the present object.
    too_deep = open_arrays = previous = 0
    open_string, in_trailer = b"", False
    for chunk in chunks:
        buffer, start, open_string = open_string + chunk, len(open_string), b""
        for token in _TOKEN.finditer(buffer):
            mark = buffer[token.start()]
            opens, closes = mark in b"{[", mark in b"}]"
            # In an object, a bracket can only open after a colon. Otherwise that object was never closed.
            if opens and inside and inside[-1] == _OPEN_OBJECT and previous != _COLON and not too_deep:
                yield buffer[start : token.start()], b""
                start, inside, open_arrays = token.start(), bytearray(), open_arrays - (mark == _OPEN_ARRAY)
            if mark == _QUOTE:
                open_string = b"" if token[1] is None else b'"' + token[1]
            elif not inside and mark == _OPEN_OBJECT:
                before = buffer[start : token.start()]
                yield (b"", before) if in_trailer else (before, b"")
                start, inside = token.start(), bytearray([mark])
            elif not inside:
                open_arrays += (mark == _OPEN_ARRAY) - (mark == _CLOSE_ARRAY)
                in_trailer = in_envelope and open_arrays <= 0
                if open_arrays > _DEEPEST:
                    raise Rejected("too_large", f"its arrays nest more than {_DEEPEST} deep")
            elif too_deep or (opens and len(inside) >= _DEEPEST):
                too_deep += opens - closes
            elif opens:
                inside.append(mark)
            elif mark == _CLOSE_ARRAY and inside[-1] == _OPEN_ARRAY:
                inside.pop()
            elif mark == _CLOSE_OBJECT:
                del inside[inside.rfind(_OPEN_OBJECT) :]
                if not inside:
                    yield buffer[start : token.end()], b""
                    start = token.end()
            previous = mark
        yield (b"", buffer[start:]) if in_trailer and not inside else (buffer[start:], None)
    yield b"", b""
    if open_arrays > 0 and not inside:
        raise Rejected("undecodable", "its array is never closed: the file may be cut short")
