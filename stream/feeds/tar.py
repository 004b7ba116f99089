"""Reads a tar archive once, from front to back, in the same memory however many members it has."""

import io
import tarfile
from collections.abc import Iterator
from typing import IO, cast

from stream.runtime.errors import Rejected

from .streams import CHUNK_BYTES, Chunks, as_file, chunks_of

_LONGEST_HEADER = 1 << 20


def tar_members(chunks: Chunks) -> Iterator[tuple[str, Chunks]]:
    file = _ForwardOnly(as_file(chunks))
    with tarfile.open(fileobj=cast(IO[bytes], file), mode="r:") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # tarfile would keep every one.
            if not member.isdir():
                yield member.name.removeprefix("./"), _content(member, file)
        # tarfile takes a missing or damaged header for the end. Reading on also checks the compression's checksum.
        if file.tell() < archive.offset + tarfile.BLOCKSIZE or any(
            rest.strip(b"\0") for rest in chunks_of(file.source)
        ):
            raise tarfile.ReadError("the archive is damaged or cut short")


def _content(member: tarfile.TarInfo, file: "_ForwardOnly") -> Chunks:
    if not member.isfile() or member.issparse():
        raise Rejected("invalid", "it is a link or a special file, which is not read from an archive")
    for start in range(0, member.size, CHUNK_BYTES):
        size = min(CHUNK_BYTES, member.size - start)
        if len(chunk := file.read(size)) < size:
            raise tarfile.ReadError("the archive is cut short")
        yield chunk


class _ForwardOnly:
    """All of a file that tarfile needs. Its own stream mode would take a header of any size into memory."""

    def __init__(self, source: io.BufferedReader) -> None:
        self.source, self._position = source, 0

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LONGEST_HEADER:
            raise Rejected.too_large("a member's header", size, _LONGEST_HEADER)
        data = self.source.read(size)
        self._position += len(data)
        return data

    def seek(self, position: int) -> None:
        if position < self._position:
            raise tarfile.ReadError("the archive is damaged")
        while self._position < position and self.read(min(CHUNK_BYTES, position - self._position)):
            pass

    def tell(self) -> int:
        return self._position
