"""Bytes travel between the layers of a file as an iterator of chunks."""

import io
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from stream.runtime.errors import Rejected

CHUNK_BYTES = 1 << 16

Chunks = Iterator[bytes]


class _Readable(Protocol):
    def read1(self, size: int, /) -> bytes: ...


def chunks_of(file: _Readable) -> Chunks:
    """Never waits to fill a chunk, so that a quiet pipe holds nothing back."""
    while chunk := file.read1(CHUNK_BYTES):
        yield chunk


def as_file(chunks: Chunks) -> io.BufferedReader:
    return io.BufferedReader(_ChunkFile(chunks), CHUNK_BYTES)


def take(chunks: Iterable[bytes], limit: int) -> bytes:
    """Everything, or else a start that is longer than `limit`."""
    taken = bytearray()
    for chunk in chunks:
        taken += chunk
        if len(taken) > limit:
            break
    return bytes(taken)


def decode(data: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        detail = f"byte {error.start + 1} is not {error.encoding.upper()}: save the text as UTF-8"
        raise Rejected("undecodable", detail) from None


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def refuse_wide_text(text: str) -> None:
    """UTF-16 can pass for UTF-8 with a NUL in every other place."""
    if "\0" in text[:8]:
        raise Rejected("undecodable", "it is not text in UTF-8: save it as UTF-8")


class _ChunkFile(io.RawIOBase):
    def __init__(self, chunks: Chunks) -> None:
        self._chunks, self._unread = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        unread = self._unread or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(unread))
        buffer[:size], self._unread = unread[:size], unread[size:]
        return size
